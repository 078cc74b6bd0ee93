/* The closed-form sums, the estimators and the samplers, against sums over every size. */
#include "check.h"

#include "base/memory.h"
#include "fit/estimators.h"
#include "fit/range_search.h"
#include "fit/sampling.h"

enum { WIDEST = 3000 };

static rc_random stream(int part) {
  return rc_random_stream(1, 0, RC_DRAW_BOOTSTRAP, part);
}

/* p[i] is the probability of size low + i. */
static void direct_law(double gamma, double low, int sizes, double *p) {
  long double total = 0;
  const double reference = gamma > 0 ? low + sizes - 1 : low;
  for (int i = 0; i < sizes; i++) total += p[i] = pow((low + i) / reference, gamma);
  for (int i = 0; i < sizes; i++) p[i] /= total;
}

static void sums_equal_direct_sums(void **state) {
  (void)state;
  static const double GAMMAS[] = {-900, -50, -5, -2,  -1.0001, -1, -0.9999,
                                  -0.3, 0,   1,  7.5, 60,      900};
  static const double LOWS[] = {1, 4, 37, 5000};
  static const int SIZES[] = {2, 9, 100, WIDEST};
  static double p[WIDEST];
  for (int g = 0; g < RC_COUNT(GAMMAS); g++)
    for (int l = 0; l < RC_COUNT(LOWS); l++)
      for (int w = 0; w < RC_COUNT(SIZES); w++) {
        rc_power_law law;
        rc_power_law_set(&law, GAMMAS[g], LOWS[l], LOWS[l] + SIZES[w] - 1);
        direct_law(GAMMAS[g], LOWS[l], SIZES[w], p);
        double before = 0, mean = 0;
        for (int i = 0; i < SIZES[w]; i++) {
          const rc_mass mass = rc_power_law_mass(&law, LOWS[l] + i, log(LOWS[l] + i));
          assert_near(mass.before, before, 1e-9);
          assert_near(mass.at, p[i], 1e-9);
          before += p[i];
          mean += p[i] * log(LOWS[l] + i);
        }
        assert_near(rc_power_law_log_moments(&law).mean, mean, 1e-9);
      }
}

static void unbounded_sums_are_the_zeta_function(void **state) {
  (void)state;
  rc_power_law law;
  rc_power_law_set(&law, -2, 1, INFINITY);
  assert_near(law.total, M_PI * M_PI / 6, 1e-11);
  assert_near(rc_power_law_log_moments(&law).mean, 0.9375482543158438 / law.total, 1e-10);
  rc_power_law_set(&law, -1.5, 1, INFINITY);
  assert_near(law.total, 2.612375348685488, 1e-11);
}

typedef struct {
  double distance, likelihood;
} direct_fit;

static direct_fit fit_directly(const rc_sample *sample, double gamma) {
  static double p[WIDEST];
  const int sizes = (int)(sample->high - sample->low) + 1;
  direct_law(gamma, sample->low, sizes, p);
  direct_fit fit = {0, 0};
  double gap = 0;
  for (int i = 0, bin = 0; i < sizes; i++) {
    const double count =
        bin < sample->bins && sample->size[bin] == sample->low + i ? sample->count[bin++] : 0;
    gap += count / sample->n - p[i];
    fit.distance = fmax(fit.distance, fabs(gap));
    if (count > 0) fit.likelihood += count * log(p[i]);
  }
  return fit;
}

/* Ragged counts, with gaps, around a law of this exponent. */
static void fill_at_random(rc_random *random, double gamma, int sizes, rc_histogram *histogram) {
  histogram->bins = 0;
  for (int size = 1; size <= sizes; size++) {
    const double mean = 0.3 + 3000 * pow(gamma < 0 ? size : (double)size / sizes, gamma);
    rc_histogram_add(histogram, size, log(size), floor(mean * rc_random_between(random, 0, 4)));
  }
  rc_histogram_finish(histogram);
}

static void estimates_are_the_optima(void **state) {
  (void)state;
  rc_random random = stream(0);
  RC_SCOPED(rc_histogram_release) rc_histogram histogram = {0};
  assert_ok(rc_histogram_create(WIDEST, &histogram));
  for (int round = 0; round < 300; round++) {
    const int high = 30 + (int)rc_random_below(&random, 400);
    fill_at_random(&random, rc_random_between(&random, -6, 3), high, &histogram);
    const rc_sample sample = rc_sample_within(&histogram, 1 + rc_random_below(&random, 5), high);
    const rc_exponents fit = rc_fit_exponents(&sample);
    const rc_exponents refit = rc_refit_exponents(&sample, round % 2 ? 40 : -40);
    assert_near(refit.gamma[RC_FIT_ML], fit.gamma[RC_FIT_ML], 1e-8);
    assert_near(refit.ks_distance[RC_FIT_KS], fit.ks_distance[RC_FIT_KS],
                1e-3 * fit.ks_distance[RC_FIT_ML]);
    for (int method = 0; method < RC_FIT_METHODS; method++)
      assert_near(fit.ks_distance[method], fit_directly(&sample, fit.gamma[method]).distance, 1e-9);
    for (int side = -1; side <= 1; side += 2) {
      const double ml = fit.gamma[RC_FIT_ML], ks = fit.gamma[RC_FIT_KS], nudge = side * 1e-4;
      assert_true(fit_directly(&sample, ml + nudge).likelihood <
                  fit_directly(&sample, ml).likelihood);
      assert_true(fit_directly(&sample, ks + nudge).distance > fit.ks_distance[RC_FIT_KS]);
    }
  }
}

static double least_distance_of_all(const rc_histogram *histogram) {
  const double fewest = 0.2 * rc_sample_within(histogram, 2, INFINITY).n;
  double least = INFINITY;
  for (int first = 0; first < histogram->bins; first++)
    for (int last = first + 2; last < histogram->bins; last++) {
      const rc_sample sample =
          rc_sample_within(histogram, histogram->size[first], histogram->size[last]);
      if (sample.high >= 10 * sample.low && sample.n >= fewest)
        least = fmin(least, fit_directly(&sample, rc_gamma_ml(&sample, NAN)).distance);
    }
  return least;
}

static void the_search_finds_the_least_distance(void **state) {
  (void)state;
  rc_random random = stream(1);
  RC_SCOPED(rc_histogram_release) rc_histogram histogram = {0};
  assert_ok(rc_histogram_create(WIDEST, &histogram));
  for (int round = 0; round < 10; round++) {
    fill_at_random(&random, rc_random_between(&random, -2, -1), 150, &histogram);
    const double least = least_distance_of_all(&histogram);
    rc_sample found;
    assert_true(rc_closest_range(&histogram, true, RC_THOROUGH_SEARCH, &found));
    assert_near(rc_ks_distance(&found, rc_gamma_ml(&found, NAN)), least, 1e-9);
    assert_true(rc_closest_range(&histogram, true, RC_QUICK_SEARCH, &found));
    assert_near(rc_ks_distance(&found, rc_gamma_ml(&found, NAN)), least, 0.1 * least);
  }
}

/* Pearson's statistic over the cells that expect at least 5, in standard deviations. */
static double chi_square_score(const double *seen, const double *p, int cells, double draws) {
  double statistic = 0;
  int used = 0;
  for (int i = 0; i < cells; i++) {
    if (draws * p[i] < 5) continue;
    statistic += pow(seen[i] - draws * p[i], 2) / (draws * p[i]);
    used++;
  }
  assert_true(used > 3);
  return (statistic - used) / sqrt(2.0 * used);
}

static void binomial_draws_have_the_binomial_law(void **state) {
  (void)state;
  static const double CASES[][2] = {{7, 0.3}, {20, 0.5}, {40, 0.9}, {900, 0.012}, {2000, 0.7}};
  enum { DRAWS = 100000 };
  rc_random random = stream(2);
  for (int c = 0; c < RC_COUNT(CASES); c++) {
    const double n = CASES[c][0], q = CASES[c][1];
    double seen[WIDEST] = {0}, p[WIDEST];
    for (int k = 0; k <= n; k++)
      p[k] =
          exp(lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1) + k * log(q) + (n - k) * log1p(-q));
    for (int i = 0; i < DRAWS; i++) seen[(int)rc_draw_binomial(&random, n, q)]++;
    assert_near(chi_square_score(seen, p, (int)n + 1, DRAWS), 0, 4);
  }
  double squares = 0;
  for (int i = 0; i < DRAWS; i++) squares += pow(rc_draw_binomial(&random, 1e13, 0.2) - 2e12, 2);
  assert_near(squares / DRAWS / 1.6e12, 1, 0.02);
}

static void draws_from_a_law_have_that_law(void **state) {
  (void)state;
  static const struct {
    double gamma, high, n;
  } CASES[] = {{-2, 300, 3}, {-2, 300, 400},       {-1, WIDEST, 100},
               {2, 300, 20}, {-1.5, INFINITY, 50}, {-3, INFINITY, 1e5}};
  rc_random random = stream(3);
  RC_SCOPED(rc_histogram_release) rc_histogram drawn = {0};
  assert_ok(rc_histogram_create(WIDEST, &drawn));
  for (int c = 0; c < RC_COUNT(CASES); c++) {
    rc_power_law law;
    rc_power_law_set(&law, CASES[c].gamma, 3, CASES[c].high);
    double seen[WIDEST + 2] = {0}, p[WIDEST + 2] = {0};
    p[WIDEST + 1] = 1; /* all larger sizes */
    for (int size = 3; size <= fmin(law.high, WIDEST); size++)
      p[WIDEST + 1] -= p[size] = rc_power_law_mass(&law, size, log(size)).at;
    const int rounds = (int)(200000 / CASES[c].n) + 20;
    for (int round = 0; round < rounds; round++) {
      drawn.bins = 0;
      assert_true(rc_draw_from_law(&random, &law, CASES[c].n, &drawn));
      rc_histogram_finish(&drawn);
      assert_near(rc_sample_within(&drawn, law.low, law.high).n, CASES[c].n, 0);
      for (int bin = 0; bin < drawn.bins; bin++)
        seen[(int)fmin(drawn.size[bin], WIDEST + 1)] += drawn.count[bin];
    }
    assert_near(chi_square_score(seen, p, WIDEST + 2, rounds * CASES[c].n), 0, 4);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(sums_equal_direct_sums),
      cmocka_unit_test(unbounded_sums_are_the_zeta_function),
      cmocka_unit_test(estimates_are_the_optima),
      cmocka_unit_test(the_search_finds_the_least_distance),
      cmocka_unit_test(binomial_draws_have_the_binomial_law),
      cmocka_unit_test(draws_from_a_law_have_that_law),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
