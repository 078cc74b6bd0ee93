/* Fits and tests a power law p(s) ~ s^gamma; docs/fits.md gives the methods. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "status.h"

/* With its 95% interval. A figure that could not be had is NaN. */
typedef struct {
  double value, low, high, standard_error;
} rc_estimate;

/* Of independent sizes, each of which occurs as often as `counts` says, or once if that is NULL.
 * `range` is "LO:HI", "LO:", "auto" or "auto:". `gamma` is the maximum-likelihood exponent. Unless
 * it is NULL, `json` gets what `rc_ensemble fit --json` prints, for the caller to rc_free. */
RC_API rc_status rc_fit_sizes(const double *sizes, const double *counts, size_t length,
                              const char *range, int resamples, uint64_t seed, const rc_poll *poll,
                              rc_estimate *gamma, char **json);
/* The same of replicas x sizes counts, indexed by size from 0. Whole replicas are resampled. */
RC_API rc_status rc_fit_histograms(const int32_t *histograms, int replicas, int sizes,
                                   const char *range, int resamples, uint64_t seed,
                                   const rc_poll *poll, rc_estimate *gamma, char **json);
/* Judges a stored fit by today's rule, which is stricter than that of release 1.0.0. `stored` has
 * the members of `json`, and `p` is the ensemble's p(s). */
RC_API rc_status rc_fit_renew(const char *stored, const double *p, int sizes, char **json);
