/* Intervals cover, and tests err, as often as they say. */
#include "synthetic_sizes.h"

enum { RESAMPLES = 100 };

static rc_analysis analyse(size_recipe recipe, const char *range, int round) {
  rc_random random = rc_random_stream(5, round, RC_DRAW_NOISE, 0);
  RC_AUTO int32_t *counts = draw_histograms(recipe, &random);
  SPARSE histograms = histograms_of(recipe, counts);
  rc_analysis analysis;
  assert_ok(rc_analyse_ensemble(histograms.of, range_of(range), RESAMPLES, round, &analysis));
  return analysis;
}

/* Shares of the rounds. Fits are tested at 10%, and rivals at 5%. */
typedef struct {
  double covered[RC_FIT_METHODS], rejected[RC_FIT_METHODS], rejected_over_replicas;
  double rival_won[RC_RIVALS], denied;
} outcomes;

static outcomes repeat(size_recipe recipe, const char *range, int rounds) {
  outcomes seen = {0};
  const double share = 1.0 / rounds;
  for (int round = 0; round < rounds; round++) {
    const rc_analysis analysis = analyse(recipe, range, round);
    for (int method = 0; method < RC_FIT_METHODS; method++) {
      seen.covered[method] += share * covers(analysis.fits[method].gamma, recipe.gamma);
      seen.rejected[method] += share * (analysis.fits[method].p_value < 0.1);
    }
    seen.rejected_over_replicas += share * (analysis.p_value_replicas < 0.1);
    for (int law = 0; law < RC_RIVALS; law++)
      seen.rival_won[law] += share * (analysis.rivals[law].p_value < 0.05 &&
                                      analysis.rivals[law].log_likelihood_ratio < 0);
    seen.denied += share * (analysis.conclusion == RC_NOT_POWER_LAW);
  }
  print_message("%d replicas, %s: covered %.3f %.3f %.3f; rejected %.3f %.3f %.3f, over replicas "
                "%.3f; rivals won %.3f %.3f %.3f\n",
                recipe.replicas, range, seen.covered[0], seen.covered[1], seen.covered[2],
                seen.rejected[0], seen.rejected[1], seen.rejected[2], seen.rejected_over_replicas,
                seen.rival_won[0], seen.rival_won[1], seen.rival_won[2]);
  return seen;
}

static void assert_calibrated_over_replicas(outcomes seen) {
  assert_near(seen.covered[RC_FIT_ML], 0.95, 0.035);
  assert_near(seen.covered[RC_FIT_KS], 0.95, 0.035);
  assert_near(seen.rejected_over_replicas, 0.1, 0.06);
  assert_near(seen.rival_won[RC_EXPONENTIAL], 0, 0);
  assert_true(seen.rival_won[RC_LOG_NORMAL] < 0.09 && seen.rival_won[RC_CUTOFF] < 0.09);
  assert_near(seen.denied, 0, 0.01);
}

static void independent_clusters(void **state) {
  (void)state;
  const outcomes seen = repeat((size_recipe){60, 40, 100, .gamma = -1.7}, "2:30", 300);
  assert_calibrated_over_replicas(seen);
  for (int method = 0; method < RC_FIT_METHODS; method++)
    assert_near(seen.rejected[method], 0.105, 0.065);
}

static void dependent_clusters_mislead_only_the_plain_p_value(void **state) {
  (void)state;
  const outcomes seen = repeat((size_recipe){60, 40, 100, -1.7, .repeats = 6}, "2:30", 300);
  assert_calibrated_over_replicas(seen);
  assert_true(seen.rejected[RC_FIT_ML] > 0.8);
}

static void few_replicas_widen_the_interval(void **state) {
  (void)state;
  const outcomes seen = repeat((size_recipe){4, 20, 300, -1.7, .repeats = 3}, "1:20", 300);
  assert_near(seen.covered[RC_FIT_ML], 0.95, 0.035);
  assert_true(seen.rejected_over_replicas < 0.15);
}

static void single_values_are_resampled_for_one_replica(void **state) {
  (void)state;
  const size_recipe recipe = {1, 40, 400, .gamma = -1.7};
  const outcomes seen = repeat(recipe, "1:40", 300);
  assert_near(seen.covered[RC_FIT_ML], 0.95, 0.035);
  assert_near(seen.rejected[RC_FIT_ML], 0.105, 0.065);
  assert_non_null(strstr(analyse(recipe, "1:40", 0).note, "one replica"));
}

static void a_chosen_range_does_not_flatter_the_fit(void **state) {
  (void)state;
  const outcomes plain = repeat((size_recipe){40, 30, 100, .gamma = -1.5}, "auto", 200);
  assert_near(plain.rejected[RC_FIT_ML], 0.105, 0.065);
  const outcomes dependent = repeat((size_recipe){40, 30, 100, -1.5, .repeats = 5}, "auto", 200);
  assert_near(dependent.rejected_over_replicas, 0.105, 0.065);
}

static void planted_bounds_are_found(void **state) {
  (void)state;
  enum { ROUNDS = 20 };
  int lower_found = 0, upper_found = 0, covered = 0;
  for (int round = 0; round < ROUNDS; round++) {
    const size_recipe recipe = {50, 600, 1000, -1.6, .low = 5, .high = 200};
    const rc_fit fit = analyse(recipe, "auto", round).fits[RC_FIT_ML];
    assert_true(fit.s_min >= 5 && fit.s_max <= 240);
    lower_found += fit.s_min <= 6;
    upper_found += fit.s_max >= 160;
    covered += covers(fit.gamma, recipe.gamma);
  }
  assert_in_range(lower_found, 16, ROUNDS);
  assert_in_range(upper_found, 16, ROUNDS);
  assert_in_range(covered, 16, ROUNDS);
}

static void the_verdict_weighs_the_size_of_a_departure(void **state) {
  (void)state;
  const rc_analysis slight =
      analyse((size_recipe){200, 100, 2000, -1.8, .cutoff = 200}, "1:100", 0);
  assert_int_equal(slight.conclusion, RC_NEAR_POWER_LAW);
  assert_non_null(strstr(slight.verdict, "cutoff"));
  assert_true(slight.p_value_replicas < 0.01 && slight.fits[RC_FIT_ML].p_value_small > 0.2);
  assert_near(slight.rivals[RC_CUTOFF].gamma, -1.8, 0.02);
  assert_near(slight.rivals[RC_CUTOFF].rate, 1.0 / 200, 0.001);

  const rc_analysis gross = analyse((size_recipe){50, 100, 200, 0, .cutoff = 8}, "1:100", 0);
  assert_int_equal(gross.conclusion, RC_NOT_POWER_LAW);
  assert_true(gross.fits[RC_FIT_ML].p_value_small < 0.01);
  assert_true(gross.rivals[RC_EXPONENTIAL].p_value < 0.01);
  assert_near(gross.rivals[RC_EXPONENTIAL].rate, 1.0 / 8, 0.005);

  assert_int_equal(analyse((size_recipe){3, 100, 10, .gamma = -1.5}, "1:100", 0).conclusion,
                   RC_UNDECIDED);
}

static void what_cannot_be_fitted_is_explained(void **state) {
  (void)state;
  const int32_t counts[2][5] = {{0, 9, 3, 0, 1}, {0, 8, 4, 0, 1}};
  static const struct {
    int replicas;
    const char *range, *words;
  } CASES[] = {{0, "1:4", "no replicas"},
               {0, "auto", "no replicas"},
               {2, "10:20", "no cluster on [10, 20]"},
               {1, "3:", "only one cluster from size 3"},
               {2, "2:3", "all 7 clusters on [2, 3] have the same size, 2"}};
  rc_analysis analysis;
  for (int c = 0; c < RC_COUNT(CASES); c++) {
    SPARSE histograms = sparse_of(CASES[c].replicas, 5, counts[0], counts[0]);
    assert_ok(rc_analyse_ensemble(histograms.of, range_of(CASES[c].range), 20, 1, &analysis));
    assert_int_equal(analysis.conclusion, RC_NO_FIT);
    assert_non_null(strstr(analysis.verdict, CASES[c].words));
    assert_true(isnan(analysis.fits[RC_FIT_ML].gamma.value));
  }
  SPARSE histograms = sparse_of(2, 5, counts[0], counts[0]);
  assert_ok(rc_analyse_ensemble(histograms.of, range_of("auto"), 0, 1, &analysis));
  assert_non_null(strstr(analysis.note, "automatic range"));
  const rc_fit *fit = &analysis.fits[RC_FIT_ML];
  assert_true(fit->s_min == 1 && fit->s_max == 4 && fit->gamma.value < -1);
  assert_true(isnan(fit->gamma.low) && isnan(fit->p_value) &&
              isnan(analysis.controls[RC_DRIVEN].ks.low));
}

/* In the second case, all clusters in range come from one replica. */
static void replicas_that_agree_give_no_interval(void **state) {
  (void)state;
  const int32_t counts[2][3][4] = {{{0, 40, 10, 5}, {0, 80, 20, 10}, {0, 40, 10, 5}},
                                   {{0, 60, 9, 3}, {0}, {0}}};
  for (int c = 0; c < 2; c++) {
    SPARSE histograms = sparse_of(3, 4, counts[c][0], counts[1 - c][0]);
    rc_analysis analysis;
    assert_ok(rc_analyse_ensemble(histograms.of, range_of("1:3"), RESAMPLES, 1, &analysis));
    for (int method = 0; method < RC_FIT_METHODS; method++) {
      const rc_estimate gamma = analysis.fits[method].gamma;
      assert_true(gamma.value < -1 && isnan(gamma.low) && isnan(gamma.standard_error));
    }
    assert_true(isnan(analysis.controls[RC_DRIVEN].gamma_difference.low) &&
                isnan(analysis.controls[RC_DRIVEN].ks.low));
    assert_int_equal(analysis.conclusion, RC_UNDECIDED);
    assert_non_null(strstr(analysis.note, "too alike"));
  }
}

/* Each cluster counts 50 times, which multiplies any chance lead over the exponential. */
static void dependent_clusters_do_not_make_a_power_law(void **state) {
  (void)state;
  int positive = 0;
  for (int round = 0; round < 90; round++) {
    const size_recipe recipe = {20, 10, 20, 0, .cutoff = 15, .repeats = 50};
    const rc_conclusion found = analyse(recipe, "1:10", round).conclusion;
    positive += found == RC_POWER_LAW || found == RC_NEAR_POWER_LAW;
  }
  assert_in_range(positive, 0, 3);
}

static void a_control_is_paired_with_its_replica(void **state) {
  (void)state;
  const size_recipe recipe = {30, 40, 100, .gamma = -1.7};
  rc_random random = rc_random_stream(6, 0, RC_DRAW_NOISE, 0);
  RC_AUTO int32_t *counts = draw_histograms(recipe, &random);
  SPARSE histograms = sparse_of(recipe.replicas, recipe.nodes + 1, counts, counts);
  rc_analysis analysis;
  rc_comparison unpaired;
  assert_ok(rc_analyse_ensemble(histograms.of, range_of("1:40"), RESAMPLES, 1, &analysis));
  assert_ok(
      rc_compare_ensembles(histograms.of, histograms.of, range_of("1:40"), 100, 1, &unpaired));
  assert_near(analysis.controls[RC_DRIVEN].ks.high, 0, 1e-12);
  assert_near(analysis.controls[RC_DRIVEN].gamma_difference.standard_error, 0, 1e-12);
  assert_near(unpaired.ks.value, 0, 1e-12);
  assert_true(unpaired.ks.noise_floor > 0.005);
}

static double true_ks_distance(size_recipe one, size_recipe other) {
  double totals[2] = {0, 0}, gap = 0, largest = 0;
  for (int size = 1; size <= one.nodes; size++) {
    totals[0] += recipe_weight(one, size);
    totals[1] += recipe_weight(other, size);
  }
  for (int size = 1; size <= one.nodes; size++) {
    gap += recipe_weight(one, size) / totals[0] - recipe_weight(other, size) / totals[1];
    largest = fmax(largest, fabs(gap));
  }
  return largest;
}

static void comparisons_allow_for_noise(void **state) {
  (void)state;
  enum { ROUNDS = 300 };
  for (int differs = 0; differs < 2; differs++) {
    const size_recipe one = {60, 40, 100, -1.7, .repeats = 4};
    const size_recipe other = {80, 40, 100, -1.7 + 0.2 * differs, .repeats = 2};
    const double truth = true_ks_distance(one, other);
    double covered = 0, within = 0, rejected = 0, rejected_in_range = 0, measured = 0,
           noise_floor = 0;
    for (int round = 0; round < ROUNDS; round++) {
      rc_random random = rc_random_stream(7, round, RC_DRAW_NOISE, differs);
      RC_AUTO int32_t *first = draw_histograms(one, &random);
      RC_AUTO int32_t *second = draw_histograms(other, &random);
      SPARSE a = histograms_of(one, first), b = histograms_of(other, second);
      rc_comparison found;
      assert_ok(rc_compare_ensembles(a.of, b.of, range_of("2:40"), RESAMPLES, round, &found));
      covered += covers(found.gamma_difference, 0.2 * differs);
      within += found.ks.low <= truth && truth <= found.ks.high;
      rejected += found.ks.p_value < 0.05;
      rejected_in_range += found.ks_in_range.p_value < 0.05;
      measured += found.total_variation.value;
      noise_floor += found.total_variation.noise_floor;
    }
    assert_near(covered / ROUNDS, 0.95, 0.035);
    assert_true(within / ROUNDS > 0.915);
    assert_near(rejected / ROUNDS, differs ? 1 : 0.05, 0.035);
    assert_near(rejected_in_range / ROUNDS, differs ? 1 : 0.05, 0.035);
    if (!differs) assert_near(noise_floor / measured, 1, 0.05);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(independent_clusters),
      cmocka_unit_test(dependent_clusters_mislead_only_the_plain_p_value),
      cmocka_unit_test(few_replicas_widen_the_interval),
      cmocka_unit_test(single_values_are_resampled_for_one_replica),
      cmocka_unit_test(a_chosen_range_does_not_flatter_the_fit),
      cmocka_unit_test(planted_bounds_are_found),
      cmocka_unit_test(the_verdict_weighs_the_size_of_a_departure),
      cmocka_unit_test(what_cannot_be_fitted_is_explained),
      cmocka_unit_test(replicas_that_agree_give_no_interval),
      cmocka_unit_test(dependent_clusters_do_not_make_a_power_law),
      cmocka_unit_test(a_control_is_paired_with_its_replica),
      cmocka_unit_test(comparisons_allow_for_noise),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
