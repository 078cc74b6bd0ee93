/* Forecasts by trained networks, in the signal's own units. */
#pragma once

#include "reservoir/reservoir.h"

/* Three stages, in this order; any may be empty. */
typedef struct {
  const double *history; /* only fed, to bring the state into step with the signal */
  int history_rows;
  const double *observed; /* each row is predicted from all before it, and then fed */
  int observed_rows;
  int closed_steps;
} rc_forecast_plan;

static inline size_t rc_forecast_rows(const rc_forecast_plan *plan) {
  return (size_t)plan->observed_rows + plan->closed_steps;
}

/* `forecast` is rc_forecast_rows x outputs. Targets are inferred from the observed row too, and
 * have no closed steps. */
rc_status rc_forecast_run(rc_reservoir *reservoir, const rc_forecast_plan *plan, double *forecast);

/* The one-step RMSE over the standard deviation, as a root mean square over the components that
 * vary; NAN if none does. */
double rc_forecast_error(const rc_forecast_plan *plan, int dimension, const double *forecast);

typedef struct {
  double *low, *median, *high;
} rc_band;

rc_status rc_band_allocate(size_t size, rc_band *band);

/* For each of `size` values, the median over `members` consecutive forecasts and the quantiles that
 * enclose the central `share` of them. */
rc_status rc_band_create(const double *forecasts, int members, size_t size, double share,
                         rc_band *band);
void rc_band_release(rc_band *band);
