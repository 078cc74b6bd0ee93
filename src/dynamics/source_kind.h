/* What the two kinds of source, simulated and measured, have to supply. */
#pragma once

#include "dynamics/attractor.h"
#include "dynamics/deviation.h"

typedef struct {
  /* Fills the sizes in `info`, cheaply. */
  rc_status (*describe)(rc_source *source);
  /* Fills the rest of `info`, and the references. */
  rc_status (*prepare)(rc_source *source);
  /* Writes training_steps + held_out samples in the user's units, each followed by its targets. */
  rc_status (*sample)(const rc_source *source, uint32_t attempt, double *values);
  /* The deviation's grid for a replica, in the user's units. */
  rc_grid (*grid)(const rc_source *source, const rc_signal *signal);
} rc_source_kind;

extern const rc_source_kind rc_simulated_source, rc_measured_source;

struct rc_source {
  const rc_source_kind *kind;
  rc_signal_spec spec;
  rc_protocol protocol;
  int task;
  int sharers; /* besides its creator */
  rc_source_info info;
  const char *names[RC_MAX_DIMENSION];
  rc_references references;
  rc_grid grid; /* around all the data */
  struct {
    rc_flow flow;
    rc_attractor attractor;         /* if the integration is checked */
    int observed[RC_MAX_DIMENSION]; /* the variable behind each component */
    double *reference_samples;
  } simulated;
  struct {
    const rc_table *table;
    rc_pieces record;                    /* of the chosen rows */
    char numbered[RC_MAX_DIMENSION][16]; /* names for columns without a header */
  } measured;
};

static inline int rc_source_width(const rc_source *source) {
  return source->info.dimension + source->info.targets;
}

/* The squared distance from the truth at which a forecast stops being valid. */
double rc_source_error_limit(const rc_source *source, const double *training);

/* Valid times count Lyapunov times, or steps if the exponent is unknown. */
double rc_source_valid_time(const rc_source *source, int steps);

/* How many steps pass before the squared error exceeds `limit`. A `forecast_stride` of 0 repeats
 * one sample. */
int rc_steps_within(double limit, int dimension, const double *truth, const double *forecast,
                    int forecast_stride, int steps);
