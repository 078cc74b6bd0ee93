#include "base/linear_algebra.h"
#include "check_algebra.h"
#include "reservoir/ridge.h"

static const int COUNTS[] = {0, 1, 2, 3, 7, 2000, 20001, 150001};

/* Of very different sizes, so that another order of additions gives other bits. */
static double term(int member, int i) {
  return sin(i + 0.3 * member) * pow(1e3, (i + member) % 5);
}

static void sums_are_taken_in_member_order(void **state) {
  const rc_group *group = *state;
  for (int k = 0; k < RC_COUNT(COUNTS); k++) {
    RC_AUTO double *values = rc_allocate(COUNTS[k], sizeof *values);
    for (int i = 0; i < COUNTS[k]; i++) values[i] = term(group->member, i);
    group->sum(group, values, COUNTS[k]);
    for (int i = 0; i < COUNTS[k]; i++) {
      double expected = 0;
      for (int member = 0; member < group->size; member++) expected += term(member, i);
      assert_near(values[i], expected, 0);
    }
  }
}

static void exchange_completes_every_share(void **state) {
  const rc_group *group = *state;
  for (int k = 0; k < RC_COUNT(COUNTS); k++)
    for (int bytes = 1; bytes < 30; bytes += 7) {
      RC_AUTO uint8_t *items = rc_allocate(COUNTS[k], bytes);
      const rc_span own = rc_group_share(group, group->member, COUNTS[k]);
      for (int i = own.first * bytes; i < (own.first + own.count) * bytes; i++) items[i] = i % 251;
      group->exchange(group, items, COUNTS[k], bytes);
      int wrong = 0;
      for (int i = 0; i < COUNTS[k] * bytes; i++) wrong += items[i] != i % 251;
      assert_int_equal(wrong, 0);
    }
}

static void every_column_has_one_place(void **state) {
  (void)state;
  for (int size = 1; size <= 5; size++) {
    int held[5] = {0};
    for (int column = 0; column < 1500; column++) {
      const int owner = rc_column_owner(column, size);
      for (int member = 0; member < size; member++)
        assert_int_equal(rc_columns_held(column, size, member), held[member]);
      assert_int_equal(rc_column_at(held[owner]++, size, owner), column);
    }
  }
}

/* With all features and targets 1, every weight is rows / (rows features + ridge). */
static void regress_ones(const rc_group *group, int rows) {
  enum { FEATURES = 300 };
  double ones[FEATURES], weights[FEATURES];
  for (int i = 0; i < FEATURES; i++) ones[i] = 1;
  RC_SCOPED(rc_ridge_release) rc_ridge *ridge = NULL;
  assert_ok(rc_ridge_create(&(rc_ridge_spec){FEATURES, 1, rows, 50, false}, group, NULL, &ridge));
  for (int row = 0; row < rows; row++) assert_ok(rc_ridge_add(ridge, ones, ones));
  bool solved;
  assert_ok(rc_ridge_solve(ridge, weights, &solved));
  for (int i = 0; i < FEATURES; i++)
    assert_near(weights[i], rows / (rows * FEATURES + 50.0), 1e-12);
}

/* Pairs of ranks do different amounts of work. On an odd count, the last rank is alone. */
static void group_work_independently(void **state) {
  const rc_group *everyone = *state;
  const int pair = everyone->member / 2;
  MPI_Comm members;
  MPI_Comm_split(MPI_COMM_WORLD, pair, 0, &members);
  for (int round = 0; round <= pair + 1; round++) {
    RC_SCOPED(rc_mpi_group_release) rc_group *group = NULL;
    assert_ok(rc_mpi_group_create(members, &group));
    assert_int_equal(group->size, RC_MIN(2, everyone->size - 2 * pair));
    assert_int_equal(group->member, everyone->member % 2);
    assert_int_equal(group->algebra == NULL, group->size == 1);
    regress_ones(group, 200 + 150 * round + pair);
  }
  MPI_Comm_free(&members);
  regress_ones(everyone, 400);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(sums_are_taken_in_member_order),
                                     cmocka_unit_test(exchange_completes_every_share),
                                     cmocka_unit_test(every_column_has_one_place),
                                     cmocka_unit_test(group_work_independently)};
  return cmocka_run_group_tests(tests, join_group, leave_group);
}
