#include <cblas.h>
#include <lapacke.h>

#include "matrices.h"
#include "reservoir/ridge.h"
#include "reservoir/ridge_descent.h"
#include "reservoir/ridge_sketch.h"

/* Rows of features, each followed by its targets: smooth functions of a few waves, or with `noise`
 * of as many directions as there are features. The last target is zero. */
static double *rows_of(const rc_ridge_spec *spec, double noise) {
  enum { WAVES = 2 };
  const int length = spec->features + spec->outputs;
  double *rows = random_vector((size_t)spec->rows * length, 1);
  RC_AUTO double *mixtures = random_vector((size_t)(WAVES + 1) * length, 2);
  for (int t = 0; t < spec->rows; t++) {
    const double waves[WAVES + 1] = {cos(0.37 * t), cos(sqrt(0.2) * t), 1};
    double *row = rows + (size_t)t * length;
    for (int i = 0; i < length; i++) {
      const double drive = cblas_ddot(WAVES + 1, waves, 1, mixtures + i, length);
      row[i] = ldexp(rint(ldexp(0.9 * tanh(2 * drive) + noise * row[i], 23)), -23);
    }
    if (spec->outputs > 1) row[length - 1] = 0;
  }
  return rows;
}

static double *regress(const rc_ridge_spec *spec, const double *rows, bool *solved) {
  RC_SCOPED(rc_ridge_release) rc_ridge *ridge = NULL;
  assert_ok(rc_ridge_create(spec, rc_group_alone(), NULL, &ridge));
  for (int t = 0; t < spec->rows; t++, rows += spec->features + spec->outputs)
    assert_ok(rc_ridge_add(ridge, rows, rows + spec->features));
  double *weights = random_vector((size_t)spec->outputs * spec->features, 0);
  assert_ok(rc_ridge_solve(ridge, weights, solved));
  return weights;
}

static rc_status descend(const rc_ridge_spec *spec, const double *rows, const rc_poll *poll,
                         bool *solved) {
  RC_AUTO char *room = rc_allocate(rc_descent_row_bytes(spec), 1);
  RC_SCOPED(rc_descent_release) rc_descent *descent = NULL;
  RC_TRY(rc_descent_create(spec, poll, room, &descent));
  for (int t = 0; t < spec->rows; t++, rows += spec->features + spec->outputs)
    rc_descent_add(descent, t, rows, rows + spec->features);
  RC_AUTO double *weights = random_vector((size_t)spec->outputs * spec->features, 0);
  return rc_descent_solve(descent, weights, solved);
}

static double objective(const rc_ridge_spec *spec, const double *rows, int output,
                        const double *weights) {
  const int n = spec->features;
  double sum = spec->ridge * cblas_ddot(n, weights, 1, weights, 1);
  for (int t = 0; t < spec->rows; t++, rows += n + spec->outputs)
    sum += pow(cblas_ddot(n, rows, 1, weights, 1) - rows[n + output], 2);
  return sum;
}

/* By QR of the rows stacked on sqrt(ridge) I: what is left of each target is its least objective.
 */
static double *least_objectives(const rc_ridge_spec *spec, const double *rows) {
  const int n = spec->features, length = n + spec->outputs, height = spec->rows + n;
  RC_AUTO double *stack = rc_allocate((size_t)height * length, sizeof *stack),
                 *reflectors = random_vector(length, 0);
  memcpy(stack, rows, sizeof *rows * spec->rows * length);
  for (size_t i = 0; i < (size_t)n; i++) stack[(spec->rows + i) * length + i] = sqrt(spec->ridge);
  assert_int_equal(LAPACKE_dgelqf(LAPACK_COL_MAJOR, length, height, stack, length, reflectors), 0);
  double *least = random_vector(spec->outputs, 0);
  for (int k = 0; k < spec->outputs; k++)
    least[k] = pow(cblas_dnrm2(k + 1, stack + (size_t)n * length + n + k, length), 2);
  return least;
}

static const rc_ridge_spec SPECS[] = {
    {1003, 2, 1501, 1e-7, true}, {1500, 1, 1101, 1e-3, true}, {1301, 5, 1400, 1e-9, true}};

static void few_directions_are_solved_to_the_least_objective_in_the_same_bits(void **state) {
  (void)state;
  for (const rc_ridge_spec *spec = SPECS; spec < SPECS + RC_COUNT(SPECS); spec++) {
    RC_AUTO double *rows = rows_of(spec, 0), *least = least_objectives(spec, rows);
    bool solved;
    assert_false(rc_ridge_takes_plain_gram(spec, 1));
    assert_ok(descend(spec, rows, NULL, &solved));
    assert_true(solved);
    RC_AUTO double *best = regress(spec, rows, &solved);
    for (int k = 0; k < spec->outputs; k++)
      assert_near(objective(spec, rows, k, best + k * spec->features), least[k], 3e-6 * least[k]);
    FOR_EACH_KERNEL(kernel) {
      RC_AUTO double *weights = regress(spec, rows, &solved);
      assert_memory_equal(weights, best, sizeof *best * spec->outputs * spec->features);
    }
  }
}

static void many_directions_are_left_to_the_gram_matrix(void **state) {
  (void)state;
  for (const rc_ridge_spec *spec = SPECS; spec < SPECS + 2; spec++) {
    RC_AUTO double *rows = rows_of(spec, 0.05), *least = least_objectives(spec, rows);
    bool solved;
    assert_ok(descend(spec, rows, NULL, &solved));
    assert_false(solved);
    RC_AUTO double *weights = regress(spec, rows, &solved);
    assert_true(solved);
    assert_near(objective(spec, rows, 0, weights), least[0], 1e-9 * least[0]);
  }
}

/* The small sketch sees few of these rows, and may take the problem for an easy one. */
static void rare_rows_of_their_own_directions_are_fitted(void **state) {
  (void)state;
  const rc_ridge_spec *spec = SPECS;
  const size_t length = spec->features + spec->outputs;
  RC_AUTO double *rows = rows_of(spec, 0), *noisy = rows_of(spec, 0.05);
  for (int every = 200; every > 3; every /= 4) {
    for (int t = 0; t < spec->rows; t += every)
      memcpy(rows + t * length, noisy + t * length, length * sizeof *rows);
    bool solved;
    RC_AUTO double *least = least_objectives(spec, rows), *weights = regress(spec, rows, &solved);
    assert_near(objective(spec, rows, 0, weights), least[0], 3e-6 * least[0]);
  }
}

/* The objective then hardly depends on the weights, which tend to X' y / ridge. */
static void a_huge_ridge_still_gets_its_weights(void **state) {
  (void)state;
  rc_ridge_spec spec = SPECS[0];
  const int n = spec.features, length = n + spec.outputs;
  RC_AUTO double *rows = rows_of(&spec, 0);
  for (int exponent = 12; exponent < 30; exponent += 8) {
    spec.ridge = pow(10, exponent);
    bool solved;
    RC_AUTO double *weights = regress(&spec, rows, &solved);
    const double size = cblas_dnrm2(n, weights, 1);
    cblas_dgemv(CblasColMajor, CblasNoTrans, n, spec.rows, -1 / spec.ridge, rows, length, rows + n,
                length, 1, weights, 1);
    assert_true(solved && cblas_dnrm2(n, weights, 1) < 2e-3 * size);
  }
}

static void targets_that_are_not_finite_are_declined(void **state) {
  (void)state;
  RC_AUTO double *rows = rows_of(SPECS, 0);
  for (int i = 0; i < 2; i++) {
    rows[SPECS->features] = i ? NAN : INFINITY;
    bool solved;
    RC_AUTO double *weights = regress(SPECS, rows, &solved);
    assert_false(solved);
    assert_true(cblas_dasum(SPECS->features, weights, 1) == 0);
  }
}

static void a_ridge_that_rounding_swamps_is_left_to_another_way(void **state) {
  (void)state;
  rc_ridge_spec spec = SPECS[0];
  RC_AUTO double *rows = rows_of(&spec, 0);
  bool solved;
  spec.ridge = 1e-14;
  assert_ok(descend(&spec, rows, NULL, &solved));
  assert_false(solved);
}

static rc_status stop_at_zero(void *left) {
  return --*(int *)left ? RC_OK : RC_STOPPED;
}

static void a_poll_can_stop_the_sketch_or_the_descent(void **state) {
  (void)state;
  RC_AUTO double *rows = rows_of(SPECS, 0);
  for (int stop = 1; stop < 10; stop += 4) {
    int left = stop;
    bool solved;
    assert_int_equal(descend(SPECS, rows, &(rc_poll){stop_at_zero, &left}, &solved), RC_STOPPED);
  }
}

/* The rows are unit vectors in turn, so B' B is a multiple of the identity. */
static void a_tall_sketch_is_factorised_between_polls(void **state) {
  (void)state;
  enum { HEIGHT = 3088, LENGTH = 8 };
  RC_AUTO char *room = rc_allocate(rc_ridge_rows_bytes(HEIGHT, LENGTH), 1);
  const rc_ridge_rows rows = rc_ridge_rows_in(room, HEIGHT, LENGTH);
  for (int row = 0; row < HEIGHT; row++) rc_ridge_row(&rows, row)[row % LENGTH] = 1;
  RC_SCOPED(rc_sketch_release) rc_sketch sketch = {0};
  int left = 1000;
  assert_ok(rc_sketch_create(&rows, 2, HEIGHT, &(rc_poll){stop_at_zero, &left}, &sketch));
  assert_true(sketch.definite && left < 975);
  _Alignas(64) double from[RC_ROW_VECTORS * LENGTH], to[RC_COUNT(from)];
  for (int i = 0; i < RC_COUNT(from); i++) from[i] = i;
  rc_sketch_precondition(&sketch, from, to);
  for (int i = 0; i < RC_COUNT(from); i++)
    assert_near(to[i], i / ((double)HEIGHT / LENGTH + 2), 1e-11);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(few_directions_are_solved_to_the_least_objective_in_the_same_bits),
      cmocka_unit_test(many_directions_are_left_to_the_gram_matrix),
      cmocka_unit_test(rare_rows_of_their_own_directions_are_fitted),
      cmocka_unit_test(a_huge_ridge_still_gets_its_weights),
      cmocka_unit_test(targets_that_are_not_finite_are_declined),
      cmocka_unit_test(a_ridge_that_rounding_swamps_is_left_to_another_way),
      cmocka_unit_test(a_poll_can_stop_the_sketch_or_the_descent),
      cmocka_unit_test(a_tall_sketch_is_factorised_between_polls)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
