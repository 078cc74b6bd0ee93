#include "fit/goodness.h"

#include <math.h>

#include "base/group.h"
#include "base/memory.h"
#include "fit/range_search.h"
#include "fit/sampling.h"
#include "fit/uncertainty.h"

/* KS distances, `resamples` of them for each method; NaN where a sample could not be fitted. */
typedef struct {
  double *of[RC_FIT_METHODS];
} distances;

typedef struct {
  const rc_fitted_data *data;
  rc_power_law law; /* the `ml` fit */
  rc_histogram drawn;
  distances synthetic, small_synthetic, small_observed;
  rc_scatter on_the_datas_range; /* the synthetic `ml` distances, had no range been chosen */
} simulation;

static rc_sample drawn_sample(simulation *run) {
  rc_histogram_finish(&run->drawn);
  return rc_sample_within(&run->drawn, run->law.low, run->law.high);
}

static void record(const simulation *run, rc_sample sample, distances *list, int index) {
  rc_exponents fit = {.ks_distance = {NAN, NAN, NAN}};
  if (sample.bins >= 2) fit = rc_refit_exponents(&sample, run->law.gamma);
  for (int method = 0; method < RC_FIT_METHODS; method++)
    list->of[method][index] = fit.ks_distance[method];
}

/* For a range to be chosen again, a sample needs its surroundings: those are drawn from the data,
 * as Clauset, Shalizi and Newman do. */
static bool draw_with_surroundings(simulation *run, rc_random *random) {
  const rc_histogram *pooled = &run->data->population->pooled;
  const rc_sample below = rc_sample_within(pooled, 1, run->law.low - 1);
  const rc_sample above = rc_sample_within(pooled, run->law.high + 1, INFINITY);
  const double all = pooled->count_from[0], n_below = rc_draw_binomial(random, all, below.n / all);
  const double n_above = rc_draw_binomial(random, all - n_below, above.n / (all - below.n));
  return rc_draw_from_sample(random, &below, n_below, &run->drawn) &&
         rc_draw_from_law(random, &run->law, all - n_below - n_above, &run->drawn) &&
         rc_draw_from_sample(random, &above, n_above, &run->drawn);
}

static bool simulate_full_sample(simulation *run, int index) {
  const rc_fitted_data *data = run->data;
  rc_random random = rc_bootstrap_stream(data->seed, index, RC_PART_SYNTHETIC);
  run->drawn.bins = 0;
  if (!(data->range_was_chosen ? draw_with_surroundings(run, &random)
                               : rc_draw_from_law(&random, &run->law, data->sample.n, &run->drawn)))
    return false;
  rc_sample sample = drawn_sample(run);
  if (data->range_was_chosen && sample.bins >= 2) {
    rc_scatter_add(&run->on_the_datas_range,
                   rc_ks_distance(&sample, rc_gamma_ml(&sample, run->law.gamma)));
    rc_closest_range(&run->drawn, isfinite(sample.high), RC_QUICK_SEARCH, &sample);
  }
  record(run, sample, &run->synthetic, index);
  return true;
}

static void simulate_small_samples(simulation *run, int index) {
  const rc_sample *sample = &run->data->sample;
  rc_random random = rc_bootstrap_stream(run->data->seed, index, RC_PART_SMALL);
  run->drawn.bins = 0;
  rc_thin_sample(&random, sample, RC_SMALL_SAMPLE / sample->n, &run->drawn);
  const rc_sample subsample = drawn_sample(run);
  record(run, subsample, &run->small_observed, index);
  run->drawn.bins = 0;
  rc_draw_from_law(&random, &run->law, subsample.n, &run->drawn);
  record(run, drawn_sample(run), &run->small_synthetic, index);
}

/* A resample's residual, its cumulative distribution less its own fit's, scatters about the data's
 * residual as the data's would about zero under a true law. This is the largest gap between them.
 */
static double centred_distance(const simulation *run, const rc_sample *resample) {
  if (resample->bins < 2) return NAN;
  const rc_sample *sample = &run->data->sample;
  rc_power_law refit;
  rc_power_law_set(&refit, rc_gamma_ml(resample, run->law.gamma), sample->low, sample->high);
  double largest = 0;
  for (int bin = 0, twin = 0; bin < sample->bins; bin++) {
    const double size = sample->size[bin], log_size = sample->log_size[bin];
    const rc_mass fitted = rc_power_law_mass(&run->law, size, log_size);
    const rc_mass refitted = rc_power_law_mass(&refit, size, log_size);
    const double before = rc_sample_share_before(resample, twin) - refitted.before -
                          (rc_sample_share_before(sample, bin) - fitted.before);
    const bool drawn = twin < resample->bins && resample->size[twin] == size;
    const double at = (drawn ? resample->count[twin++] / resample->n : 0) - refitted.at -
                      (sample->count[bin] / sample->n - fitted.at);
    largest = fmax(largest, fmax(fabs(before), fabs(before + at)));
  }
  return largest;
}

/* A stop is final, so rc_test_goodness learns of it at its end. */
static bool goes_on(void) {
  return rc_poll_call(NULL) == RC_OK;
}

/* A chosen range flatters the data, and resamples cannot be centred on ranges where the law fails.
 * There the synthetic distances stand in, stretched by as much as replicas scatter more. */
static double p_value_over_replicas(const simulation *run) {
  const rc_fitted_data *data = run->data;
  rc_population *population = data->population;
  const double observed = data->tested.ks_distance[RC_FIT_ML];
  const double widening = rc_widening(population->replicas);
  rc_exceedances seen = {0};
  rc_scatter centred = {0};
  for (int index = 0; index < data->resamples && goes_on(); index++) {
    const rc_sample resample = rc_resample_within(
        population, &data->sample, rc_bootstrap_stream(data->seed, index, RC_PART_RESAMPLE));
    const double distance = widening * centred_distance(run, &resample);
    rc_exceedances_add(&seen, distance, observed);
    rc_scatter_add(&centred, distance);
  }
  if (!data->range_was_chosen || centred.mean == 0) return rc_exceedances_share(&seen);
  return rc_share_at_least(run->synthetic.of[RC_FIT_ML], data->resamples,
                           observed * run->on_the_datas_range.mean / centred.mean);
}

static void simulate(simulation *run, rc_goodness *goodness) {
  const rc_fitted_data *data = run->data;
  const int resamples = data->resamples;
  const bool large = data->sample.n > RC_SMALL_SAMPLE;
  int drawn = 0;
  while (drawn < resamples && goes_on() && simulate_full_sample(run, drawn)) drawn++;
  goodness->law_is_too_broad = drawn < resamples;
  for (int index = 0; large && index < resamples && goes_on(); index++)
    simulate_small_samples(run, index);
  for (int method = 0; method < RC_FIT_METHODS; method++) {
    goodness->p_value[method] = drawn < resamples
                                    ? NAN
                                    : rc_share_at_least(run->synthetic.of[method], resamples,
                                                        data->tested.ks_distance[method]);
    goodness->p_value_small[method] =
        large ? rc_share_at_least(run->small_synthetic.of[method], resamples,
                                  rc_quantile(run->small_observed.of[method], resamples, 0.5))
              : goodness->p_value[method];
  }
  goodness->p_value_replicas = rc_resamples_replicas(data->population) && drawn == resamples
                                   ? p_value_over_replicas(run)
                                   : NAN;
}

rc_status rc_test_goodness(const rc_fitted_data *data, rc_goodness *goodness) {
  RC_SCOPED(rc_histogram_release) rc_histogram drawn = {0};
  RC_TRY(rc_histogram_create(4 * data->population->pooled.bins + (1 << 14), &drawn));
  simulation run = {.data = data, .drawn = drawn};
  rc_power_law_set(&run.law, data->exponents.gamma[RC_FIT_ML], data->sample.low, data->sample.high);
  distances *const lists[] = {&run.synthetic, &run.small_synthetic, &run.small_observed};
  RC_AUTO double *room = NULL;
  RC_ALLOCATE(room, (size_t)RC_COUNT(lists) * RC_FIT_METHODS * data->resamples + 1);
  for (int list = 0; list < RC_COUNT(lists); list++)
    for (int method = 0; method < RC_FIT_METHODS; method++)
      lists[list]->of[method] = room + (size_t)(list * RC_FIT_METHODS + method) * data->resamples;
  simulate(&run, goodness);
  return rc_poll_call(NULL);
}
