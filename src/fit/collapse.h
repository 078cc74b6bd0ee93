/* The exponents that bring the p(s) of several N onto one curve. */
#pragma once

#include "fit/scaling.h"

/* p(s) in logarithmic bins, by rising size. */
typedef struct {
  double log_nodes;
  int points;
  double log_size[RC_SCALING_BINS], log_p[RC_SCALING_BINS];
  double variance[RC_SCALING_BINS]; /* of log_p */
} rc_curve;

typedef struct {
  double gamma, exponent, quality;
} rc_collapse;

/* The curves are in order of rising N. All is NaN if no exponent within the limits is best. */
rc_collapse rc_find_collapse(const rc_curve *curves, int count);
double rc_unscaled_quality(const rc_curve *curves, int count);
