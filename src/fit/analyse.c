#include "fit/analysis.h"

#include <math.h>
#include <string.h>

#include "base/group.h"
#include "base/memory.h"
#include "base/text.h"
#include "fit/causes.h"
#include "fit/comparison.h"
#include "fit/goodness.h"
#include "fit/range_search.h"
#include "fit/rivals.h"
#include "fit/uncertainty.h"
#include "fit/verdict.h"

static void add_note(rc_analysis *analysis, const char *sentence) {
  rc_append(analysis->note, sizeof analysis->note, " ", "%s", sentence);
}

static void start_analysis(const rc_fitted_data *data, rc_fit_range range, rc_analysis *analysis) {
  memset(analysis, 0, sizeof *analysis);
  rc_fit_range_format(range, analysis->range, sizeof analysis->range);
  analysis->replicas = data->population->replicas;
  analysis->resamples = data->resamples;
  analysis->clusters = data->population->pooled.count_from[0];
  analysis->small_sample = fmin(RC_SMALL_SAMPLE, data->sample.n);
  analysis->p_value_replicas = NAN;
  for (int method = 0; method < RC_FIT_METHODS; method++)
    analysis->fits[method] = (rc_fit){.gamma = {NAN, NAN, NAN, NAN},
                                      .s_min = data->sample.low,
                                      .s_max = data->sample.high,
                                      .n = data->sample.n,
                                      .normalisation = NAN,
                                      .ks_distance = NAN,
                                      .distance = NAN,
                                      .p_value = NAN,
                                      .p_value_small = NAN};
  for (int law = 0; law < RC_RIVALS; law++)
    analysis->rivals[law] = (rc_rival){NAN, NAN, NAN, NAN, NAN};
}

static rc_status add_intervals_and_rivals(const rc_fitted_data *data, rc_analysis *analysis) {
  rc_population *population = data->population;
  const rc_sample *sample = &data->sample;
  const double gamma = data->exponents.gamma[RC_FIT_ML];
  RC_SCOPED(rc_contest_release) rc_contest *contest = NULL;
  if (sample->high - sample->low >= 2) RC_TRY(rc_contest_create(sample, gamma, &contest));
  rc_scatter gammas[RC_FIT_METHODS] = {0};
  for (int i = 0; i < data->resamples; i++) {
    RC_TRY(rc_poll_call(NULL));
    const rc_sample resample = rc_resample_within(
        population, sample, rc_bootstrap_stream(data->seed, i, RC_PART_RESAMPLE));
    if (resample.bins < 2) {
      analysis->unusable_resamples++;
      continue;
    }
    const rc_exponents refit = rc_refit_exponents(&resample, gamma);
    for (int method = 0; method < RC_FIT_METHODS; method++)
      rc_scatter_add(&gammas[method], refit.gamma[method]);
    if (contest)
      rc_contest_add(contest, &resample, refit.gamma[RC_FIT_ML], rc_widening(population->replicas));
  }
  for (int method = 0; method < RC_FIT_METHODS; method++)
    analysis->fits[method].gamma =
        rc_estimate_from(data->exponents.gamma[method], &gammas[method], population->replicas);
  for (rc_rival_law law = 0; contest && law < RC_RIVALS; law++)
    analysis->rivals[law] = rc_contest_rival(contest, law);
  return RC_OK;
}

static void add_fits(const rc_fitted_data *data, const rc_goodness *goodness,
                     rc_analysis *analysis) {
  for (int method = 0; method < RC_FIT_METHODS; method++) {
    rc_fit *fit = &analysis->fits[method];
    const double gamma = data->exponents.gamma[method];
    fit->normalisation = rc_normalisation(&data->sample, gamma, analysis->clusters);
    fit->ks_distance = data->exponents.ks_distance[method];
    fit->distance = rc_absolute_distance(&data->sample, gamma);
    fit->p_value = goodness->p_value[method];
    fit->p_value_small = goodness->p_value_small[method];
  }
  analysis->p_value_replicas = goodness->p_value_replicas;
}

static rc_status analyse(rc_population *population, bool is_ensemble, rc_fit_range range,
                         int resamples, uint64_t seed, rc_analysis *analysis) {
  const rc_selected_range selection = rc_select_range(&population->pooled, range);
  rc_fitted_data data = {.population = population,
                         .sample = selection.sample,
                         .range_was_chosen = selection.chosen,
                         .resamples = resamples,
                         .seed = seed};
  start_analysis(&data, range, analysis);
  if (data.sample.bins < 2) {
    rc_explain_no_fit(&data.sample, is_ensemble, analysis);
    return RC_OK;
  }
  data.exponents = rc_fit_exponents(&data.sample);
  data.tested = rc_fit_exponents(&selection.closest);
  rc_goodness goodness;
  RC_TRY(rc_test_goodness(&data, &goodness));
  RC_TRY(add_intervals_and_rivals(&data, analysis));
  add_fits(&data, &goodness, analysis);
  rc_give_verdict(data.sample.size[data.sample.bins - 1], analysis);

  if (range.automatic && !selection.chosen)
    add_note(analysis, "The sizes are too few or too alike for an automatic range, so all of them "
                       "are fitted.");
  if (population->replicas == 1)
    add_note(analysis, "With one replica, its clusters are resampled as if independent.");
  if (resamples >= 2 && isnan(analysis->fits[RC_FIT_ML].gamma.low))
    add_note(analysis, "The resamples are too alike to give an interval.");
  else if (analysis->unusable_resamples > resamples / 20)
    add_note(analysis, "Many resamples could not be fitted, so the intervals are too narrow.");
  if (goodness.law_is_too_broad)
    add_note(analysis, "The fitted law gives far more distinct sizes than the data has, so no "
                       "p-value was simulated.");
  return RC_OK;
}

typedef struct {
  rc_population of[RC_CONDITIONS];
} populations;

static void release_populations(populations *all) {
  for (rc_condition each = 0; each < RC_CONDITIONS; each++) rc_population_release(&all->of[each]);
}

rc_status rc_analyse_ensemble(const rc_histograms histograms[RC_CONDITIONS], rc_fit_range range,
                              int resamples, uint64_t seed, rc_analysis *analysis) {
  RC_SCOPED(release_populations) populations all = {0};
  rc_population *trained = &all.of[RC_TRAINED];
  RC_TRY(rc_population_of_replicas(&histograms[RC_TRAINED], trained));
  RC_TRY(analyse(trained, true, range, resamples, seed, analysis));
  const rc_fit *fit = &analysis->fits[RC_FIT_ML];
  const rc_sample sample = rc_sample_within(&trained->pooled, fit->s_min, fit->s_max);
  for (rc_condition which = RC_TRAINED + 1; which < RC_CONDITIONS; which++) {
    const rc_condition baseline = rc_conditions[which].baseline;
    if (histograms[which].replicas == 0 || histograms[baseline].replicas == 0) continue;
    RC_TRY(rc_population_of_replicas(&histograms[which], &all.of[which]));
    analysis->has_control[which] = true;
    RC_TRY(rc_compare_populations(&all.of[baseline], &all.of[which], true, &sample, resamples, seed,
                                  &analysis->controls[which]));
  }
  rc_weigh_causes(analysis);
  return RC_OK;
}

void rc_analysis_renew(const double *p, int sizes, rc_analysis *analysis) {
  rc_drop_empty_interval(&analysis->controls[RC_DRIVEN].gamma);
  rc_drop_empty_interval(&analysis->controls[RC_DRIVEN].gamma_difference);
  rc_weigh_causes(analysis);
  if (analysis->conclusion == RC_NO_FIT) return;
  for (int method = 0; method < RC_FIT_METHODS; method++)
    rc_drop_empty_interval(&analysis->fits[method].gamma);
  int largest = 0;
  for (int size = 1; size < sizes && size <= analysis->fits[RC_FIT_ML].s_max; size++)
    if (p[size] > 0) largest = size;
  rc_give_verdict(largest, analysis);
}

rc_status rc_analyse_sizes(const rc_size_list *list, rc_fit_range range, int resamples,
                           uint64_t seed, rc_analysis *analysis) {
  RC_SCOPED(rc_population_release) rc_population population = {0};
  double zeros;
  RC_TRY(rc_population_of_list(list, &population, &zeros));
  RC_TRY(analyse(&population, false, range, resamples, seed, analysis));
  if (zeros > 0)
    rc_append(analysis->note, sizeof analysis->note, " ",
              "Values of size 0 (%.0f of them) are left out.", zeros);
  return RC_OK;
}
