/* A task's measured series, as a result stores it, and the baselines that it trains. */
#pragma once

#include "forecast/baselines.h"
#include "replica/experiment.h"
#include "result/result.h"

typedef struct {
  rc_table table;
  rc_source_info info;
  int skipped_rows; /* before the task's first */
} rc_stored_series;

rc_status rc_stored_series_load(hid_t point, const rc_settings *settings, int task,
                                rc_stored_series *series);
void rc_stored_series_release(rc_stored_series *series);

/* Trained on the same rows as the networks, and tested on those of their one-step error. */
rc_status rc_stored_series_baselines(const rc_stored_series *series, const rc_settings *settings,
                                     int task, rc_baselines *baselines);
/* The same for a measured task of an experiment. */
rc_status rc_task_baselines(const rc_experiment *experiment, const rc_recordings *recordings,
                            int task, rc_baselines *baselines);

static inline const double *rc_stored_series_start(const rc_stored_series *series) {
  return series->table.values + (size_t)series->skipped_rows * series->table.columns;
}
