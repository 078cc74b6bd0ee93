#include "dynamics/moments.h"

#include <math.h>

#include "base/memory.h"

rc_moments rc_moments_of(const double *values, size_t count, int stride) {
  double low = values[0], high = values[0], sum = 0, squares = 0;
  for (size_t t = 0; t < count; t++) {
    low = RC_MIN(low, values[t * stride]);
    high = RC_MAX(high, values[t * stride]);
    sum += values[t * stride];
  }
  const double mean = sum / count;
  for (size_t t = 0; t < count; t++)
    squares += (values[t * stride] - mean) * (values[t * stride] - mean);
  return (rc_moments){low, high, fmax(fabs(low), fabs(high)), mean, squares / count};
}

double rc_neighbour_correlation(const double *values, size_t count, int stride) {
  const rc_moments moments = rc_moments_of(values, count, stride);
  double sum = 0;
  for (size_t t = 1; t < count; t++)
    sum += (values[t * stride] - moments.mean) * (values[(t - 1) * stride] - moments.mean);
  return sum / count / moments.variance;
}

int rc_decorrelation_lag(const double *values, int count, int longest) {
  const rc_moments moments = rc_moments_of(values, count, 1);
  int lag = 1;
  for (; lag < longest; lag++) {
    double sum = 0;
    for (int t = lag; t < count; t++)
      sum += (values[t] - moments.mean) * (values[t - lag] - moments.mean);
    if (sum / (count - lag) < moments.variance / 2) break;
  }
  return lag;
}
