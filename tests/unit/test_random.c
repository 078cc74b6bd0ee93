#include "check.h"
#include "rc/random.h"

/* The first known answer that Random123 publishes for Philox4x32-10: zero key, zero counter. */
static void stream_is_philox(void **state) {
  (void)state;
  rc_random random = rc_random_stream(0, 0, 0, 0);
  const uint32_t expected[] = {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8};
  for (int i = 0; i < 4; i++) assert_int_equal(rc_random_bits(&random), expected[i]);
}

static void every_part_of_the_key_changes_the_stream(void **state) {
  (void)state;
  rc_random streams[] = {rc_random_stream(1, 2, 3, 4), rc_random_stream(1 + (1ULL << 32), 2, 3, 4),
                         rc_random_stream(1, 3, 3, 4), rc_random_stream(1, 2, 4, 4),
                         rc_random_stream(1, 2, 3, 5)};
  const uint32_t first = rc_random_bits(&streams[0]);
  for (int i = 1; i < 5; i++) assert_int_not_equal(rc_random_bits(&streams[i]), first);
}

static void draws_have_the_right_moments(void **state) {
  (void)state;
  enum { DRAWS = 200000 };
  rc_random random = rc_random_stream(5, 0, RC_DRAW_NOISE, 0);
  double uniform = 0, square = 0, fourth = 0, below = 0;
  for (int i = 0; i < DRAWS; i++) {
    const double gaussian = rc_random_gaussian(&random);
    square += gaussian * gaussian;
    fourth += pow(gaussian, 4);
    uniform += rc_random_between(&random, -1, 3);
    below += rc_random_below(&random, 7);
  }
  assert_near(uniform / DRAWS, 1, 0.01);
  assert_near(square / DRAWS, 1, 0.015);
  assert_near(fourth / DRAWS, 3, 0.1);
  assert_near(below / DRAWS, 3, 0.02);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(stream_is_philox),
                                     cmocka_unit_test(every_part_of_the_key_changes_the_stream),
                                     cmocka_unit_test(draws_have_the_right_moments)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
