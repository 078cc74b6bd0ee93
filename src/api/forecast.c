#include "rc/forecast.h"

#include <string.h>

#include "api/callers_poll.h"
#include "base/memory.h"
#include "forecast/outlook.h"
#include "reservoir/reservoir.h"

rc_status rc_series_forecast(const double *series, int rows, int columns, int steps, double share,
                             double *forecast, double *low, double *high, rc_forecast_test *test,
                             const rc_poll *poll) {
  RC_HEED(poll);
  RC_TRY(rc_require_finite("series", series, rows, columns));
  const rc_outlook_spec spec = {series, rows, columns, rc_outlook_test_rows(rows), steps, share};
  RC_SCOPED(rc_outlook_release) rc_outlook outlook = {0};
  RC_TRY(rc_outlook_create(&spec, &outlook));
  const size_t past = (size_t)spec.test_rows * columns, bytes = sizeof(double) * steps * columns;
  if (steps) memcpy(forecast, outlook.band.median + past, bytes);
  if (low) memcpy(low, outlook.band.low + past, bytes);
  if (high) memcpy(high, outlook.band.high + past, bytes);
  if (test)
    *test = (rc_forecast_test){spec.test_rows, outlook.error, outlook.baselines.last_row,
                               outlook.baselines.linear, outlook.coverage};
  return RC_OK;
}
