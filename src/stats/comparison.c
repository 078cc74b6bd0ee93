#include "stats/comparison.h"

#include <math.h>
#include <string.h>

#include "rc/memory.h"
#include "stats/estimators.h"
#include "stats/range_search.h"
#include "stats/uncertainty.h"

typedef struct {
  double ks, total_variation;
} norms;

/* A signed sum of distributions, indexed by size. */
typedef struct {
  int sizes;
  double *at;
} difference;

static void add_distribution(difference *sum, const rc_histogram *histogram, double sign) {
  const double scale = sign / histogram->count_from[0];
  for (int bin = 0; bin < histogram->bins; bin++)
    sum->at[(int)histogram->size[bin]] += scale * histogram->count[bin];
}

/* Of second - first, less `centre` if there is one. */
static norms distance_between(const rc_histogram *first, const rc_histogram *second,
                              const difference *centre, difference *work) {
  if (!first->bins || !second->bins) return (norms){NAN, NAN};
  memset(work->at, 0, work->sizes * sizeof *work->at);
  add_distribution(work, second, 1);
  add_distribution(work, first, -1);
  norms norm = {0, 0};
  double cumulative = 0;
  for (int size = 1; size < work->sizes; size++) {
    const double gap = work->at[size] - (centre ? centre->at[size] : 0);
    cumulative += gap;
    norm.ks = RC_MAX(norm.ks, fabs(cumulative));
    norm.total_variation += fabs(gap) / 2;
  }
  return norm;
}

/* By the triangle inequality, the measured distance is within the noise's norm of the true one.
 * So this interval holds in spite of the upward bias, even for a true distance of 0. */
static rc_distance distance_with_noise(double value, double *noise, int resamples, int replicas) {
  const double widening = rc_widening(replicas);
  rc_scatter scatter = {0};
  for (int i = 0; i < resamples; i++) rc_scatter_add(&scatter, noise[i]);
  if (scatter.count < 2) return (rc_distance){value, NAN, NAN, NAN, NAN};
  const double reach = widening * rc_quantile(noise, resamples, 0.95);
  return (rc_distance){.value = value,
                       .low = fmax(value - reach, 0),
                       .high = fmin(value + reach, 1),
                       .noise_floor = rc_bessel_factor(replicas) * scatter.mean,
                       .p_value = rc_share_at_least(noise, resamples, value / widening)};
}

static double gamma_on(const rc_histogram *histogram, const rc_sample *range, double guess) {
  const rc_sample sample = rc_sample_within(histogram, range->low, range->high);
  return sample.bins >= 2 ? rc_gamma_ml(&sample, guess) : NAN;
}

static int largest_size(const rc_histogram *histogram) {
  return histogram->bins ? (int)histogram->size[histogram->bins - 1] : 0;
}

static void describe_fit(const rc_histogram *histogram, const rc_sample *range, double gamma,
                         rc_comparison *comparison) {
  const rc_sample sample = rc_sample_within(histogram, range->low, range->high);
  comparison->s_min = sample.low;
  comparison->s_max = sample.high;
  comparison->n = sample.n;
  comparison->normalisation = rc_normalisation(&sample, gamma, histogram->count_from[0]);
  comparison->ks_distance = rc_ks_distance(&sample, gamma);
}

rc_status rc_compare_populations(rc_population *first, rc_population *second, bool paired,
                                 const rc_sample *sample, int resamples, uint64_t seed,
                                 rc_comparison *comparison) {
  const int sizes = 1 + RC_MAX(largest_size(&first->pooled), largest_size(&second->pooled));
  RC_AUTO double *room = NULL;
  RC_ALLOCATE(room, 2 * ((size_t)sizes + resamples));
  difference observed = {sizes, room}, work = {sizes, room + sizes};
  double *ks_noise = work.at + sizes, *variation_noise = ks_noise + resamples;

  const norms distance = distance_between(&first->pooled, &second->pooled, NULL, &observed);
  const double first_gamma = gamma_on(&first->pooled, sample, NAN);
  const double second_gamma = gamma_on(&second->pooled, sample, NAN);
  const int part = paired && rc_resamples_replicas(first) ? RC_PART_RESAMPLE : RC_PART_SECOND;
  rc_scatter gammas = {0}, differences = {0};
  for (int i = 0; i < resamples; i++) {
    rc_population_resample(first, rc_bootstrap_stream(seed, i, RC_PART_RESAMPLE));
    rc_population_resample(second, rc_bootstrap_stream(seed, i, part));
    const norms noise = distance_between(&first->resample, &second->resample, &observed, &work);
    ks_noise[i] = noise.ks;
    variation_noise[i] = noise.total_variation;
    const double gamma = gamma_on(&second->resample, sample, second_gamma);
    rc_scatter_add(&gammas, gamma);
    rc_scatter_add(&differences, gamma - gamma_on(&first->resample, sample, first_gamma));
  }
  const int replicas = rc_fewer_replicas(first->replicas, second->replicas);
  *comparison = (rc_comparison){
      .ks = distance_with_noise(distance.ks, ks_noise, resamples, replicas),
      .total_variation =
          distance_with_noise(distance.total_variation, variation_noise, resamples, replicas),
      .gamma = rc_estimate_from(second_gamma, &gammas, second->replicas),
      .gamma_difference = rc_estimate_from(second_gamma - first_gamma, &differences, replicas)};
  describe_fit(&second->pooled, sample, second_gamma, comparison);
  return RC_OK;
}

rc_status rc_compare_ensembles(const rc_ensemble_histograms *first,
                               const rc_ensemble_histograms *second, rc_fit_range range,
                               int resamples, uint64_t seed, rc_comparison *comparison) {
  RC_SCOPED(rc_population_release) rc_population one = {0};
  RC_SCOPED(rc_population_release) rc_population other = {0};
  RC_TRY(rc_population_of_replicas(first->trained, first->replicas, first->sizes, &one));
  RC_TRY(rc_population_of_replicas(second->trained, second->replicas, second->sizes, &other));
  const rc_sample sample = rc_select_range(&one.pooled, range).sample;
  return rc_compare_populations(&one, &other, false, &sample, resamples, seed, comparison);
}
