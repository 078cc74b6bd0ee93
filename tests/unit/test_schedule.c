#include "base/random.h"
#include "check.h"
#include "replica/schedule.h"

enum { MOST = 400, WORKERS = 16 };

static int attempts_in_order(rc_quota quota, const bool *proficient) {
  int accepted = 0;
  for (int attempt = 1;; attempt++) {
    accepted += proficient[attempt - 1];
    if (accepted == quota.replicas || attempt == quota.most_attempts) return attempt;
    if (attempt == quota.give_up_after && !accepted) return attempt;
  }
}

/* Some verdicts are known from an earlier run, and workers finish in any order. */
static void outcome_is_that_of_attempt_order(void **state) {
  (void)state;
  for (int trial = 0; trial < 3000; trial++) {
    rc_random random = rc_random_stream(1, trial, RC_DRAW_SEARCH, 0);
    const int replicas = 1 + (int)rc_random_below(&random, 20);
    const rc_quota quota = {replicas, 1 + (int)rc_random_below(&random, 30),
                            replicas * (1 + (int)rc_random_below(&random, 20))};
    const double chance = pow(rc_random_uniform(&random), 2), known = trial % 2 ? 0.3 : 0;
    const int workers = 1 + (int)rc_random_below(&random, WORKERS);
    bool proficient[MOST] = {false};
    int running[WORKERS], count = 0;
    rc_schedule schedule = rc_schedule_begin(quota);
    for (int attempt = 0; attempt < quota.most_attempts; attempt++) {
      proficient[attempt] = rc_random_uniform(&random) < chance;
      if (rc_random_uniform(&random) < known)
        assert_ok(
            rc_schedule_mark(&schedule, attempt, proficient[attempt] ? RC_ACCEPTED : RC_REJECTED));
    }
    while (!rc_schedule_is_done(&schedule)) {
      for (int next; count < workers && (next = rc_schedule_next(&schedule, 0)) >= 0;
           running[count++] = next)
        assert_ok(rc_schedule_mark(&schedule, next, RC_RUNNING));
      if (count == 0) break;
      const int finisher = (int)rc_random_below(&random, count), attempt = running[finisher];
      running[finisher] = running[--count];
      if (attempt < schedule.horizon)
        assert_ok(
            rc_schedule_mark(&schedule, attempt, proficient[attempt] ? RC_ACCEPTED : RC_REJECTED));
    }
    assert_true(rc_schedule_is_done(&schedule));
    assert_int_equal(schedule.horizon, attempts_in_order(quota, proficient));
    rc_schedule_release(&schedule);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(outcome_is_that_of_attempt_order)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
