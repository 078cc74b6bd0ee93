/* Fits and tests a power law p(s) ~ s^gamma; docs/fits.md gives the methods. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "status.h"

/* With its 95% interval. A figure that could not be had is NaN. */
typedef struct {
  double value, low, high, standard_error;
} rc_estimate;

/* Of independent sizes, each of which occurs as often as `counts` says, or once if that is NULL.
 * `range` is "LO:HI", "LO:", "auto" or "auto:". `gamma` is the maximum-likelihood exponent, and
 * `json` gets what `rc_ensemble fit --json` prints, for the caller to rc_free. Either may be NULL.
 */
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

/* The sizes from `low` to `high`, which may be infinite. */
typedef struct {
  double low, high;
} rc_size_span;

/* One range for several fits: the overlap of their `count` spans, which is 1 or more. If they
 * differ and overlap by less than a factor of 3, it is the first of them, and the answer is false.
 */
RC_API bool rc_fit_common_span(const rc_size_span *spans, int count, rc_size_span *common);
/* What a figure needs, without the tests: the mean of p(s) from each of bins + 1 rising edges to
 * before the next, and the fit normalisation * s^gamma on `span`, which is NaN if there is none. */
RC_API rc_status rc_fit_curve(const int32_t *histograms, int replicas, int sizes,
                              const int32_t *edges, int bins, rc_size_span span, int resamples,
                              uint64_t seed, rc_estimate *means, rc_estimate *gamma,
                              double *normalisation);
