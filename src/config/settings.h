/* The settings of one point of a study. docs/settings.md describes each. */
#pragma once

#include <stdio.h>

#include "base/memory.h"
#include "criticality/clusters.h"
#include "criticality/segment.h"
#include "dynamics/source.h"
#include "fit/fit_range.h"
#include "matrix/matrix.h"

enum { RC_MAX_TASKS = 32, RC_MAX_TASK_NAME = 100 /* bytes */, RC_ALL_NETWORKS = INT32_MAX };
enum { RC_AUTOMATIC = -1 }; /* a whole number that is given as auto */
enum { RC_NO_TASK = -2, RC_EVERY_TASK = -1 };

typedef struct {
  const char *name;
  rc_signal_spec signal;

  const char *variables; /* of signal.equations, as one comma-separated text */
  double label;
  int window, window_start;
  rc_cluster_spec clusters;
  rc_fit_range fit_range;
} rc_task_settings;

typedef enum { RC_DEFAULTS_FIXED, RC_DEFAULTS_SIGNAL } rc_defaults;
typedef enum { RC_ACCEPT_PROFICIENT, RC_ACCEPT_ALL } rc_acceptance;
typedef enum {
  RC_OBJECTIVE_DEVIATION,
  RC_OBJECTIVE_VALID_TIME,
  RC_OBJECTIVE_ONE_STEP,
  RC_OBJECTIVE_TARGET_ERROR
} rc_objective;
typedef enum { RC_SEARCH_EVOLUTION, RC_SEARCH_RANDOM } rc_search_method;

typedef struct {
  bool control, exponents, spectra;
  int spectrum;
  bool avalanches, branching_ratio, coarse_graining, participation_ratio;
  int steps, units; /* the most that those four see */
  double event_threshold;
  int bin, lags; /* or 0 for auto */
  rc_fit_range sizes, durations;
} rc_diagnostics;

/* Texts belong to the study that the settings came from. */
typedef struct {
  struct {
    int replicas;
    rc_acceptance accept;
    rc_defaults defaults;
    int give_up_after;        /* attempts, if none of them is accepted */
    int attempts_per_replica; /* the most that a study may use */
  } ensemble;
  struct {
    int nodes;
    rc_topology topology;
    const char *matrix;       /* a file, in place of the topology */
    const rc_own_matrix *own; /* what it holds, once rc_study_load_matrices has read it */
    double density, input_density, input_scale, leak, spectral_radius;
    double bias; /* a constant input, added to every task's label */
    bool symmetric;
    rc_weight_type weights;
  } reservoir;
  struct {
    double ridge, noise;
  } training;
  rc_protocol protocol;
  struct {
    const char *from, *to; /* task names, or NULL */
  } label_switch;
  rc_diagnostics diagnostics;
  struct {
    int resamples;
  } fit;
  struct {
    int networks;
    bool example;
  } output;
  struct {
    int ranks_per_replica;
    double wall_time; /* seconds; 0 for no limit */
  } parallel;
  struct {
    int trials, seeds, population;
    rc_objective objective;
    rc_search_method method;
  } search;
  int task_count;
  rc_task_settings tasks[RC_MAX_TASKS];
} rc_settings;

/* The signatures that are switched on; 0 if none is. */
static inline unsigned rc_measures_of(const rc_diagnostics *diagnostics) {
  return diagnostics->avalanches << RC_MEASURE_AVALANCHES |
         diagnostics->branching_ratio << RC_MEASURE_BRANCHING |
         diagnostics->coarse_graining << RC_MEASURE_COARSE_GRAINING |
         diagnostics->participation_ratio << RC_MEASURE_PARTICIPATION;
}

static inline int rc_recorded_steps(const rc_settings *settings) {
  return RC_MIN(settings->diagnostics.steps, settings->protocol.validation_steps);
}

static inline int rc_recorded_units(const rc_settings *settings) {
  return RC_MIN(settings->diagnostics.units, settings->reservoir.nodes);
}

/* A task with targets is its study's only one. */
static inline bool rc_has_targets(const rc_settings *settings) {
  return settings->tasks[0].signal.targets;
}

/* What a change of a setting changes. */
typedef enum {
  RC_AFFECTS_REPLICAS, /* the attempts themselves, or their verdicts */
  RC_AFFECTS_CENSUS,   /* only what is counted in one task's windows of states */
  RC_AFFECTS_RUN,      /* neither: how many, how they are fitted, stored or searched */
} rc_effect;

/* Equal exactly when all settings of that effect are equal; for RC_AFFECTS_CENSUS, those of `task`
 * and of no task. Settings at their default are left out, so new settings keep old fingerprints.
 * A series' file name is left out too: its values identify it. */
uint64_t rc_settings_fingerprint(const rc_settings *settings, rc_effect effect, int task);

/* If a setting of that effect differs, writes "section.key is B, not A" for the first. */
bool rc_settings_differ(const rc_settings *a, const rc_settings *b, rc_effect effect, char *text,
                        size_t size);

/* Sets a number by its "section.key", checked against its range; whole-number settings round.
 * A parameter that is new to its task borrows its name from `key`. */
rc_status rc_settings_set_number(rc_settings *settings, const char *key, double value);

/* Makes `own` the matrix. Weights stay int8 only where that changes none of them. */
void rc_settings_follow_matrix(const rc_own_matrix *own, rc_settings *settings);

/* Refuses settings that do not fit together. Those from a study have passed already. */
rc_status rc_settings_check(const rc_settings *settings);

/* The index of the task with this name, or -1. */
int rc_settings_find_task(const rc_settings *settings, const char *name);

/* Writes a study file with every setting, which reads back to the same bits. */
void rc_settings_write(const rc_settings *settings, FILE *stream);
/* The same as a text, which the caller frees even after a failure. */
rc_status rc_settings_text(const rc_settings *settings, char **text);

/* Writes every setting's range, default and meaning as Markdown tables. */
void rc_settings_write_reference(FILE *stream);
