/* One point of a study, ready to run: its settings, and the source of each task's signal. */
#pragma once

#include "config/settings.h"
#include "reservoir/network.h"
#include "reservoir/ridge.h"

/* The measured series that a study names, each read once. */
typedef struct {
  int count;
  struct rc_measured_series {
    const char *task, *file, *columns, *targets, *missing; /* `task` is the first that uses it */
    rc_table table;
    uint64_t fingerprint;
  } * series;
} rc_recordings;

/* NULL if the signal is not among them. */
const struct rc_measured_series *rc_recordings_find(const rc_recordings *recordings,
                                                    const rc_signal_spec *signal);
void rc_recordings_release(rc_recordings *recordings);

/* Tells apart any two points whose attempts differ. */
uint64_t rc_replica_fingerprint(const rc_settings *settings, const rc_recordings *recordings);

typedef struct {
  rc_settings settings;
  int dimension, targets; /* the second is 0 without them */
  rc_source_info info[RC_MAX_TASKS];
  rc_source *sources[RC_MAX_TASKS];
  uint64_t sources_fingerprint;
} rc_experiment;

/* Fills all but the sources, with no integration: enough for sizes, and to find most mistakes. */
rc_status rc_experiment_describe(const rc_settings *settings, const rc_recordings *recordings,
                                 rc_experiment *experiment);
/* `experiment` is zeroed or was prepared before; sources that still apply are kept. */
rc_status rc_experiment_prepare(const rc_settings *settings, const rc_recordings *recordings,
                                rc_experiment *experiment);
/* Makes `to`, which is zeroed or prepared, a copy that shares the sources. */
void rc_experiment_share(const rc_experiment *from, rc_experiment *to);
void rc_experiment_release(rc_experiment *experiment);

rc_network_spec rc_network_spec_of(const rc_settings *settings, int dimension, uint32_t attempt);

/* A recall is one closed loop: one for each task, and one more after a switch of the label. */
enum { RC_MAX_RECALLS = RC_MAX_TASKS + 1 };
int rc_recall_count(const rc_settings *settings);
int rc_recall_task(const rc_settings *settings, int recall);

static inline double rc_task_label(const rc_settings *settings, int task) {
  return settings->tasks[task].label + settings->reservoir.bias;
}

static inline int rc_closed_loop_steps(const rc_settings *settings) {
  return settings->protocol.washout + settings->protocol.validation_steps;
}

static inline int rc_output_count(const rc_experiment *experiment) {
  return experiment->targets ?: experiment->dimension;
}

/* The outputs that a recall gives: of its closed loop, or for the held-out rows. */
static inline int rc_recall_steps(const rc_experiment *experiment) {
  return experiment->targets ? experiment->info[0].held_out
                             : rc_closed_loop_steps(&experiment->settings);
}

/* A measured series whose very first forecast is wrong was not learned, however little else is
 * asked of it. Only validation.min_valid_time = 0 overrules that. */
static inline bool rc_valid_time_is_void(const rc_settings *settings, int task, double valid_time) {
  return settings->tasks[task].signal.file && settings->protocol.min_valid_time != 0 &&
         valid_time == 0;
}

/* The most held-out rows for a task's one-step error. A measured series always gets one. */
static inline int rc_one_step_rows(const rc_settings *settings, int task) {
  if (rc_has_targets(settings)) return 0;
  if (settings->protocol.one_step) return settings->protocol.one_step;
  return settings->tasks[task].signal.file
             ? settings->protocol.washout + settings->protocol.validation_steps
             : 0;
}

/* The true points that a recall is fed first. A single task carries on from its training. */
static inline int rc_warm_start_steps(const rc_settings *settings) {
  return settings->task_count > 1 ? settings->protocol.warm_start : 0;
}

rc_ridge_spec rc_ridge_spec_for(const rc_settings *settings, int rows, int outputs);
rc_ridge_spec rc_ridge_spec_of(const rc_experiment *experiment);
