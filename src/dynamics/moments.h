/* What one component of a series looks like. */
#pragma once

#include <stddef.h>

typedef struct {
  double low, high, peak; /* the peak is the largest |value| */
  double mean, variance;
} rc_moments;

rc_moments rc_moments_of(const double *values, size_t count, int stride);

/* The autocorrelation at a lag of one sample. */
double rc_neighbour_correlation(const double *values, size_t count, int stride);

/* The first lag, from 1 to `longest`, at which the autocorrelation is under 1/2. */
int rc_decorrelation_lag(const double *values, int count, int longest);
