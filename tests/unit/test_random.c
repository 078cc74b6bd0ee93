#include "base/random.h"
#include "check.h"

/* The known answers that Random123 publishes for Philox4x32-10. */
static void stream_is_philox(void **state) {
  (void)state;
  rc_random streams[] = {rc_random_stream(0, 0, 0, 0),
                         {.key = {~0U, ~0U}, .counter = {~0U, ~0U, ~0U, ~0U}},
                         {.key = {0xa4093822, 0x299f31d0},
                          .counter = {0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}}};
  const uint32_t expected[][4] = {{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8},
                                  {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd},
                                  {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}};
  for (int s = 0; s < 3; s++)
    for (int i = 0; i < 4; i++) assert_int_equal(rc_random_bits(&streams[s]), expected[s][i]);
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
