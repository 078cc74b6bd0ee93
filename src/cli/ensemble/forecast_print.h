/* What both kinds of forecast print: from a result's networks, and from a series alone. */
#pragma once

#include <stdio.h>

#include "forecast/baselines.h"
#include "reservoir/forecast.h"

typedef struct {
  int dimension;
  const char *const *names;
  const rc_forecast_plan *plan;
  int first_row; /* of the input, 1-based, that is predicted; 0 counts steps instead */
  bool has_band;
  const char *time_name; /* with `times`, one for each line; or NULL */
  const double *times;
} rc_forecast_table;

rc_status rc_print_forecast(const rc_forecast_table *table, const rc_band *band);

/* Sets a one-step error beside the baselines' on the same rows, and says if it loses. */
void rc_print_baselines(FILE *stream, double error, const rc_baselines *baselines);
