/* A task's signal: a built-in system, a user's equations or a measured series. It supplies each
 * replica with its training data, and judges the replica's forecast against the truth. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/pieces.h"
#include "base/status.h"

enum { RC_MAX_DIMENSION = 512, RC_MAX_PARAMETERS = 64 };

typedef enum {
  RC_SCALE_PEAK,     /* divide by the largest |value| */
  RC_SCALE_STANDARD, /* subtract the mean, divide by the standard deviation */
} rc_signal_scaling;

typedef enum {
  RC_INTEGRATION_CLASSIC, /* the published way, and release 1.0.0's for all equations */
  RC_INTEGRATION_CHECKED, /* the step is tested, and all orbits branch off the start's own */
} rc_integration;

typedef struct {
  const char *name;
  double value;
} rc_parameter;

typedef struct {
  const char *variable, *right_side;
} rc_equation;

/* Exactly one of `system`, `equations` and `file` is given; unused texts are NULL. Where a comment
 * says "or auto", 0 in an int and NAN in a double ask the source to choose. */
typedef struct {
  const char *system;
  int equation_count, parameter_count;
  const rc_equation *equations; /* in the order of the variables */
  bool is_map;                  /* they give the next values, not the rates of change */
  bool rough;                   /* for a pilot: the exponent need only be good to some 10% */
  const char *start;            /* comma-separated; may be NULL for a built-in system */
  rc_parameter parameters[RC_MAX_PARAMETERS];
  double transient; /* time units */
  int substeps;     /* Runge-Kutta steps for each sample, or auto */
  rc_integration integration;

  const char *file;
  const char *columns;     /* of the file, or the variables that the reservoir sees; NULL for all */
  const char *targets;     /* others, to be inferred at the same row; or NULL */
  const char *missing;     /* the file's code for a gap, "none", or NULL */
  int first_row, last_row; /* 1-based and inclusive, or auto */

  double dt;       /* time between samples, or auto: 0.05 for a flow, else 1 */
  double lyapunov; /* for each unit of time, or auto: measured, but unknown for a series */
  rc_signal_scaling scaling;
  double shift;
} rc_signal_spec;

/* How all tasks of a study are trained and judged. */
typedef struct {
  uint64_t seed;
  bool shared_series;
  int training_steps; /* or auto: 4000 for equations, a share of the rows for a series */
  int washout;
  int validation_steps; /* closed-loop steps after the washout */
  int warm_start;       /* true points before a recall */
  int one_step;         /* held-out steps for the one-step error; fewer if the series has fewer */
  double error_threshold;
  double min_valid_time, deviation_tolerance; /* or auto: 2 and 0.1 for equations */
  double max_target_error;
} rc_protocol;

/* What the source found or chose. */
typedef struct {
  int dimension, targets;
  const char *const *names; /* of the components, and then of the targets */
  int training_steps;
  int trained_steps;     /* those of them that count: see rc_step_counts */
  rc_span longest_piece; /* of them */
  int held_out;    /* true samples that follow the training inputs; a series may have only one */
  int truth_steps; /* those of them before the next gap */
  double dt;
  double lyapunov; /* NAN if unknown; valid times are then in steps */
  double min_valid_time, deviation_tolerance;
  char note[800]; /* what the user should be told of these choices, or "" */
} rc_source_info;

typedef struct rc_source rc_source;

/* Checks all that can be checked without integrating, and fills `info` but for `lyapunov` and the
 * automatic limits; `names` stays NULL. `measured` is the table that spec->file names, or NULL. */
rc_status rc_source_describe(const rc_signal_spec *spec, const rc_protocol *protocol,
                             const rc_table *measured, rc_source_info *info);

/* The same as a source, which for a measured series can already be drawn from. */
rc_status rc_source_open(const rc_signal_spec *spec, const rc_protocol *protocol,
                         const rc_table *measured, rc_source **created);
/* Of a measured series, whose steps count through them. */
const rc_pieces *rc_source_pieces(const rc_source *source);

/* Measures the exponent and draws the reference orbits. `task` separates the random streams of a
 * study's tasks. An orbit that blows up or settles on a fixed point is RC_BAD_INPUT. The source
 * borrows the texts of `spec`, and `measured`. */
rc_status rc_source_create(const rc_signal_spec *spec, const rc_protocol *protocol, int task,
                           const rc_table *measured, rc_source **created);
/* Another reference, which is released like the first. */
rc_source *rc_source_share(rc_source *source);
void rc_source_release(rc_source **source);
const rc_source_info *rc_source_about(const rc_source *source);
size_t rc_source_bytes(const rc_source_info *info, const rc_protocol *protocol);

/* For equations, with no source. The first is rc_time_scale's, or NAN for a map. The second is NAN
 * unless the motion is chaotic. */
rc_status rc_source_time_scale(const rc_signal_spec *spec, const rc_protocol *protocol,
                               double *scale);
rc_status rc_source_rough_exponent(const rc_signal_spec *spec, double *exponent);

/* One replica's series in the reservoir's units: u = (raw - offset) / scale + shift. */
typedef struct {
  double *values;         /* (training_steps + held_out) x dimension */
  double *targets;        /* as many rows of them, or NULL */
  double *scale, *offset; /* of the components, and then of the targets */
  const int *ages;        /* the source's: see rc_pieces */
} rc_signal;

/* RC_BAD_INPUT if this attempt's orbit blows up or comes to rest. Release `signal` either way. */
rc_status rc_source_draw(const rc_source *source, uint32_t attempt, rc_signal *signal);
void rc_signal_release(rc_signal *signal);

typedef struct {
  double valid_time;
  double deviation; /* the output's mean distance from true orbits */
  double d0;        /* theirs from each other */
  bool at_rest;     /* the output spreads by under 1% of what the training signal does */
} rc_quality;

/* Refuses a recall whose `lead` true samples leave none to judge it by. */
rc_status rc_source_check_lead(const rc_source_info *info, int lead);

/* `outputs` holds washout + validation_steps closed-loop outputs, of which the first predicts
 * sample training_steps + `lead` of the signal. Outputs that are not finite count as wrong. */
rc_status rc_source_judge(const rc_source *source, const rc_signal *signal, int lead,
                          const double *outputs, rc_quality *quality);
