/* From a series to its continuation with no settings, as `rc_ensemble forecast SERIES` does it. */
#pragma once

#include "status.h"

/* One step ahead on the last `rows` rows, before they were learned. Errors are RMSE over standard
 * deviation, and NaN if no column varies there. */
typedef struct {
  int rows;
  double error, last_row_error, linear_error;
  double coverage; /* the share of the values within the band */
} rc_forecast_test;

/* Fills steps x columns values of `forecast`, and of the edges of a band that should hold `share`
 * of the truth, such as 0.9. The series has at least 20 rows, at most 100 columns and no time
 * column. `low`, `high` and `test` may be NULL. */
RC_API rc_status rc_series_forecast(const double *series, int rows, int columns, int steps,
                                    double share, double *forecast, double *low, double *high,
                                    rc_forecast_test *test, const rc_poll *poll);
