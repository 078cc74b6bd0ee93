/* Finite-size scaling recovers planted exponents, and analyses survive a file. */
#include "synthetic_sizes.h"

#include <unistd.h>

#include "result/analysis_file.h"

static const int NODES[] = {1600, 400, 800};
enum { POINTS = 3 };
static const double GAMMA = -1.4, EXPONENT = 0.7;

static size_recipe recipe_at(int nodes, double gamma) {
  return (size_recipe){60, nodes, 300, gamma, .cutoff = 0.4 * pow(nodes, EXPONENT), .repeats = 2};
}

/* The middle N has an exponent that is `odd` off. */
static void scale(int round, double odd, int resamples, rc_size_scaling *scaling) {
  rc_random random = rc_random_stream(8, round, RC_DRAW_NOISE, 0);
  int32_t *counts[POINTS];
  rc_histograms ensembles[POINTS];
  for (int i = 0; i < POINTS; i++) {
    const size_recipe recipe = recipe_at(NODES[i], GAMMA + (NODES[i] == 800 ? odd : 0));
    ensembles[i] =
        histograms_of(recipe, counts[i] = draw_histograms(recipe, &random)).of[RC_TRAINED];
  }
  assert_ok(rc_analyse_scaling(ensembles, POINTS, range_of("2:60"), resamples, round, scaling));
  for (int i = 0; i < POINTS; i++) free(counts[i]), rc_histograms_release(&ensembles[i]);
}

static double true_cutoff(int nodes) {
  double second = 0, third = 0;
  for (int size = 1; size <= nodes; size++) {
    second += pow(size, 2) * recipe_weight(recipe_at(nodes, GAMMA), size);
    third += pow(size, 3) * recipe_weight(recipe_at(nodes, GAMMA), size);
  }
  return third / second;
}

static void the_cutoff_and_its_exponent_are_covered(void **state) {
  (void)state;
  enum { ROUNDS = 100 };
  const double cutoff = true_cutoff(400), exponent = log(true_cutoff(1600) / cutoff) / log(4);
  assert_near(exponent, EXPONENT, 0.01);
  int cutoffs = 0, exponents = 0;
  double quality = 0, unscaled = 0, gamma = 0, collapse_exponent = 0;
  int gammas = 0, collapses = 0;
  for (int round = 0; round < ROUNDS; round++) {
    static rc_size_scaling scaling;
    scale(round, 0, 100, &scaling);
    assert_true(scaling.nodes[0] == 400 && scaling.nodes[2] == 1600);
    cutoffs += scaling.cutoff_low[0] <= cutoff && cutoff <= scaling.cutoff_high[0];
    exponents += covers(scaling.cutoff_exponent, exponent);
    quality += scaling.quality / ROUNDS;
    unscaled += scaling.unscaled_quality / ROUNDS;
    gamma += scaling.collapse_gamma.value / ROUNDS;
    collapse_exponent += scaling.collapse_exponent.value / ROUNDS;
    gammas += covers(scaling.collapse_gamma, GAMMA);
    collapses += covers(scaling.collapse_exponent, EXPONENT);
  }
  assert_in_range(cutoffs, 85, 99);
  assert_in_range(exponents, 85, 99);
  assert_in_range(gammas, 80, 100); /* corrections to scaling bias these two a little */
  assert_in_range(collapses, 80, 100);
  assert_near(quality, 1, 0.4);
  assert_true(unscaled > 5);
  assert_near(gamma, GAMMA, 0.03);
  assert_near(collapse_exponent, EXPONENT, 0.03);
}

static void curves_of_different_laws_do_not_collapse(void **state) {
  (void)state;
  static rc_size_scaling scaling;
  scale(0, 0.4, 0, &scaling);
  assert_false(scaling.quality < 5);
  assert_non_null(strstr(scaling.note, "collapse"));
}

static void too_few_points_are_explained(void **state) {
  (void)state;
  const int32_t counts[] = {0, 5, 2, 1};
  SPARSE one = sparse_of(1, 4, counts, NULL);
  const rc_histograms ensembles[] = {{.sizes = 9}, one.of[RC_TRAINED]};
  static rc_size_scaling scaling;
  assert_ok(rc_analyse_scaling(ensembles, 2, range_of("auto"), 10, 1, &scaling));
  assert_int_equal(scaling.points, 1);
  assert_near(scaling.cutoff[0], (5 + 2 * 8 + 27.0) / (5 + 2 * 4 + 9), 1e-12);
  assert_true(isnan(scaling.cutoff_exponent.value) && isnan(scaling.quality));
  assert_non_null(strstr(scaling.note, "two or more N"));
  assert_non_null(strstr(scaling.note, "1 of 2"));
}

static void every_figure_survives_a_file(void **state) {
  (void)state;
  const size_recipe recipe = recipe_at(400, GAMMA);
  rc_random random = rc_random_stream(9, 0, RC_DRAW_NOISE, 0);
  RC_AUTO int32_t *trained = draw_histograms(recipe, &random);
  RC_AUTO int32_t *driven = draw_histograms(recipe, &random);
  static rc_analysis analysis, analysis_read;
  static rc_size_scaling scaling, scaling_read;
  scale(0, 0, 10, &scaling);

  char path[] = "analysis_XXXXXX";
  close(mkstemp(path));
  RC_H5 hid_t file = 0;
  assert_ok(rc_h5_create(path, &file));
  unlink(path);
  static const char *const RANGES[] = {"2:60", "3:", "900:999"};
  for (int i = 0; i < RC_COUNT(RANGES); i++) {
    SPARSE histograms = sparse_of(60, 401, trained, i == 1 ? NULL : driven);
    assert_ok(rc_analyse_ensemble(histograms.of, range_of(RANGES[i]), 10, 1, &analysis));
    RC_H5 hid_t task = 0;
    assert_ok(rc_h5_create_group(file, RANGES[i], &task));
    assert_ok(rc_analysis_write(task, &analysis));
    assert_ok(rc_analysis_read(task, &analysis_read));
    assert_memory_equal(&analysis, &analysis_read, sizeof analysis);
    assert_ok(rc_scaling_write(file, RANGES[i], &scaling));
    assert_ok(rc_scaling_read(file, RANGES[i], &scaling_read));
    assert_memory_equal(&scaling, &scaling_read, sizeof scaling);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_cutoff_and_its_exponent_are_covered),
      cmocka_unit_test(curves_of_different_laws_do_not_collapse),
      cmocka_unit_test(too_few_points_are_explained),
      cmocka_unit_test(every_figure_survives_a_file),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
