#include "matrices.h"

static rc_matrix_spec patterned(rc_topology_kind topology, int kind, int nodes, double degree) {
  rc_matrix_spec spec = spec_of(kind, nodes, 0, 0);
  spec.topology = (rc_topology){.kind = topology,
                                .degree = degree,
                                .rewiring = 0.2,
                                .degree_exponent = 2.5,
                                .mixing = 0.2,
                                .modules = 3,
                                .delays = 7};
  return spec;
}

static void any_region_is_drawn_alone(void **state) {
  (void)state;
  enum { N = 203, FIRST = 50, ROWS = 99 };
  static double part[ROWS * N];
  for (int topology = RC_TOPOLOGY_RING; topology <= RC_TOPOLOGY_DELAYS; topology++)
    for (int kind = 0; kind < MATRIX_KINDS; kind++) {
      const rc_matrix_spec spec = patterned(topology, kind, N, 8);
      RC_AUTO double *whole = dense_weights(&spec), *x = random_vector(N, 0),
                     *y = random_vector(N, 1);
      rc_matrix_draw_rows(&spec, (rc_span){FIRST, ROWS}, part);
      for (int k = 0; k < ROWS * N; k++)
        assert_near(rc_weight_at(&spec, part, k), whole[FIRST * N + k], 0);
      RC_SCOPED(rc_matrix_release) rc_matrix *matrix = NULL;
      assert_ok(rc_matrix_create(&spec, rc_group_alone(), &matrix));
      rc_matrix_multiply(matrix, x, y);
      int unlike_mirror = 0;
      for (int i = 0; i < N; i++) {
        for (int j = 0; j < N; j++) {
          y[i] -= whole[i * N + j] * x[j];
          unlike_mirror += whole[i * N + j] != whole[j * N + i];
        }
        assert_near(y[i], 0, kind < 2 ? 1e-3 : 1e-12);
      }
      assert_int_equal(unlike_mirror == 0, spec.symmetric);
    }
}

static void a_ring_links_its_nearest_neighbours(void **state) {
  (void)state;
  const int sizes[] = {5, 8, 130};
  for (int s = 0; s < RC_COUNT(sizes); s++)
    for (int symmetric = 0; symmetric < 2; symmetric++)
      for (int degree = 0; degree <= 4; degree += 4) {
        const int n = sizes[s], reach = degree ? degree / (1 + symmetric) : 1;
        const rc_matrix_spec spec = patterned(RC_TOPOLOGY_RING, symmetric, n, degree);
        RC_AUTO double *weights = dense_weights(&spec);
        for (int k = 0; k < n * n; k++) {
          const int behind = (k / n - k % n + n) % n;
          assert_int_equal(weights[k] != 0,
                           behind && (behind <= reach || (symmetric && n - behind <= reach)));
        }
      }
}

/* Barrat and Weigt: the clustering is that of the ring times (1 - rewiring)^3. */
static void a_small_world_clusters_as_theory_says(void **state) {
  (void)state;
  enum { N = 1500, DEGREE = 10 };
  for (int tenths = 0; tenths <= 10; tenths += 2) {
    rc_matrix_spec spec = patterned(RC_TOPOLOGY_SMALL_WORLD, 1, N, DEGREE);
    spec.topology.rewiring = tenths / 10.0;
    RC_AUTO double *weights = dense_weights(&spec);
    double links = 0, pairs = 0, closed = 0;
    for (int i = 0; i < N; i++) {
      int neighbours[N], count = 0;
      for (int j = 0; j < N; j++)
        if (weights[i * N + j] != 0) neighbours[count++] = j;
      links += count, pairs += count * (count - 1);
      for (int k = 0; k < count * count; k++)
        closed += weights[neighbours[k / count] * N + neighbours[k % count]] != 0;
    }
    assert_near(links / N, DEGREE, 0.4);
    assert_near(closed / pairs, 0.75 * (DEGREE - 2) / (DEGREE - 1) * pow(1 - tenths / 10.0, 3),
                0.025);
  }
}

/* The exponent by maximum likelihood, where the degrees are large enough to follow the law. */
static void scale_free_degrees_follow_their_exponent(void **state) {
  (void)state;
  enum { N = 8000, DEGREE = 12, LEAST = 25 };
  static int32_t degrees[N];
  for (int symmetric = 0; symmetric < 2; symmetric++) {
    rc_matrix_spec spec = patterned(RC_TOPOLOGY_SCALE_FREE, symmetric, N, DEGREE);
    spec.topology.degree_exponent = symmetric ? 3 : 2.5;
    assert_ok(rc_matrix_degrees(&spec, rc_group_alone(), degrees));
    double links = 0, tail = 0, logs = 0;
    for (int i = 0; i < N; i++) {
      links += degrees[i];
      if (degrees[i] >= LEAST) tail++, logs += log(degrees[i] / (LEAST - 0.5));
    }
    assert_near(links / N, DEGREE, 0.4);
    assert_near(1 + tail / logs, spec.topology.degree_exponent, 0.2);
  }
}

static void modules_mix_as_asked(void **state) {
  (void)state;
  enum { N = 999, SIZE = 333, DEGREE = 20 };
  for (int tenths = 0; tenths <= 10; tenths += 2) {
    rc_matrix_spec spec = patterned(RC_TOPOLOGY_MODULAR, tenths % 4 / 2, N, DEGREE);
    spec.topology.mixing = tenths / 10.0;
    RC_AUTO double *weights = dense_weights(&spec);
    double links[2] = {0};
    for (int k = 0; k < N * N; k++) links[k / N / SIZE != k % N / SIZE] += weights[k] != 0;
    assert_near((links[0] + links[1]) / N, DEGREE, 0.8);
    assert_near(links[1] / (links[0] + links[1]), tenths / 10.0, tenths % 10 ? 0.02 : 0);
  }
}

static void there_are_exactly_as_many_delays_as_asked(void **state) {
  (void)state;
  enum { MOST = 71 };
  const int sizes[] = {2, 3, 10, MOST};
  for (int s = 0; s < RC_COUNT(sizes); s++)
    for (int n = sizes[s], delays = 1; delays < 2 * n; delays++)
      for (int kind = 0; kind < MATRIX_KINDS; kind++) {
        rc_matrix_spec spec = patterned(RC_TOPOLOGY_DELAYS, kind, n, 0);
        spec.topology.delays = delays;
        spec.seed = delays;
        bool used[2 * MOST] = {0};
        int count = 0;
        for (spec.attempt = 0; spec.attempt < 2; spec.attempt++) {
          RC_AUTO double *weights = dense_weights(&spec);
          for (int k = 0; k < n * n; k++) {
            bool *own = &used[n + k / n - k % n];
            count += weights[k] != 0 && !*own;
            *own |= weights[k] != 0;
          }
          assert_int_equal(count, delays);
        }
      }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(any_region_is_drawn_alone),
                                     cmocka_unit_test(a_ring_links_its_nearest_neighbours),
                                     cmocka_unit_test(a_small_world_clusters_as_theory_says),
                                     cmocka_unit_test(scale_free_degrees_follow_their_exponent),
                                     cmocka_unit_test(modules_mix_as_asked),
                                     cmocka_unit_test(there_are_exactly_as_many_delays_as_asked)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
