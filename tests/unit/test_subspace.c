#include <cblas.h>

#include "matrices.h"
#include "matrix/layout.h"
#include "subspace/product.h"

typedef enum { SMOOTH, NOISE, CONSTANT, SPIKED, SWITCHING, MARGINAL, CURVED, SIGNALS } signal_kind;
enum { LEARNING = 550 /* steps, after which there is an atlas */ };

/* Rows of values in (-1, 1). The smooth ones mix a few waves, as a reservoir's nodes do. The curved
 * ones go round a loop that has more strong directions than one basis has vectors. */
static double *states_of(signal_kind kind, int steps, int nodes) {
  enum { WAVES = 20 };
  double *states = random_vector((size_t)steps * nodes, kind);
  RC_AUTO double *mixtures = random_vector((size_t)2 * WAVES * nodes, 9);
  for (int t = 0; kind == CURVED && t < steps; t++)
    for (int i = 0; i < nodes; i++)
      states[(size_t)t * nodes + i] =
          0.8 * cos(t * M_SQRT2 + 3 * mixtures[i]) +
          0.1 * cos(i % RC_RANK * t * M_SQRT2 + 3 * mixtures[nodes + i]);
  if (kind == NOISE || kind == CURVED) return states;
  for (int t = 0; t < steps; t++) {
    double waves[WAVES], *row = states + (size_t)t * nodes;
    for (int k = 0; k < WAVES; k++)
      waves[k] = 0.3 * pow(0.7, k) * cos(kind == CONSTANT ? 0 : t * sqrt(k + 0.1));
    const double noise = kind == CONSTANT ? 0 : kind == MARGINAL ? 0.016 * (t > steps / 3) : 1e-4;
    const int mixture = kind == SWITCHING && t > steps / 5;
    cblas_dgemv(CblasColMajor, CblasNoTrans, nodes, WAVES, 0.9, mixtures + mixture * WAVES * nodes,
                nodes, waves, 1, noise, row, 1);
    /* From one stray to more than can be set apart. */
    for (int i = 0; kind == SPIKED && t >= LEARNING && t % 4 == 0 && i <= t / 4 % 16; i++) {
      double *node = row + (t * 37 + i * 101) % nodes;
      *node = t % 12 ? *node + 0.012 : 0.99;
    }
  }
  return states;
}

enum { SMALL = 300, SMALL_PADDED = 304 };

typedef struct {
  double *weights;
  int narrow_calls;
} plain_matrix;

static void multiply_plainly(void *context, const double *x, bool narrow, double *y) {
  plain_matrix *matrix = context;
  matrix->narrow_calls += narrow;
  if (narrow) assert_true(fabs(x[cblas_idamax(SMALL_PADDED, x, 1)]) <= RC_NARROW_LIMIT);
  memset(y, 0, SMALL_PADDED * sizeof *y);
  cblas_dgemv(CblasRowMajor, CblasNoTrans, SMALL, SMALL, 1, matrix->weights, SMALL, x, 1, 0, y, 1);
}

static void add_column_plainly(void *context, int column, double factor, double *y) {
  cblas_daxpy(SMALL, factor, ((plain_matrix *)context)->weights + column, SMALL, y, 1);
}

static void the_product_is_exact_and_narrow_where_the_states_allow(void **state) {
  (void)state;
  enum { STEPS = 4000 };
  const double least_narrow[SIGNALS] = {
      [SMOOTH] = 0.99, [CONSTANT] = 1, [SPIKED] = 0.74, [SWITCHING] = 0.5, [CURVED] = 0.99};
  const rc_matrix_spec spec = spec_of(0, SMALL, 1, 0);
  RC_AUTO double *weights = dense_weights(&spec), *expected = random_vector(STEPS * SMALL, 0);
  for (signal_kind kind = 0; kind < SIGNALS; kind++) {
    RC_AUTO double *states = states_of(kind, STEPS, SMALL);
    for (int i = 0; i < STEPS * SMALL; i++) states[i] = rint(states[i] * RC_STATE_UNIT) + 0.0;
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, STEPS, SMALL, SMALL, 1, states, SMALL,
                weights, SMALL, 0, expected, SMALL);
    FOR_EACH_KERNEL(kernel) {
      plain_matrix matrix = {weights, 0};
      RC_SCOPED(rc_subspace_product_release)
      rc_subspace_product product = {.kernels = rc_kernels_chosen(),
                                     .nodes = SMALL,
                                     .multiply = multiply_plainly,
                                     .add_column = add_column_plainly,
                                     .context = &matrix};
      rc_subspace_product_expect(&product, STEPS);
      double x[SMALL_PADDED] = {0}, y[SMALL_PADDED];
      int hits = 0;
      for (int t = 0; t < STEPS; t++) {
        const int before = matrix.narrow_calls;
        memcpy(x, states + t * SMALL, sizeof(double[SMALL]));
        rc_subspace_product_step(&product, x, y);
        hits += t >= LEARNING && matrix.narrow_calls > before;
        for (int i = 0; i < SMALL; i++) assert_near(y[i], expected[t * SMALL + i], 0);
      }
      /* A sixth of the states have 1 to 16 small spikes. A large one on a probe spoils c. */
      const double rescued = kind == SPIKED ? product.kernels->most_strays / 16.0 / 6 : 0;
      assert_in_range(hits, (least_narrow[kind] + rescued) * (STEPS - LEARNING), STEPS);
      if (kind == NOISE) assert_int_equal(matrix.narrow_calls, 0);
    }
  }
}

static void a_matrix_gives_its_states_the_same_bits(void **state) {
  (void)state;
  enum { N = 1571, STEPS = LEARNING + 50 };
  RC_AUTO double *states = states_of(SPIKED, STEPS, N);
  RC_AUTO double *y = random_vector(rc_matrix_room(N), 0);
  double expected[N];
  for (int kind = 0; kind < 2; kind++) FOR_EACH_KERNEL(kernel) {
      const rc_matrix_spec spec = spec_of(kind, N, 0.7, 0);
      RC_SCOPED(rc_matrix_release) rc_matrix *matrix = NULL;
      assert_ok(rc_matrix_create(&spec, rc_group_alone(), &matrix));
      rc_matrix_expect_states(matrix, 10000);
      for (int t = 0; t < STEPS; t++) {
        const double unit = rc_matrix_sum_state(matrix, states + t * N, y);
        if (t < LEARNING) continue;
        cblas_dscal(N, unit, y, 1);
        rc_matrix_multiply(matrix, states + t * N, expected);
        assert_memory_equal(y, expected, sizeof expected);
      }
    }
}

static void narrow_sums_are_exact_at_their_extremes(void **state) {
  (void)state;
  enum { N = 4160 };
  RC_AUTO int8_t *weights = rc_allocate(N, N);
  memset(weights, -128, (size_t)N * N);
  static double x[N], y[2][N + RC_SPARE_ROWS], diagonal[N];
  for (int mirrored = 0; mirrored < 2; mirrored++) FOR_EACH_KERNEL(kernel) {
      rc_part part = {.spec = spec_of(mirrored, N, 1, 0),
                      .kernels = rc_kernels_chosen(),
                      .stripes = {0, N / RC_TILE},
                      .mirrored = mirrored};
      part.spec.given = weights;
      void *store = NULL;
      assert_ok(rc_layout_tiles.pack(&part, &(rc_part_summary){.diagonal = diagonal}, &store));
      memset(y, 0, sizeof y);
      for (int side = 0; side < 2; side++) {
        for (int i = 0; i < N; i++) x[i] = side ? RC_NARROW_LIMIT : -RC_NARROW_LIMIT;
        rc_layout_tiles.multiply_narrow(store, x, y[side]);
      }
      rc_layout_tiles.release(store);
      for (int i = 0; i < N; i++)
        assert_near(y[1][i] - y[0][i], -128.0 * (N - mirrored) * 2 * RC_NARROW_LIMIT, 0);
    }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_product_is_exact_and_narrow_where_the_states_allow),
      cmocka_unit_test(a_matrix_gives_its_states_the_same_bits),
      cmocka_unit_test(narrow_sums_are_exact_at_their_extremes)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
