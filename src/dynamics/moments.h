/* What one component of a series looks like. */
#pragma once

#include <math.h>
#include <stddef.h>

#include "base/memory.h"

typedef struct {
  double low, high, peak; /* the peak is the largest |value| */
  double mean, variance;
} rc_moments;

/* Inline, so that a caller pays only for what it reads. */
static inline rc_moments rc_moments_of(const double *values, size_t count, int stride) {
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

/* The autocorrelation at a lag of one sample. */
double rc_neighbour_correlation(const double *values, size_t count, int stride);

/* The first lag, from 1 to `longest`, at which the autocorrelation is under 1/2. */
int rc_decorrelation_lag(const double *values, int count, int longest);
