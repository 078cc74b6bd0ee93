#include "fit/comparison.h"

#include <math.h>
#include <string.h>

#include "base/group.h"
#include "base/memory.h"
#include "fit/estimators.h"
#include "fit/uncertainty.h"

typedef struct {
  double ks, total_variation;
} norms;

/* The difference of two distributions, each normalised over [low, high] and indexed by size. */
typedef struct {
  double low, high;
  int sizes;
  double *observed, *resampled;
} difference;

static bool subtract(const difference *gap, const rc_histogram *first, const rc_histogram *second,
                     double *at) {
  const rc_sample one = rc_sample_within(first, gap->low, gap->high);
  const rc_sample other = rc_sample_within(second, gap->low, gap->high);
  memset(at, 0, gap->sizes * sizeof *at);
  for (int bin = 0; bin < other.bins; bin++) at[(int)other.size[bin]] = other.count[bin] / other.n;
  for (int bin = 0; bin < one.bins; bin++) at[(int)one.size[bin]] -= one.count[bin] / one.n;
  return one.bins && other.bins;
}

static norms norms_of(const double *at, int sizes) {
  norms norm = {0, 0};
  double cumulative = 0;
  for (int size = 1; size < sizes; size++) {
    cumulative += at[size];
    norm.ks = RC_MAX(norm.ks, fabs(cumulative));
    norm.total_variation += fabs(at[size]) / 2;
  }
  return norm;
}

static norms observe(difference *gap, const rc_population *first, const rc_population *second) {
  if (!subtract(gap, &first->pooled, &second->pooled, gap->observed)) return (norms){NAN, NAN};
  return norms_of(gap->observed, gap->sizes);
}

/* How far the latest resamples' difference lies from the observed one. */
static norms noise_of(difference *gap, const rc_population *first, const rc_population *second) {
  if (!subtract(gap, &first->resample, &second->resample, gap->resampled)) return (norms){NAN, NAN};
  for (int size = 1; size < gap->sizes; size++) gap->resampled[size] -= gap->observed[size];
  return norms_of(gap->resampled, gap->sizes);
}

/* By the triangle inequality, the measured distance is within the noise's norm of the true one.
 * So this interval holds in spite of the upward bias, even for a true distance of 0. */
static rc_distance distance_with_noise(double value, double *noise, int resamples, int replicas) {
  const double widening = rc_widening(replicas);
  rc_scatter scatter = {0};
  for (int i = 0; i < resamples; i++) rc_scatter_add(&scatter, noise[i]);
  if (scatter.count < 2) return (rc_distance){value, NAN, NAN, NAN, NAN};
  const double reach = widening * rc_quantile(noise, resamples, 0.95);
  if (value != 0 && reach < RC_NO_WIDTH) return (rc_distance){value, NAN, NAN, NAN, NAN};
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
  RC_ALLOCATE(room, 3 * ((size_t)sizes + resamples));
  difference whole = {1, INFINITY, sizes, room + sizes, room};
  difference ranged = {sample->low, sample->high, sizes, whole.observed + sizes, room};
  double *ks_noise = ranged.observed + sizes, *variation_noise = ks_noise + resamples;
  double *ranged_noise = variation_noise + resamples;

  const norms distance = observe(&whole, first, second), in_range = observe(&ranged, first, second);
  const double first_gamma = gamma_on(&first->pooled, sample, NAN);
  const double second_gamma = gamma_on(&second->pooled, sample, NAN);
  const int part = paired && rc_resamples_replicas(first) ? RC_PART_RESAMPLE : RC_PART_SECOND;
  rc_scatter gammas = {0}, differences = {0};
  for (int i = 0; i < resamples; i++) {
    RC_TRY(rc_poll_call(NULL));
    rc_population_resample(first, rc_bootstrap_stream(seed, i, RC_PART_RESAMPLE));
    rc_population_resample(second, rc_bootstrap_stream(seed, i, part));
    const norms noise = noise_of(&whole, first, second);
    ks_noise[i] = noise.ks;
    variation_noise[i] = noise.total_variation;
    ranged_noise[i] = noise_of(&ranged, first, second).ks;
    const double gamma = gamma_on(&second->resample, sample, second_gamma);
    rc_scatter_add(&gammas, gamma);
    rc_scatter_add(&differences, gamma - gamma_on(&first->resample, sample, first_gamma));
  }
  const int replicas = rc_fewer_replicas(first->replicas, second->replicas);
  *comparison = (rc_comparison){
      .ks = distance_with_noise(distance.ks, ks_noise, resamples, replicas),
      .total_variation =
          distance_with_noise(distance.total_variation, variation_noise, resamples, replicas),
      .ks_in_range = distance_with_noise(in_range.ks, ranged_noise, resamples, replicas),
      .gamma = rc_estimate_from(second_gamma, &gammas, second->replicas),
      .gamma_difference = rc_estimate_from(second_gamma - first_gamma, &differences, replicas)};
  describe_fit(&second->pooled, sample, second_gamma, comparison);
  return RC_OK;
}
