#include <lapacke.h>

#include "check_algebra.h"
#include "matrices.h"
#include "reservoir/ridge.h"

typedef struct {
  rc_ridge_spec spec;
  double *states, *targets, *weights;
  double ridge_used;
  bool solved;
} problem;

static void release_problem(problem *p) {
  rc_free_at(&p->states), rc_free_at(&p->targets), rc_free_at(&p->weights);
}
#define PROBLEM RC_SCOPED(release_problem) problem

static double *gaussians(size_t count, uint64_t seed) {
  double *values = rc_allocate(count, sizeof *values);
  rc_random random = rc_random_stream(seed, 0, RC_DRAW_NOISE, 0);
  for (size_t i = 0; i < count; i++) values[i] = rc_random_gaussian(&random);
  return values;
}

static problem random_problem(rc_ridge_spec spec) {
  return (problem){.spec = spec,
                   .states = gaussians((size_t)spec.rows * spec.features, 1),
                   .targets = gaussians((size_t)spec.rows * spec.outputs, 2),
                   .weights = gaussians((size_t)spec.outputs * spec.features, 3)};
}

/* The targets are a few further nodes of the same reservoir. */
static problem collinear_problem(rc_ridge_spec spec) {
  return (problem){.spec = spec,
                   .states = smooth_states(spec.rows, spec.features, 1),
                   .targets = smooth_states(spec.rows, spec.outputs, 2),
                   .weights = gaussians((size_t)spec.outputs * spec.features, 3)};
}

static rc_status regress(problem *p, const rc_group *group, const rc_poll *poll) {
  RC_SCOPED(rc_ridge_release) rc_ridge *ridge = NULL;
  RC_TRY(rc_ridge_create(&p->spec, group, poll, &ridge));
  for (size_t row = 0; row < (size_t)p->spec.rows; row++)
    RC_TRY(rc_ridge_add(ridge, p->states + row * p->spec.features,
                        p->targets + row * p->spec.outputs));
  RC_TRY(rc_ridge_solve(ridge, p->weights, &p->solved));
  p->ridge_used = rc_ridge_used(ridge);
  assert_same_on_all_ranks(p->weights, sizeof(double) * p->spec.outputs * p->spec.features);
  return RC_OK;
}

/* By QR of the states stacked on sqrt(ridge) I, which never forms a Gram matrix. */
static double *least_squares(const problem *p, double ridge) {
  const size_t n = p->spec.features, rows = p->spec.rows, outputs = p->spec.outputs;
  RC_AUTO double *a = rc_allocate((rows + n) * n, sizeof *a);
  RC_AUTO double *b = rc_allocate((rows + n) * outputs, sizeof *b);
  memcpy(a, p->states, rows * n * sizeof *a);
  memcpy(b, p->targets, rows * outputs * sizeof *b);
  for (size_t i = 0; i < n; i++) a[(rows + i) * n + i] = sqrt(ridge);
  assert_int_equal(LAPACKE_dgels(LAPACK_ROW_MAJOR, 'N', rows + n, n, outputs, a, n, b, outputs), 0);
  double *weights = rc_allocate(outputs * n, sizeof *weights);
  for (size_t i = 0; i < outputs * n; i++) weights[i] = b[i % n * outputs + i / n];
  return weights;
}

static double prediction(const problem *p, const double *weights, size_t row, size_t output) {
  const size_t n = p->spec.features;
  double sum = 0;
  for (size_t i = 0; i < n; i++) sum += weights[output * n + i] * p->states[row * n + i];
  return sum;
}

static void assert_predictions_match_qr(const problem *p, double tolerance) {
  RC_AUTO double *expected = least_squares(p, p->ridge_used);
  for (int row = 0; row < p->spec.rows; row++)
    for (int output = 0; output < p->spec.outputs; output++)
      assert_near(prediction(p, p->weights, row, output), prediction(p, expected, row, output),
                  tolerance);
}

static void weights_match_qr_at_awkward_sizes(void **state) {
  const rc_ridge_spec specs[] = {
      {1, 1, 1, 0.5, false},     {2, 3, 1, 0.5, false},     {7, 2, 900, 2, false},
      {128, 3, 384, 0.1, false}, {129, 1, 385, 0.1, false}, {257, 140, 257, 1, false},
      {257, 140, 256, 1, false}, {530, 3, 800, 0.1, false}, {790, 3, 520, 0.1, false}};
  for (int i = 0; i < RC_COUNT(specs); i++) {
    PROBLEM p = random_problem(specs[i]);
    assert_ok(regress(&p, *state, NULL));
    assert_true(p.solved);
    RC_AUTO double *expected = least_squares(&p, specs[i].ridge);
    for (int k = 0; k < p.spec.outputs * p.spec.features; k++)
      assert_near(p.weights[k], expected[k], 1e-11);
  }
}

/* Many outputs are the cheapest way to a matrix that one or two members take in strips. */
static void large_products_are_divided_between_polls(void **state) {
  const rc_group *group = *state;
  if (group->size > 2) return;
  PROBLEM p = random_problem((rc_ridge_spec){140, 5800, 140, 1, false});
  int left = 0;
  assert_ok(regress(&p, group, &(rc_poll){count_down, &left}));
  assert_true(-left > 3);
  RC_AUTO double *expected = least_squares(&p, 1);
  for (int k = 0; k < 140 * 5800; k++) assert_near(p.weights[k], expected[k], 1e-11);
}

/* Saturated features give the largest integer sums. The generic kernel leaves them to BLAS. */
static void coarse_features_give_the_same_bits_from_every_kernel(void **state) {
  const rc_ridge_spec specs[] = {{3, 1, 5, 1e-3, true},
                                 {97, 2, 513, 1e-7, true},
                                 {333, 3, 801, 1e-7, true},
                                 {530, 3, 131, 1e-7, true}};
  for (int i = 0; i < 2 * RC_COUNT(specs); i++) {
    PROBLEM p = collinear_problem(specs[i / 2]);
    const size_t count = (size_t)p.spec.rows * p.spec.features,
                 bytes = sizeof(double) * p.spec.outputs * p.spec.features;
    const double extremes[] = {1, -1, 0x1p-12 - 1, 1 - 0x1p-12};
    for (size_t k = 0; i % 2 && k < count; k++)
      if (k % p.spec.features < 2)
        p.states[k] = extremes[(k % p.spec.features + k / p.spec.features / 128) % 4];
    RC_AUTO double *generic = rc_allocate(bytes, 1);
    FOR_EACH_KERNEL(kernel) {
      assert_ok(regress(&p, *state, NULL));
      if (kernel == 0) memcpy(generic, p.weights, bytes);
      assert_memory_equal(p.weights, generic, bytes);
    }
    assert_predictions_match_qr(&p, 5e-5);
  }
}

static void a_tiny_ridge_keeps_all_bits_of_the_features(void **state) {
  PROBLEM coarse = collinear_problem((rc_ridge_spec){60, 2, 900, 1e-11, true}),
          fine = collinear_problem((rc_ridge_spec){60, 2, 900, 1e-11, false});
  assert_ok(regress(&coarse, *state, NULL));
  assert_ok(regress(&fine, *state, NULL));
  assert_memory_equal(coarse.weights, fine.weights, sizeof(double[2][60]));
}

static void collinear_states_keep_a_small_ridge(void **state) {
  for (int rows = 300; rows <= 1200; rows *= 4) {
    PROBLEM p = collinear_problem((rc_ridge_spec){400, 3, rows, 1e-8, false});
    assert_ok(regress(&p, *state, NULL));
    assert_true(p.solved);
    assert_true(p.ridge_used == 1e-8);
    assert_predictions_match_qr(&p, 1e-7);
  }
}

static void a_second_run_gives_the_same_bits(void **state) {
  for (int rows = 500; rows <= 700; rows += 200) {
    PROBLEM first = collinear_problem((rc_ridge_spec){600, 3, rows, 1e-7, false});
    PROBLEM second = collinear_problem(first.spec);
    assert_ok(regress(&first, *state, NULL));
    assert_ok(regress(&second, *state, NULL));
    assert_memory_equal(first.weights, second.weights, sizeof(double) * 3 * 600);
  }
}

static void a_ridge_that_the_gram_matrix_would_lose_is_honoured(void **state) {
  for (int rows = 200; rows <= 900; rows += 700) {
    PROBLEM p = collinear_problem((rc_ridge_spec){330, 2, rows, 1e-20, true});
    assert_ok(regress(&p, *state, NULL));
    assert_true(p.solved);
    assert_true(p.ridge_used == 1e-20);
    assert_predictions_match_qr(&p, 1e-10);
  }
}

static void tiny_ridges_give_the_right_weights_at_awkward_sizes(void **state) {
  const int sizes[][3] = {{1, 1, 1},     {2, 3, 1},      {7, 2, 900},   {64, 3, 384},
                          {129, 1, 385}, {97, 140, 130}, {257, 70, 65}, {300, 2, 192}};
  for (int i = 0; i < RC_COUNT(sizes); i++) {
    PROBLEM p =
        random_problem((rc_ridge_spec){sizes[i][0], sizes[i][1], sizes[i][2], 1e-16, false});
    /* Small states let so small a ridge shape the weights. */
    for (int k = 0; k < p.spec.rows * p.spec.features; k++) p.states[k] *= 1e-8;
    assert_ok(regress(&p, *state, NULL));
    RC_AUTO double *expected = least_squares(&p, p.spec.ridge);
    for (int k = 0; k < p.spec.outputs * p.spec.features; k++)
      assert_near(1e-8 * p.weights[k], 1e-8 * expected[k], 1e-11);
  }
}

static void a_ridge_lost_among_large_features_is_raised(void **state) {
  for (int rows = 300; rows <= 500; rows += 200) {
    PROBLEM p = collinear_problem((rc_ridge_spec){400, 2, rows, 1e-8, false});
    for (int k = 0; k < rows * 400; k++) p.states[k] *= 1e6;
    assert_ok(regress(&p, *state, NULL));
    assert_true(p.solved);
    assert_true(p.ridge_used > 1e-1 && p.ridge_used < 1e3);
    assert_predictions_match_qr(&p, 1e-6);
  }
}

static void without_a_ridge_it_interpolates_or_declines(void **state) {
  for (int rows = 49; rows <= 51; rows++) {
    PROBLEM regular = random_problem((rc_ridge_spec){50, 1, rows, 0, false});
    assert_ok(regress(&regular, *state, NULL));
    assert_true(regular.solved);
    if (rows <= 50)
      assert_near(prediction(&regular, regular.weights, 7, 0), regular.targets[7], 1e-8);

    PROBLEM singular = random_problem(regular.spec);
    memset(singular.states + 50 * 20, 0, 50 * sizeof(double));
    for (int row = 0; row < rows; row++) singular.states[50 * row + 20] = 0;
    assert_ok(regress(&singular, *state, NULL));
    assert_false(singular.solved);
    for (int i = 0; i < 50; i++) assert_true(singular.weights[i] == 0);
  }
}

static void data_that_are_not_finite_are_declined(void **state) {
  for (int i = 0; i < 16; i++) {
    PROBLEM p =
        random_problem((rc_ridge_spec){150, 2, i & 1 ? 140 : 160, i & 8 ? 1e-20 : 1e-7, false});
    (i & 2 ? p.states : p.targets)[279] = i & 4 ? NAN : INFINITY;
    assert_ok(regress(&p, *state, NULL));
    assert_false(p.solved);
    for (int k = 0; k < 300; k++) assert_true(p.weights[k] == 0);
  }
}

static void every_poll_can_stop_the_work(void **state) {
  for (int i = 0; i < 4; i++) {
    PROBLEM p =
        random_problem((rc_ridge_spec){300, 1, i & 1 ? 270 : 400, i & 2 ? 1e-20 : 1, false});
    int left = 0;
    const rc_poll poll = {count_down, &left};
    assert_ok(regress(&p, *state, &poll));
    const int polls = -left;
    assert_true(polls >= 2);
    assert_same_on_all_ranks(&polls, sizeof polls);
    for (int stop = 1; stop <= polls; stop++) {
      left = stop;
      assert_int_equal(regress(&p, *state, &poll), RC_STOPPED);
    }
  }
}

static void misuse_is_named(void **state) {
  RC_SCOPED(rc_ridge_release) rc_ridge *ridge = NULL;
  assert_refused(rc_ridge_create(&(rc_ridge_spec){5, 1, 0, 1, false}, *state, NULL, &ridge),
                 "rows");
  assert_refused(rc_ridge_create(&(rc_ridge_spec){5, 1, 5, -1, false}, *state, NULL, &ridge),
                 "negative");
  assert_ok(rc_ridge_create(&(rc_ridge_spec){1, 1, 1, 1, false}, *state, NULL, &ridge));
  double value = 1;
  bool solved;
  assert_int_equal(rc_ridge_solve(ridge, &value, &solved), RC_FAILED);
  assert_ok(rc_ridge_add(ridge, &value, &value));
  assert_int_equal(rc_ridge_add(ridge, &value, &value), RC_FAILED);
}

static void memory_is_divided_among_the_members(void **state) {
  (void)state;
  assert_in_range(rc_ridge_bytes(&(rc_ridge_spec){2000, 3, 3900, 1, false}, 1), 32e6, 40e6);
  for (int i = 0; i < 4; i++) {
    const rc_ridge_spec spec = {20000, 3, i & 1 ? 3900 : 39000, i & 2 ? 1e-20 : 1, false};
    assert_near((double)rc_ridge_bytes(&spec, 4) / rc_ridge_bytes(&spec, 1), 0.27, 0.02);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(weights_match_qr_at_awkward_sizes),
      cmocka_unit_test(large_products_are_divided_between_polls),
      cmocka_unit_test(collinear_states_keep_a_small_ridge),
      cmocka_unit_test(coarse_features_give_the_same_bits_from_every_kernel),
      cmocka_unit_test(a_tiny_ridge_keeps_all_bits_of_the_features),
      cmocka_unit_test(a_second_run_gives_the_same_bits),
      cmocka_unit_test(a_ridge_that_the_gram_matrix_would_lose_is_honoured),
      cmocka_unit_test(tiny_ridges_give_the_right_weights_at_awkward_sizes),
      cmocka_unit_test(a_ridge_lost_among_large_features_is_raised),
      cmocka_unit_test(without_a_ridge_it_interpolates_or_declines),
      cmocka_unit_test(data_that_are_not_finite_are_declined),
      cmocka_unit_test(every_poll_can_stop_the_work),
      cmocka_unit_test(misuse_is_named),
      cmocka_unit_test(memory_is_divided_among_the_members)};
  return cmocka_run_group_tests(tests, join_group, leave_group);
}
