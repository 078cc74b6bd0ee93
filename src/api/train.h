/* Trains one reservoir on a caller's arrays. */
#pragma once

#include "config/settings.h"
#include "rc/reservoir.h"

typedef struct {
  const double *series, *targets; /* without targets, the next row is learned */
  int rows, columns, target_columns;
} rc_training_data;

rc_status rc_reservoir_learn(const rc_settings *settings, rc_training_data lesson,
                             rc_reservoir **reservoir);
