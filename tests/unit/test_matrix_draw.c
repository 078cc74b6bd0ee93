#include "matrices.h"

static void density_is_honoured(void **state) {
  (void)state;
  const double densities[] = {1e-4, 0.002, 0.0156, 0.0157, 0.1, 0.4, 1};
  for (int kind = 0; kind < MATRIX_KINDS; kind++)
    for (int d = 0; d < RC_COUNT(densities); d++) {
      const double density = densities[d];
      const rc_matrix_spec spec =
          spec_of(kind, RC_MIN(4000, (int)(400 / sqrt(density))), density, d);
      RC_SCOPED(rc_matrix_release) rc_matrix *matrix = NULL;
      assert_ok(rc_matrix_create(&spec, rc_group_alone(), &matrix));
      const double mean = density * spec.nodes * spec.nodes;
      assert_near((double)rc_matrix_links(matrix), mean,
                  4 * sqrt((1 + spec.symmetric) * mean * (1 - density)));
    }
}

static void weights_are_uniform(void **state) {
  (void)state;
  const double densities[] = {0.01, 0.4, 1};
  for (int kind = 0; kind < MATRIX_KINDS; kind += 2)
    for (int d = 0; d < RC_COUNT(densities); d++) {
      const rc_matrix_spec spec = spec_of(kind, 1000, densities[d], 0);
      RC_AUTO double *weights = dense_weights(&spec);
      double counts[254] = {0}, links = 0, chi_square = 0;
      for (int i = 0; i < 1000 * 1000; i++) {
        const double weight = weights[i];
        if (weight == 0) continue;
        assert_true(fabs(weight) <= (kind ? 1 : 127));
        counts[(int)(kind ? 127 * (weight + 1) : weight + 127 - (weight > 0))]++;
        links++;
      }
      for (int i = 0; i < 254; i++) chi_square += pow(counts[i] - links / 254, 2) / (links / 254);
      assert_near(chi_square, 253, 4 * sqrt(2 * 253));
    }
}

static void a_weight_follows_from_its_position(void **state) {
  (void)state;
  enum { N = 203, FEWER = 150, FIRST = 61, ROWS = 70 };
  for (int kind = 0; kind < MATRIX_KINDS; kind++)
    for (int sparse = 0; sparse < 2; sparse++) {
      rc_matrix_spec spec = spec_of(kind, N, sparse ? 0.01 : 0.4, 3);
      RC_AUTO double *whole = dense_weights(&spec), *part = random_vector(ROWS * FEWER, 0);
      int unlike_mirror = 0;
      for (int i = 0; i < N; i++)
        for (int j = 0; j < i; j++) unlike_mirror += whole[i * N + j] != whole[j * N + i];
      assert_int_equal(unlike_mirror == 0, spec.symmetric);
      spec.nodes = FEWER;
      FOR_EACH_KERNEL(kernel) {
        rc_matrix_draw_rows(&spec, (rc_span){FIRST, ROWS}, part);
        for (int k = 0; k < ROWS * FEWER; k++)
          assert_near(kind < 2 ? ((int8_t *)part)[k] : part[k],
                      whole[(FIRST + k / FEWER) * N + k % FEWER], 0);
      }
    }
}

/* Stored results depend on this. The square at (1, 2) is worked out from the plain stream. */
static void weights_follow_their_definition(void **state) {
  (void)state;
  for (int sparse = 0; sparse < 2; sparse++) {
    const rc_matrix_spec spec = spec_of(0, 192, sparse ? 0.01 : 0.4, 5);
    rc_random stream = rc_random_stream(spec.seed, 5, RC_DRAW_MATRIX, 1 * 1024 + 2);
    double quantiles[4096];
    for (int i = 0; i < 4096; i++)
      quantiles[i % 4 * 1024 + i / 4] =
          sparse ? 1 : (rc_random_bits(&stream) >> 1) * 0x1p-31 / spec.density;
    for (int i = 0; sparse && (i += (int)(log(1 - rc_random_uniform(&stream)) / log(0.99))) < 4096;
         i++)
      quantiles[i] = rc_random_uniform(&stream);
    rc_matrix_spec continuous = spec;
    continuous.weights = RC_WEIGHTS_FLOAT64;
    RC_AUTO double *int8 = dense_weights(&spec), *float64 = dense_weights(&continuous);
    for (int i = 0; i < 4096; i++) {
      const int at = (64 + i / 64) * 192 + 128 + i % 64;
      const double level = floor(254 * quantiles[i]) - 127;
      assert_near(int8[at], quantiles[i] < 1 ? level + (level >= 0) : 0, 0);
      assert_near(float64[at], quantiles[i] < 1 ? 2 * quantiles[i] - 1 : 0, 1e-8);
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(density_is_honoured),
                                     cmocka_unit_test(weights_are_uniform),
                                     cmocka_unit_test(a_weight_follows_from_its_position),
                                     cmocka_unit_test(weights_follow_their_definition)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
