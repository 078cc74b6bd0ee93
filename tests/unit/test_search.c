/* The course of a search, on losses whose minimum is known. */
#include "check.h"

#include "base/memory.h"
#include "base/random.h"
#include "search/search.h"

static const rc_recordings no_series;

typedef struct {
  rc_study *study;
  rc_search search;
} fixture;

static void release(fixture *self) {
  rc_search_release(&self->search);
  rc_study_release(&self->study);
}

static void begin(fixture *self, int seed, const char *lines) {
  char text[512];
  snprintf(text, sizeof text, "[ensemble]\nseed = %d\n[task.a]\nsystem = lorenz\n[search]\n%s",
           seed, lines);
  assert_ok(rc_study_parse(text, "test", &self->study));
  assert_ok(rc_search_create(self->study, &no_series, &self->search));
}

typedef double loss_function(const rc_search *search, int trial, int seed);

static const rc_trial *play(rc_search *search, loss_function *loss) {
  for (const rc_round *round = &search->round;;) {
    assert_ok(rc_search_advance(search));
    if (round->count == 0) return rc_search_winner(search);
    for (int trial = round->first; trial < round->first + round->count; trial++)
      for (int seed = 0; search->trials[trial].state == RC_TRIAL_OPEN; seed++)
        rc_search_count(search, trial,
                        (rc_outcome){RC_OUTCOME_REJECTED, loss(search, trial, seed)});
  }
}

/* From a point that lies on two faces of the default ranges, in units of their widths. */
static double distance(const rc_search *search, int trial, int seed) {
  (void)seed;
  const double *x = rc_search_values(search, trial);
  const double offsets[] = {
      (x[0] - 0.1) / 0.5,    x[1] - 1, x[2] - 0.8, (x[3] - 0.4) / 3, log10(x[4] / 1e-8) / 6,
      log10(x[5] / 1e-4) / 4};
  double squares = 0;
  for (int i = 0; i < RC_COUNT(offsets); i++) squares += offsets[i] * offsets[i];
  return sqrt(squares);
}

static double noisy_distance(const rc_search *search, int trial, int seed) {
  rc_random random = rc_random_stream(search->settings.protocol.seed, trial, RC_DRAW_NOISE, seed);
  return distance(search, trial, seed) + rc_random_between(&random, 0, 0.3);
}

static double mean_miss(const char *lines, loss_function *loss) {
  enum { SEEDS = 20 };
  double sum = 0;
  for (int seed = 0; seed < SEEDS; seed++) {
    RC_SCOPED(release) fixture self = {0};
    begin(&self, seed, lines);
    sum += distance(&self.search, play(&self.search, loss)->origin, 0);
  }
  return sum / SEEDS;
}

static void evolution_beats_random_draws_under_noise(void **state) {
  (void)state;
  assert_true(mean_miss("", noisy_distance) < 0.5 * mean_miss("method = random", noisy_distance));
}

static void evolution_converges_without_noise(void **state) {
  (void)state;
  assert_near(mean_miss("trials = 1000\nseeds = 1", distance), 0, 0.005);
}

/* A valley a hundred times longer than it is wide, across the axes. */
static double valley(const rc_search *search, int trial, int seed) {
  (void)seed;
  const double *x = rc_search_values(search, trial);
  return hypot(30 * (x[1] - x[2]), 0.3 * (x[1] + x[2] - 1.4));
}

static void evolution_follows_a_slanting_valley(void **state) {
  (void)state;
  for (int seed = 0; seed < 5; seed++) {
    RC_SCOPED(release) fixture self = {0};
    begin(&self, seed, "trials = 1500\nseeds = 1");
    assert_near(rc_search_values(&self.search, play(&self.search, valley)->origin)[1], 0.7, 0.01);
  }
}

static double lucky_seventh(const rc_search *search, int trial, int seed) {
  (void)seed;
  if (trial == 7) return 0;
  return search->trials[trial].origin == 11 ? 0.5 : 1;
}

static void the_final_unmasks_a_lucky_trial(void **state) {
  (void)state;
  RC_SCOPED(release) fixture self = {0};
  begin(&self, 1, "trials = 30");
  const rc_trial *winner = play(&self.search, lucky_seventh);
  assert_int_equal(rc_search_best(&self.search, 0, 30)->origin, 7);
  assert_int_equal(winner->origin, 11);
  assert_int_equal(winner->attempts, 12);
  assert_near(rc_trial_score(rc_search_finalist(&self.search, 7)), 1, 0);
}

static double scripted(const rc_search *search, int trial, int seed) {
  static const double losses[8][3] = {{1, 1, 1}, {9, 9, 9}, {2, 2, 2}, {8, 8, 8},
                                      {0, 0, 0}, {5, 0, 0}, {3, 3, 0}, {4, 1, 1}};
  return losses[search->trials[trial].origin][seed % 3];
}

/* The first generation sets best = 1 and bar = 2; trial 4 must not yet lower either. */
static void only_finished_generations_prune(void **state) {
  (void)state;
  RC_SCOPED(release) fixture self = {0};
  begin(&self, 1, "trials = 8\npopulation = 4");
  play(&self.search, scripted);
  const int attempts[] = {3, 3, 3, 3, 3, 1, 2, 3};
  for (int trial = 0; trial < RC_COUNT(attempts); trial++) {
    assert_int_equal(self.search.trials[trial].attempts, attempts[trial]);
    assert_int_equal(rc_search_finalist(&self.search, trial) != NULL, attempts[trial] == 3);
  }
}

static void random_trials_fill_their_ranges_evenly(void **state) {
  (void)state;
  enum { TRIALS = 2000 };
  RC_SCOPED(release) fixture self = {0};
  begin(&self, 1,
        "trials = 2000\nmethod = random\nreservoir.leak = 0.90001:0.90002\n"
        "reservoir.nodes = 100:10000 log");
  play(&self.search, distance);
  for (int i = 0; i < self.search.range_count; i++) {
    const rc_search_range *range = &self.search.ranges[i];
    const double quartile = range->logarithmic ? range->low * pow(range->high / range->low, 0.25)
                                               : range->low + (range->high - range->low) / 4;
    double below = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
      const double value = rc_search_values(&self.search, trial)[i];
      assert_true(value >= range->low && value <= range->high);
      if (!strcmp(range->key, "reservoir.nodes")) assert_near(value, round(value), 0);
      below += value < quartile;
    }
    assert_near(below / TRIALS, 0.25, 0.04); /* four standard errors */
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(evolution_beats_random_draws_under_noise),
                                     cmocka_unit_test(evolution_converges_without_noise),
                                     cmocka_unit_test(evolution_follows_a_slanting_valley),
                                     cmocka_unit_test(the_final_unmasks_a_lucky_trial),
                                     cmocka_unit_test(only_finished_generations_prune),
                                     cmocka_unit_test(random_trials_fill_their_ranges_evenly)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
