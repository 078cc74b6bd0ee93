/* Finite-size scaling, p(s) = s^gamma f(s / N^exponent), from ensembles of several N. */
#pragma once

#include "fit/analysis.h"

enum { RC_SCALING_POINTS = 64, RC_SCALING_BINS = 40 };

/* Plain data without pointers. A figure that could not be had is NaN, and `note` says why. */
typedef struct {
  int points; /* the ensembles that have clusters, by rising N */
  int resamples;
  char note[256];
  double nodes[RC_SCALING_POINTS];
  double cutoff[RC_SCALING_POINTS]; /* <s^3> / <s^2> */
  double cutoff_low[RC_SCALING_POINTS], cutoff_high[RC_SCALING_POINTS];
  rc_estimate cutoff_exponent; /* cutoff = cutoff_prefactor N^cutoff_exponent */
  double cutoff_prefactor;
  double s_min; /* the smallest size in the collapse */
  rc_estimate collapse_gamma, collapse_exponent;
  /* The mean squared gap between curves over its variance, near 1 if they coincide: after the
   * collapse, and as they are. */
  double quality, unscaled_quality;
  /* s / N^exponent and p(s) / P(s <= s_min) / s^gamma in logarithmic bins, padded with NaN. */
  double collapse_x[RC_SCALING_POINTS][RC_SCALING_BINS];
  double collapse_y[RC_SCALING_POINTS][RC_SCALING_BINS];
} rc_size_scaling;

/* An ensemble's N is its `sizes` - 1. The collapse starts at the range's lower bound, or at 2 if
 * that is automatic. Too little data is no error. */
rc_status rc_analyse_scaling(const rc_histograms *ensembles, int count, rc_fit_range range,
                             int resamples, uint64_t seed, rc_size_scaling *scaling);
