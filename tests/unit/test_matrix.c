#include "matrices.h"

static const double UNIT = 8388607;

static void check_product(const rc_matrix_spec *spec) {
  const int n = spec->nodes;
  const bool exact = spec->weights == RC_WEIGHTS_INT8;
  RC_AUTO double *weights = dense_weights(spec), *x = random_vector(n, 0);
  RC_AUTO double *expected = random_vector(n, 1), *y = random_vector(n, 2),
                 *first = random_vector(n, 3);
  x[0] = 1, x[n / 2] = -1;
  int64_t links = 0;
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int j = 0; j < n; j++) {
      sum += weights[i * n + j] * (exact ? rint(x[j] * UNIT) : x[j]);
      links += weights[i * n + j] != 0;
    }
    expected[i] = exact ? sum * (1 / UNIT) : sum;
  }
  FOR_EACH_KERNEL(kernel) {
    RC_SCOPED(rc_matrix_release) rc_matrix *matrix = NULL;
    assert_ok(rc_matrix_create(spec, rc_group_alone(), &matrix));
    assert_int_equal(rc_matrix_links(matrix), links);
    for (int repeat = 0; repeat < 3; repeat++) {
      rc_matrix_multiply(matrix, x, y);
      for (int i = 0; i < n; i++) assert_near(y[i], expected[i], exact ? 0 : 1e-12);
      if (kernel + repeat == 0) memcpy(first, y, n * sizeof *y);
      assert_memory_equal(y, first, n * sizeof *y);
    }
  }
}

static void every_kernel_gives_the_plain_product(void **state) {
  (void)state;
  const int sizes[] = {1, 2, 15, 16, 17, 63, 65, 129, 333};
  const double densities[] = {0, 0.002, 0.02, 0.06, 0.4, 1};
  for (int kind = 0; kind < MATRIX_KINDS; kind++)
    for (int d = 0; d < RC_COUNT(densities); d++) {
      for (int s = 0; s < RC_COUNT(sizes); s++) {
        const rc_matrix_spec spec = spec_of(kind, sizes[s], densities[d], s);
        check_product(&spec);
      }
      const rc_matrix_spec large = spec_of(kind, 2075, densities[d], 0);
      if (d % 3) check_product(&large);
    }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(every_kernel_gives_the_plain_product)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
