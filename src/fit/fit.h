/* What a fit or a comparison of p(s) reports; docs/fits.md gives the methods. A figure that could
 * not be had is NaN. Intervals are at 95%. */
#pragma once

#include "rc/fit.h"

typedef enum { RC_FIT_ML, RC_FIT_KS, RC_FIT_LS, RC_FIT_METHODS } rc_fit_method;

typedef struct {
  rc_estimate gamma;
  double s_min, s_max;  /* s_max is infinite without an upper bound */
  double n;             /* clusters in the range */
  double normalisation; /* the fitted p(s) is this times s^gamma, as a share of all clusters */
  double ks_distance;
  double distance;      /* sum |p - p_fit| / sum s p */
  double p_value;       /* takes the clusters to be independent */
  double p_value_small; /* the median over subsamples of RC_SMALL_SAMPLE clusters */
} rc_fit;

enum { RC_SMALL_SAMPLE = 500 };

typedef enum { RC_EXPONENTIAL, RC_LOG_NORMAL, RC_CUTOFF, RC_RIVALS } rc_rival_law;

/* p(s) ~ s^gamma exp(-rate s - curvature ln^2 s), with the terms that the rival has. */
typedef struct {
  double gamma, rate, curvature;
  double log_likelihood_ratio; /* power law over rival: negative favours the rival */
  double p_value;
} rc_rival;

typedef struct {
  double value, low, high;
  double noise_floor; /* the mean distance that sampling alone would give */
  double p_value;     /* of there being no difference */
} rc_distance;

/* A second distribution set against a first. */
typedef struct {
  rc_distance ks, total_variation; /* over all sizes */
  rc_distance ks_in_range;         /* with each normalised over the first's range */
  /* The second's `ml` fit on the first's range. */
  rc_estimate gamma;
  double s_min, s_max, n, normalisation, ks_distance;
  rc_estimate gamma_difference; /* second minus first */
} rc_comparison;
