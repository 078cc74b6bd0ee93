/* The products of standardised units in each of some equal stretches of a recording, and the
 * participation ratio that follows from them. */
#pragma once

#include "criticality/recording.h"

enum { RC_MOST_STRETCHES = 16, RC_MOST_CORRELATED_UNITS = 10000 };

typedef struct {
  int units, stretches;
  float *products; /* a lower triangle for each stretch, row by row */
  float *square;   /* the stretch in hand, units x units */
  float *batch;    /* rows that wait to be added to it */
  int waiting;
} rc_covariance;

size_t rc_covariance_bytes(int units, int stretches);
rc_status rc_covariance_create(int units, int stretches, rc_covariance *covariance);
void rc_covariance_release(rc_covariance *covariance);
void rc_covariance_add(rc_covariance *covariance, const double *standardised);
/* The rows added since the last call make up this stretch. */
void rc_covariance_close(rc_covariance *covariance, int stretch);

static inline size_t rc_triangle_size(int units) {
  return (size_t)units * (units + 1) / 2;
}

static inline size_t rc_triangle_place(int one, int other) {
  return one > other ? rc_triangle_size(one) + other : rc_triangle_size(other) + one;
}

static inline float *rc_stretch_products(const rc_covariance *covariance, int stretch) {
  return covariance->products + stretch * rc_triangle_size(covariance->units);
}

/* Each is summed over the stretches, to be divided by `stretches`. */
typedef struct {
  double stretches;
  double ratio;     /* its mean is the recording's ratio, and its scatter the jackknife's */
  double shortfall; /* how much higher the ratio of an endless recording would be */
  double units;
} rc_participation_sums;

/* Fills one of `sums` for each stretch. */
void rc_participation(const rc_covariance *covariance, const rc_recording *recording,
                      rc_participation_sums *sums);
