#include "matrices.h"
#include "matrix/layout.h"

static const double UNIT = 8388607;
static const rc_layout *const LAYOUTS[] = {&rc_layout_tiles, &rc_layout_patches, &rc_layout_masked,
                                           &rc_layout_strands, &rc_layout_sparse};

static int64_t plain_product(const rc_matrix_spec *spec, const double *weights, const double *x,
                             double *y) {
  const bool exact = spec->weights == RC_WEIGHTS_INT8;
  int64_t links = 0;
  for (int i = 0; i < spec->nodes; i++) {
    double sum = 0;
    for (int j = 0; j < spec->nodes; j++, weights++) {
      if (*weights == 0) continue;
      sum += *weights * (exact ? rint(x[j] * UNIT) : x[j]);
      links++;
    }
    y[i] = exact ? sum * (1 / UNIT) : sum;
  }
  return links;
}

static void check_product(const rc_matrix_spec *spec) {
  const int n = spec->nodes;
  RC_AUTO double *weights = dense_weights(spec), *x = random_vector(n, 0);
  RC_AUTO double *expected = random_vector(n, 1), *y = random_vector(n, 2),
                 *first = random_vector(n, 3);
  x[0] = 1, x[n / 2] = -1;
  const int64_t links = plain_product(spec, weights, x, expected);
  int masked_products = 0;
  for (int l = 0; l < RC_COUNT(LAYOUTS); l++) FOR_EACH_KERNEL(kernel) {
      if (!LAYOUTS[l]->suits(spec)) continue;
      /* The masked layout and its strands share an order of their own. */
      const bool is_plain = spec->weights == RC_WEIGHTS_INT8 || LAYOUTS[l] == &rc_layout_sparse;
      RC_SCOPED(rc_matrix_release) rc_matrix *matrix = NULL;
      assert_ok(rc_matrix_create_in(LAYOUTS[l], spec, rc_group_alone(), &matrix));
      assert_int_equal(rc_matrix_links(matrix), links);
      for (int repeat = 0; repeat < 3; repeat++) {
        rc_matrix_multiply(matrix, x, y);
        for (int i = 0; i < n; i++) assert_near(y[i], expected[i], 1e-12);
        if (!is_plain && masked_products++ == 0) memcpy(first, y, n * sizeof *y);
        assert_memory_equal(y, is_plain ? expected : first, n * sizeof *y);
      }
    }
}

static void every_kernel_and_layout_gives_the_plain_product(void **state) {
  (void)state;
  const int sizes[] = {1, 2, 15, 16, 17, 63, 65, 129, 333};
  const double densities[] = {0, 0.002, 0.02, 0.4, 1, 0.01};
  for (int kind = 0; kind < MATRIX_KINDS; kind++)
    for (int d = 0; d < RC_COUNT(densities); d++) {
      for (int s = 0; s < RC_COUNT(sizes); s++) {
        const rc_matrix_spec spec = spec_of(kind, sizes[s], densities[d], s);
        check_product(&spec);
      }
      const rc_matrix_spec large = spec_of(kind, 1061, densities[d], 0);
      if (d % 2) check_product(&large);
    }
}

/* Stored networks keep their bits only while these stay where release 1.0.0 had them. */
static void float64_sums_change_their_order_at_fixed_densities(void **state) {
  (void)state;
  const struct {
    int kind, nodes;
    double density;
  } edges[] = {
      {2, 500, 0.27}, {3, 500, 0.18}, {2, 3000, 0.1778}, {2, 9000, 0.108}, {3, 9000, 0.072}};
  for (int i = 0; i < RC_COUNT(edges); i++) FOR_EACH_KERNEL(kernel) {
      rc_matrix_spec spec = spec_of(edges[i].kind, edges[i].nodes, edges[i].density - 1e-4, 0);
      assert_ptr_equal(rc_layout_fastest(&spec), &rc_layout_sparse);
      spec.density += 2e-4;
      assert_ptr_not_equal(rc_layout_fastest(&spec), &rc_layout_sparse);
    }
}

/* The first stripe of the largest matrix, with every weight and every state at its extreme. */
static void sums_are_exact_in_the_longest_rows(void **state) {
  (void)state;
  enum { N = RC_MAX_NODES };
  RC_AUTO double *x = random_vector(N, 0), *y = random_vector(N + RC_TILE, 1),
                 *diagonal = random_vector(N, 2), *zeros = rc_allocate(N, sizeof *zeros);
  RC_AUTO int8_t *weights = rc_allocate(RC_TILE, N);
  memset(weights, -127, RC_TILE * N);
  for (int i = 0; i < N; i++) x[i] = UNIT;
  for (int l = 0; l < RC_COUNT(LAYOUTS); l++) FOR_EACH_KERNEL(kernel) {
      rc_part part = {spec_of(0, N, 1, 0), rc_kernels_chosen(), {0, 1}, false, RC_TILE * N};
      part.spec.given = weights;
      if (!LAYOUTS[l]->suits(&part.spec)) continue;
      void *store = NULL;
      assert_ok(LAYOUTS[l]->pack(&part, &(rc_part_summary){0, diagonal}, &store));
      y[0] = 0;
      LAYOUTS[l]->multiply(store, zeros, y);
      y[0] = -y[0]; /* the layout's own constant */
      LAYOUTS[l]->multiply(store, x, y);
      LAYOUTS[l]->release(store);
      assert_near(y[0], -127.0 * N * UNIT, 0);
    }
}

/* Enough stripes that a plane of 12 bits would overflow the sums of the mirror images. */
static void sums_are_exact_in_long_columns(void **state) {
  (void)state;
  enum { N = 8400 };
  rc_matrix_spec spec = spec_of(1, N, 1, 0);
  RC_AUTO double *x = random_vector(N, 0), *y = random_vector(N, 1);
  RC_AUTO int8_t *weights = rc_allocate(N, N);
  spec.given = memset(weights, 127, (size_t)N * N);
  for (int i = 0; i < N; i++) x[i] = 1;
  FOR_EACH_KERNEL(kernel) {
    RC_SCOPED(rc_matrix_release) rc_matrix *matrix = NULL;
    assert_ok(rc_matrix_create_in(&rc_layout_tiles, &spec, rc_group_alone(), &matrix));
    rc_matrix_multiply(matrix, x, y);
    for (int i = 0; i < N; i++) assert_near(y[i], 127.0 * N * UNIT * (1 / UNIT), 0);
  }
}

/* One full row among empty ones needs far more patches than a random matrix of its density. */
static void given_weights_may_have_any_pattern(void **state) {
  (void)state;
  enum { N = 200 };
  static int8_t weights[N][N];
  for (int i = 0; i < N; i += 30) memset(weights[i], i / 30 + 1, N);
  double x[N], y[N];
  for (int i = 0; i < N; i++) x[i] = -1;
  rc_matrix_spec spec = spec_of(0, N, 0, 0);
  spec.given = weights;
  FOR_EACH_KERNEL(kernel) {
    RC_SCOPED(rc_matrix_release) rc_matrix *matrix = NULL;
    assert_ok(rc_matrix_create(&spec, rc_group_alone(), &matrix));
    assert_int_equal(rc_matrix_links(matrix), 7 * N);
    rc_matrix_multiply(matrix, x, y);
    for (int i = 0; i < N; i++) assert_near(y[i], -N * weights[i][0], 1e-9);
  }
  rc_matrix *matrix = NULL;
  spec.symmetric = true;
  assert_refused(rc_matrix_create(&spec, rc_group_alone(), &matrix), "symmetric");
}

static void states_out_of_range_count_as_one(void **state) {
  (void)state;
  const rc_matrix_spec spec = spec_of(1, 5, 1, 0);
  const double wild[] = {NAN, INFINITY, -INFINITY, 1e300, -1.5}, tame[] = {1, 1, -1, 1, -1};
  double y[5], expected[5];
  FOR_EACH_KERNEL(kernel) {
    RC_SCOPED(rc_matrix_release) rc_matrix *matrix = NULL;
    assert_ok(rc_matrix_create(&spec, rc_group_alone(), &matrix));
    rc_matrix_multiply(matrix, tame, expected);
    rc_matrix_multiply(matrix, wild, y);
    assert_memory_equal(y, expected, sizeof y);
  }
}

static void impossible_matrices_are_refused(void **state) {
  (void)state;
  const rc_matrix_spec specs[] = {spec_of(0, 0, 1, 0), spec_of(0, RC_MAX_NODES + 1, 1, 0),
                                  spec_of(0, 9, NAN, 0), spec_of(0, 9, 1.5, 0)};
  rc_matrix *matrix = NULL;
  for (int i = 0; i < RC_COUNT(specs); i++)
    assert_refused(rc_matrix_create(&specs[i], rc_group_alone(), &matrix),
                   i < 2 ? "nodes" : "density");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_kernel_and_layout_gives_the_plain_product),
      cmocka_unit_test(float64_sums_change_their_order_at_fixed_densities),
      cmocka_unit_test(sums_are_exact_in_the_longest_rows),
      cmocka_unit_test(sums_are_exact_in_long_columns),
      cmocka_unit_test(given_weights_may_have_any_pattern),
      cmocka_unit_test(states_out_of_range_count_as_one),
      cmocka_unit_test(impossible_matrices_are_refused)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
