/* Clusters and fits of a caller's arrays. */
#include "criticality/clusters.h"

#include <math.h>

#include "api/c_locale.h"
#include "api/callers_poll.h"
#include "criticality/recording_spec.h"
#include "fit/analysis_json.h"
#include "fit/together.h"
#include "fit/uncertainty.h"
#include "reservoir/reservoir.h"

rc_status rc_find_clusters(const double *states, int rows, int nodes, const rc_cluster_spec *spec,
                           const rc_poll *poll, int32_t *labels, int32_t *histogram,
                           int32_t *silent) {
  RC_REQUIRE(rows >= 2, RC_BAD_INPUT, "correlations need at least 2 rows, not %d", rows);
  RC_REQUIRE(spec && labels && histogram, RC_BAD_INPUT, "spec, labels or histogram is missing");
  RC_TRY(rc_cluster_spec_check(spec));
  RC_TRY(rc_require_finite("states", states, rows, nodes));
  /* Otherwise every node would be silent, or its sums in single precision would overflow. */
  double largest = 0;
  for (size_t at = 0; at < (size_t)rows * nodes; at++) largest = fmax(largest, fabs(states[at]));
  RC_REQUIRE(largest == 0 || (largest >= 1e-5 && largest <= 1e12), RC_BAD_INPUT,
             "the largest state is %.3g; rescale them to about 1", largest);
  RC_SCOPED(rc_window_release) rc_window *window = NULL;
  RC_TRY(rc_window_create(nodes, rows, rc_group_alone(), &window));
  for (size_t t = 0; t < (size_t)rows; t++) rc_window_add(window, states + t * nodes);
  RC_TRY(rc_window_cluster(window, spec, poll, labels, silent ?: &(int32_t){0}));
  return rc_cluster_histogram(nodes, labels, histogram);
}

/* Of the list, or else of the histograms. */
static rc_status fit(const rc_size_list *list, const rc_histograms *histograms,
                     const char *range_text, int resamples, uint64_t seed, rc_estimate *gamma,
                     char **text) {
  RC_USE_C_LOCALE;
  rc_fit_range range;
  rc_analysis analysis;
  RC_TRY(rc_fit_range_parse(range_text ?: "", &range));
  RC_TRY(rc_resamples_check(resamples));
  RC_TRY(list ? rc_analyse_sizes(list, range, resamples, seed, &analysis)
              : rc_analyse_ensemble(histograms, range, resamples, seed, &analysis));
  RC_REQUIRE(analysis.conclusion != RC_NO_FIT, RC_BAD_INPUT, "%s", analysis.verdict);
  if (gamma) *gamma = analysis.fits[RC_FIT_ML].gamma;
  return text ? rc_json_text(rc_analysis_json(&analysis), text) : RC_OK;
}

rc_status rc_fit_sizes(const double *sizes, const double *counts, size_t length, const char *range,
                       int resamples, uint64_t seed, const rc_poll *poll, rc_estimate *gamma,
                       char **json) {
  RC_HEED(poll);
  RC_REQUIRE(sizes && length, RC_BAD_INPUT, "there are no sizes");
  return fit(&(rc_size_list){length, 1, sizes, counts}, NULL, range, resamples, seed, gamma, json);
}

rc_status rc_fit_histograms(const int32_t *histograms, int replicas, int sizes, const char *range,
                            int resamples, uint64_t seed, const rc_poll *poll, rc_estimate *gamma,
                            char **json) {
  RC_HEED(poll);
  RC_REQUIRE(histograms && replicas > 0 && sizes > 0, RC_BAD_INPUT, "there are no histograms");
  RC_SCOPED(rc_histograms_release) rc_histograms sparse = {.replicas = replicas, .sizes = sizes};
  RC_TRY(rc_histograms_add_rows(&sparse, 0, replicas, histograms));
  return fit(NULL, (rc_histograms[RC_CONDITIONS]){sparse}, range, resamples, seed, gamma, json);
}

rc_status rc_fit_curve(const int32_t *histograms, int replicas, int sizes, const int32_t *edges,
                       int bins, rc_size_span span, int resamples, uint64_t seed,
                       rc_estimate *means, rc_estimate *gamma, double *normalisation) {
  RC_REQUIRE(histograms && replicas > 0 && sizes > 0, RC_BAD_INPUT, "there are no histograms");
  RC_REQUIRE(bins >= 0 && span.low >= 1 && span.high >= span.low, RC_BAD_INPUT,
             "there is no such range of sizes");
  for (int bin = 0; bin < bins; bin++)
    RC_REQUIRE(edges[bin] >= 1 && edges[bin + 1] > edges[bin], RC_BAD_INPUT,
               "the edges must rise from 1 or more");
  RC_SCOPED(rc_histograms_release) rc_histograms sparse = {.replicas = replicas, .sizes = sizes};
  RC_TRY(rc_histograms_add_rows(&sparse, 0, replicas, histograms));
  return rc_curve_of(&sparse, edges, bins, span, resamples, seed, means, gamma, normalisation);
}

rc_status rc_fit_renew(const char *stored, const double *p, int sizes, char **json) {
  RC_USE_C_LOCALE;
  RC_REQUIRE(p && sizes > 0, RC_BAD_INPUT, "there is no p(s)");
  json_auto_t *parsed = json_loads(stored, 0, NULL);
  rc_analysis analysis;
  RC_TRY(rc_analysis_from_json(parsed, &analysis));
  rc_analysis_renew(p, sizes, &analysis);
  return rc_json_text(rc_analysis_json(&analysis), json);
}
