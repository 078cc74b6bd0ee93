/* A task's measured series, as a result stores it, and the baselines that it trains. */
#pragma once

#include "forecast/baselines.h"
#include "replica/experiment.h"
#include "result/result.h"

typedef struct {
  rc_table table;
  rc_source *source;
  const rc_source_info *info;
  const rc_pieces *record;
} rc_stored_series;

rc_status rc_stored_series_load(hid_t point, const rc_settings *settings, int task,
                                rc_stored_series *series);
void rc_stored_series_release(rc_stored_series *series);

/* Trained on the same rows as the networks, and tested on those of their one-step error. */
rc_status rc_task_baselines(const rc_source *source, const rc_settings *settings, int task,
                            rc_baselines *baselines);

/* Of a measured series without targets, in its own units. It borrows from the source. */
static inline rc_signal rc_recorded_signal(const rc_source *source) {
  const rc_pieces *record = rc_source_pieces(source);
  return (rc_signal){(double *)record->values, .ages = record->ages};
}
