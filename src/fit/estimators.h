/* The three estimates of gamma, and the distances between a sample and a law. Every sample here has
 * at least two bins. */
#pragma once

#include "fit/fit.h"
#include "fit/histogram.h"
#include "fit/power_law.h"

/* `guess` may be NaN. */
double rc_gamma_ml(const rc_sample *sample, double guess);

/* The largest gap between the two cumulative distributions. */
double rc_ks_distance(const rc_sample *sample, double gamma);
/* For a search: returns early, with at least `enough`, once the distance is known to reach that.
 * It looks first at the bin `*witness`, and leaves there the bin of the largest gap seen. */
double rc_ks_distance_up_to(const rc_sample *sample, double gamma, double enough, int *witness);

/* A distance is NaN where gamma >= -1 without an upper bound, which `ls` can give. */
typedef struct {
  double gamma[RC_FIT_METHODS], ks_distance[RC_FIT_METHODS];
} rc_exponents;

rc_exponents rc_fit_exponents(const rc_sample *sample);
/* Quicker: it starts at the data's `ml` exponent, and finds the least KS distance only to 0.1%. */
rc_exponents rc_refit_exponents(const rc_sample *resample, double gamma);

/* sum |p - p_fit| / sum s p over the range. */
double rc_absolute_distance(const rc_sample *sample, double gamma);
/* The C with which C s^gamma sums, over the range, to the sample's share of `clusters`. */
double rc_normalisation(const rc_sample *sample, double gamma, double clusters);
