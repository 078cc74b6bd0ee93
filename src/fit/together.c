#include "fit/together.h"

#include <math.h>

#include "base/memory.h"
#include "fit/comparison.h"
#include "fit/estimators.h"
#include "fit/range_search.h"
#include "fit/uncertainty.h"

rc_status rc_span_of(const rc_histograms *histograms, rc_fit_range range, rc_size_span *span) {
  RC_SCOPED(rc_population_release) rc_population population = {0};
  RC_TRY(rc_population_of_replicas(histograms, &population));
  const rc_sample sample = rc_select_range(&population.pooled, range).sample;
  *span = (rc_size_span){sample.low, sample.high};
  return RC_OK;
}

bool rc_fit_common_span(const rc_size_span *spans, int count, rc_size_span *common) {
  bool agree = true;
  *common = spans[0];
  for (int i = 1; i < count; i++) {
    agree &= spans[i].low == spans[0].low && spans[i].high == spans[0].high;
    *common = (rc_size_span){fmax(common->low, spans[i].low), fmin(common->high, spans[i].high)};
  }
  if (agree || common->high >= 3 * common->low) return true;
  *common = spans[0];
  return false;
}

static double mean_p(const rc_histogram *histogram, const int32_t *edges) {
  return rc_sample_within(histogram, edges[0], edges[1] - 1).n / histogram->count_from[0] /
         (edges[1] - edges[0]);
}

static double gamma_on(const rc_histogram *histogram, rc_size_span span, double guess) {
  const rc_sample sample = rc_sample_within(histogram, span.low, span.high);
  return sample.bins >= 2 ? rc_gamma_ml(&sample, guess) : NAN;
}

rc_status rc_curve_of(const rc_histograms *histograms, const int32_t *edges, int bins,
                      rc_size_span span, int resamples, uint64_t seed, rc_estimate *means,
                      rc_estimate *gamma, double *normalisation) {
  RC_SCOPED(rc_population_release) rc_population population = {0};
  RC_AUTO rc_scatter *scatters = NULL;
  RC_TRY(rc_population_of_replicas(histograms, &population));
  RC_ALLOCATE(scatters, bins + 1);
  const rc_histogram *pooled = &population.pooled;
  const double exponent = gamma_on(pooled, span, NAN);
  for (int i = 0; pooled->bins && i < resamples; i++) {
    rc_population_resample(&population, rc_bootstrap_stream(seed, i, RC_PART_RESAMPLE));
    for (int bin = 0; bin < bins; bin++)
      rc_scatter_add(&scatters[bin], mean_p(&population.resample, edges + bin));
    rc_scatter_add(&scatters[bins], gamma_on(&population.resample, span, exponent));
  }
  for (int bin = 0; bin < bins; bin++)
    means[bin] = rc_estimate_from(mean_p(pooled, edges + bin), &scatters[bin], population.replicas);
  *gamma = rc_estimate_from(exponent, &scatters[bins], population.replicas);
  const rc_sample sample = rc_sample_within(pooled, span.low, span.high);
  *normalisation =
      isnan(exponent) ? NAN : rc_normalisation(&sample, exponent, pooled->count_from[0]);
  return RC_OK;
}

rc_status rc_compare_on(const rc_histograms *first, const rc_histograms *second, bool paired,
                        rc_size_span span, int resamples, uint64_t seed,
                        rc_comparison *comparison) {
  RC_SCOPED(rc_population_release) rc_population one = {0}, other = {0};
  RC_TRY(rc_population_of_replicas(first, &one));
  RC_TRY(rc_population_of_replicas(second, &other));
  const rc_sample sample = rc_sample_within(&one.pooled, span.low, span.high);
  return rc_compare_populations(&one, &other, paired, &sample, resamples, seed, comparison);
}

rc_status rc_compare_ensembles(const rc_histograms *first, const rc_histograms *second,
                               rc_fit_range range, int resamples, uint64_t seed,
                               rc_comparison *comparison) {
  rc_size_span span;
  RC_TRY(rc_span_of(first, range, &span));
  return rc_compare_on(first, second, false, span, resamples, seed, comparison);
}
