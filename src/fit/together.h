/* What it takes to show several p(s) side by side: one range, and each one's curve. */
#pragma once

#include "fit/analysis.h"

/* The sizes that a fit with this request covers. */
rc_status rc_span_of(const rc_histograms *histograms, rc_fit_range range, rc_size_span *span);

/* The mean of p(s) over the sizes from each edge to before the next, and the `ml` fit on `span`. */
rc_status rc_curve_of(const rc_histograms *histograms, const int32_t *edges, int bins,
                      rc_size_span span, int resamples, uint64_t seed, rc_estimate *means,
                      rc_estimate *gamma, double *normalisation);

/* In `paired` ensembles, replica r is the same network. */
rc_status rc_compare_on(const rc_histograms *first, const rc_histograms *second, bool paired,
                        rc_size_span span, int resamples, uint64_t seed, rc_comparison *comparison);
