#include "reservoir/forecast.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/sort.h"
#include "dynamics/moments.h"

rc_status rc_forecast_run(rc_reservoir *reservoir, const rc_forecast_plan *plan, double *forecast) {
  const int width = reservoir->network.inputs;
  RC_TRY(rc_reservoir_run(reservoir, plan->history, plan->history_rows, width, NULL, NULL, NULL));
  if (reservoir->network.infers)
    return rc_reservoir_run(reservoir, plan->observed, plan->observed_rows, width, forecast, NULL,
                            NULL);
  for (size_t t = 0; t < (size_t)plan->observed_rows; t++, forecast += width) {
    rc_network_output(&reservoir->network, reservoir->state, forecast);
    rc_units_restore(&reservoir->units, width, 1, forecast);
    RC_TRY(rc_reservoir_run(reservoir, plan->observed + t * width, 1, width, NULL, NULL, NULL));
  }
  return rc_reservoir_forecast(reservoir, plan->closed_steps, forecast, NULL, NULL);
}

double rc_forecast_error(const rc_forecast_plan *plan, int dimension, const double *forecast) {
  const size_t rows = plan->observed_rows;
  double sum = 0;
  int varying = 0;
  for (int i = 0; i < dimension && rows > 0; i++) {
    const rc_moments observed = rc_moments_of(plan->observed + i, rows, dimension);
    if (observed.high == observed.low) continue;
    double squares = 0;
    for (size_t at = i; at < rows * dimension; at += dimension)
      squares += (forecast[at] - plan->observed[at]) * (forecast[at] - plan->observed[at]);
    sum += squares / rows / observed.variance;
    varying++;
  }
  return varying ? sqrt(sum / varying) : NAN;
}

static double quantile(const double *sorted, int count, double share) {
  const double place = share * (count - 1);
  const int below = (int)place, above = RC_MIN(below + 1, count - 1);
  return sorted[below] + (place - below) * (sorted[above] - sorted[below]);
}

rc_status rc_band_allocate(size_t size, rc_band *band) {
  RC_ALLOCATE(band->low, 3 * size);
  band->median = band->low + size;
  band->high = band->median + size;
  return RC_OK;
}

rc_status rc_band_create(const double *forecasts, int members, size_t size, double share,
                         rc_band *band) {
  RC_AUTO double *sorted = NULL;
  *band = (rc_band){0};
  RC_ALLOCATE(sorted, members);
  RC_TRY(rc_band_allocate(size, band));
  for (size_t at = 0; at < size; at++) {
    for (int k = 0; k < members; k++) sorted[k] = forecasts[k * size + at];
    rc_sort(sorted, members);
    band->low[at] = quantile(sorted, members, (1 - share) / 2);
    band->median[at] = quantile(sorted, members, 0.5);
    band->high[at] = quantile(sorted, members, (1 + share) / 2);
  }
  return RC_OK;
}

void rc_band_release(rc_band *band) {
  free(band->low);
  *band = (rc_band){0};
}
