#include <lapacke.h>

#include "matrices.h"

static double dense_radius(const rc_matrix_spec *spec) {
  const int n = spec->nodes;
  RC_AUTO double *weights = dense_weights(spec), *parts = rc_allocate(2 * n, sizeof *parts);
  assert_int_equal(spec->symmetric ? LAPACKE_dsyev(LAPACK_COL_MAJOR, 'N', 'L', n, weights, n, parts)
                                   : LAPACKE_dgeev(LAPACK_COL_MAJOR, 'N', 'N', n, weights, n, parts,
                                                   parts + n, NULL, 1, NULL, 1),
                   0);
  double radius = 0;
  for (int i = 0; i < n; i++) radius = fmax(radius, hypot(parts[i], parts[n + i]));
  return radius;
}

static double radius_of(const rc_matrix_spec *spec) {
  RC_SCOPED(rc_matrix_release) rc_matrix *matrix = NULL;
  double radius = NAN;
  assert_ok(rc_matrix_create(spec, rc_group_alone(), &matrix));
  assert_ok(rc_matrix_radius(matrix, NULL, &radius));
  return radius;
}

static void check_radius(int kind, int nodes, double density, uint32_t attempt) {
  const rc_matrix_spec spec = spec_of(kind, nodes, fmin(density, 1), attempt);
  const double expected = dense_radius(&spec), radius = radius_of(&spec);
  if (!(fabs(radius - expected) <= 2e-6 * expected))
    fail_msg("kind %d, %d nodes, density %g, attempt %u: %.12g is not %.12g", kind, nodes, density,
             attempt, radius, expected);
}

static void radius_agrees_with_lapack(void **state) {
  (void)state;
  const int sizes[] = {1, 2, 3, 5, 17, 40, 100, 300};
  const double degrees[] = {0.06, 0.5, 1, 1.3, 2, 5, 17, 1000};
  for (int kind = 0; kind < MATRIX_KINDS; kind++)
    for (int s = 0; s < RC_COUNT(sizes); s++)
      for (int d = 0; d < RC_COUNT(degrees); d++)
        for (int attempt = 0; attempt < RC_MIN(20, 400 / sizes[s]); attempt++)
          check_radius(kind, sizes[s], degrees[d] / sizes[s], attempt);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(radius_agrees_with_lapack)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
