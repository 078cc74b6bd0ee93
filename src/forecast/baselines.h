/* The two forecasts that any other must beat: the last row again, and a linear autoregression. */
#pragma once

#include "dynamics/source.h"
#include "reservoir/forecast.h"

typedef struct {
  double last_row, linear; /* one-step errors, as rc_forecast_error gives them */
  int order;               /* the rows that the autoregression looks back */
} rc_baselines;

/* Fits the autoregression to the latest of the `training` rows, with the order that Akaike's
 * corrected criterion prefers. Then predicts each observed row of `test` from the rows before it,
 * and scores all but the `skipped` ones, which may be NULL. There must be a row of history. */
rc_status rc_baselines_measure(const double *training, int training_rows, int dimension,
                               const rc_forecast_plan *test, const bool *skipped,
                               rc_baselines *baselines);

/* The same for a task's signal: fitted to its training steps, scored on its `test` rows, and never
 * across a gap. Targets are regressed on their own row of inputs and those before it, and have no
 * `last_row`. */
rc_status rc_baselines_of_signal(const rc_source_info *info, const rc_signal *signal, int washout,
                                 rc_span test, rc_baselines *baselines);
/* Fitted so to a signal without targets, and scored on other rows in its units. */
rc_status rc_baselines_trained_on(const rc_source_info *info, const rc_signal *signal, int washout,
                                  const rc_forecast_plan *test, const bool *skipped,
                                  rc_baselines *baselines);
