#include "dynamics/moments.h"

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
