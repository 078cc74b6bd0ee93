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

/* Among these many eigenvalues the largest have close rivals. */
static void the_largest_of_a_crowd_is_found(void **state) {
  (void)state;
  for (int kind = 0; kind < 2; kind++) {
    check_radius(kind, 1000, 0.4, 0);
    check_radius(kind, 1000, 0.0011, 0);
  }
}

/* Here the start vector lies within a millionth of the lesser eigenvector. */
static void an_unlucky_start_does_not_end_the_search(void **state) {
  (void)state;
  check_radius(1, 2, 1, 5996);
}

static double radius_of_given(int nodes, const int8_t *weights) {
  rc_matrix_spec spec = spec_of(0, nodes, 0, 0);
  spec.given = weights;
  return radius_of(&spec);
}

static void nilpotent_matrices_have_radius_zero(void **state) {
  (void)state;
  assert_near(radius_of_given(2, (int8_t[]){60, -90, 40, -60}), 0, 0);
  assert_near(radius_of_given(3, (int8_t[]){5, -3, 2, 15, -9, 6, 10, -6, 4}), 0, 0);
  assert_near(radius_of_given(3, (int8_t[]){2, 2, -2, 5, 1, -3, 1, 5, -3}), 0, 0);
  enum { N = 300 };
  static int8_t chain[N * N];
  for (int i = 1; i < N; i++) chain[i * N + i - 1] = 127;
  assert_near(radius_of_given(N, chain), 0, 0);
  chain[100 * N + 100] = -1;
  assert_near(radius_of_given(N, chain), 1, 1e-12);
}

static void every_topology_agrees_with_lapack(void **state) {
  (void)state;
  const int sizes[] = {12, 60, 250};
  const double degrees[] = {0, 2.5, 40};
  for (int topology = 0; topology <= RC_TOPOLOGY_DELAYS; topology++)
    for (int trial = 0; trial < MATRIX_KINDS * 9; trial++) {
      const int nodes = sizes[trial / MATRIX_KINDS % 3];
      const double degree = degrees[trial / MATRIX_KINDS / 3];
      rc_matrix_spec spec = spec_of(trial % MATRIX_KINDS, nodes, 1.5 / nodes, trial);
      spec.topology = (rc_topology){topology, (trial + topology) % 3, degree, 0.1,
                                    2.5,      0.1 * (trial % 2),      2,      2 + (int)degree};
      if (rc_topology_check(&spec.topology, nodes, spec.symmetric) != RC_OK) continue;
      const double expected = dense_radius(&spec), radius = radius_of(&spec);
      /* Weights of one size give a radius of at least that size, or 0, which LAPACK blurs. */
      const double size = spec.weights == RC_WEIGHTS_INT8 ? 127 : 1;
      if (spec.topology.strengths != RC_STRENGTHS_UNIFORM && expected < 0.99 * size)
        assert_near(radius, 0, 0);
      else if (!(fabs(radius - expected) <= 2e-6 * expected))
        fail_msg("topology %d, trial %d: %.12g is not %.12g", topology, trial, radius, expected);
    }
}

/* Too large for LAPACK to be the solver's way out. */
static void long_rings_of_equal_weights_have_their_degree_for_radius(void **state) {
  (void)state;
  for (int kind = 2; kind < MATRIX_KINDS; kind++) {
    rc_matrix_spec spec = spec_of(kind, kind % 2 ? 12000 : 4200, 0, 0);
    spec.topology =
        (rc_topology){.kind = RC_TOPOLOGY_RING, .strengths = RC_STRENGTHS_EQUAL, .degree = 2};
    assert_near(radius_of(&spec), 2, 4e-6);
  }
}

static double radius_of_reals(int nodes, const double *weights) {
  rc_matrix_spec spec = spec_of(2, nodes, 0, 0);
  spec.given = weights;
  return radius_of(&spec);
}

/* Other units for each node change no eigenvalue, but LAPACK finds them only in the first. */
static void badly_scaled_matrices_keep_their_radius(void **state) {
  (void)state;
  enum { N = 300 };
  for (int trial = 0; trial < 6; trial++) {
    rc_matrix_spec spec = spec_of(2, N, 0.05, trial);
    spec.topology = (rc_topology){.kind = trial % 3, .degree = 3, .rewiring = 0.02};
    RC_AUTO double *weights = dense_weights(&spec), *units = random_vector(N, trial);
    for (int i = 0; i < N; i++) units[i] = exp(trial < 3 ? 60 * units[i] : 0.8 * RC_MIN(i, N - i));
    for (int k = 0; k < N * N; k++) weights[k] *= 1e-150 * units[k / N] / units[k % N];
    assert_near(radius_of_reals(N, weights) * 1e150 / dense_radius(&spec), 1, 2e-6);
  }
  static double chain[N * N];
  for (int i = 1; i < N; i++) chain[i * N + i - 1] = 8, chain[(i - 1) * N + i] = 0.125;
  assert_near(radius_of_reals(N, chain), 2 * cos(M_PI / (N + 1)), 4e-6);
  /* Two steps forth and one back: the radius tends to the least of r^2 + 3 / r. */
  memset(chain, 0, sizeof chain);
  for (int i = 1; i < N; i++) chain[(i - 1) * N + i] = 3, chain[i * N + RC_MAX(i - 2, 0)] = i > 1;
  const double radius = radius_of_reals(N, chain), r = cbrt(1.5);
  for (int k = 0; k < N * N; k++) chain[k] *= chain[k] == 3 ? 1 / r : r * r;
  rc_matrix_spec balanced = spec_of(2, N, 0, 0);
  balanced.given = chain;
  assert_near(radius, dense_radius(&balanced), 4e-6);
  assert_near(radius_of_reals(2, (double[]){0.6, -0.9, 0.4, -0.6}), 0, 0);
}

static void eigenvalues_may_share_their_modulus(void **state) {
  (void)state;
  enum { N = 400 };
  static double weights[N * N];
  double logs = 0;
  RC_AUTO double *values = random_vector(N * N, 0), *factors = random_vector(N, 0);
  for (int i = 0; i < N; i++) logs += log(fabs(weights[i * N + (i + 1) % N] = values[i]));
  assert_near(radius_of_reals(N, weights), exp(logs / N), 1e-12);
  /* Two orthogonal blocks, of which one drives the other hard. */
  for (int block = 0; block < 2; block++) {
    double *corner = values + block * (N + 1) * N / 2;
    assert_int_equal(LAPACKE_dgeqrf(LAPACK_COL_MAJOR, N / 2, N / 2, corner, N, factors), 0);
    assert_int_equal(LAPACKE_dorgqr(LAPACK_COL_MAJOR, N / 2, N / 2, N / 2, corner, N, factors), 0);
  }
  for (int k = 0; k < N * N; k++)
    values[k] *= (double[]){1, 1e9, 0, 1.001}[k / N / (N / 2) * 2 + k % N / (N / 2)];
  assert_near(radius_of_reals(N, values), 1.001, 2e-6);
}

static void earlier_calls_leave_no_trace(void **state) {
  (void)state;
  for (int kind = 0; kind < MATRIX_KINDS; kind++) {
    const rc_matrix_spec spec = spec_of(kind, 150, 0.4, 0), other = spec_of(kind, 90, 0.3, 1);
    const double first = radius_of(&spec);
    assert_true(radius_of(&other) != first);
    FOR_EACH_KERNEL(kernel) assert_near(radius_of(&spec), first, 0);
  }
}

static rc_status stop(void *context) {
  (void)context;
  return RC_STOPPED;
}

static void a_poll_can_stop_the_search(void **state) {
  (void)state;
  for (int kind = 0; kind < 2; kind++) {
    const rc_matrix_spec spec = spec_of(kind, 2000, 1, 0);
    RC_SCOPED(rc_matrix_release) rc_matrix *matrix = NULL;
    double radius;
    assert_ok(rc_matrix_create(&spec, rc_group_alone(), &matrix));
    assert_int_equal(rc_matrix_radius(matrix, &(rc_poll){stop, NULL}, &radius), RC_STOPPED);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(radius_agrees_with_lapack),
      cmocka_unit_test(the_largest_of_a_crowd_is_found),
      cmocka_unit_test(an_unlucky_start_does_not_end_the_search),
      cmocka_unit_test(nilpotent_matrices_have_radius_zero),
      cmocka_unit_test(every_topology_agrees_with_lapack),
      cmocka_unit_test(long_rings_of_equal_weights_have_their_degree_for_radius),
      cmocka_unit_test(badly_scaled_matrices_keep_their_radius),
      cmocka_unit_test(eigenvalues_may_share_their_modulus),
      cmocka_unit_test(earlier_calls_leave_no_trace),
      cmocka_unit_test(a_poll_can_stop_the_search)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
