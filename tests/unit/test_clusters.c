#include <lapacke.h>

#include "check_algebra.h"
#include "criticality/clusters.h"

#define WINDOW RC_SCOPED(rc_window_release) rc_window *

static rc_window *window_of(const double *states, int steps, int nodes, const rc_group *group) {
  rc_window *window = NULL;
  assert_ok(rc_window_create(nodes, steps, group, &window));
  for (int t = 0; t < steps; t++) rc_window_add(window, states + (size_t)t * nodes);
  return window;
}

/* The whole matrix by the textbook's two passes; NaN for a silent node. */
static double *correlations(const double *states, size_t steps, size_t nodes) {
  RC_AUTO double *z = rc_allocate(nodes * steps, sizeof *z);
  for (size_t i = 0; i < nodes; i++) {
    double mean = 0, variance = 0;
    for (size_t t = 0; t < steps; t++) mean += states[t * nodes + i] / steps;
    for (size_t t = 0; t < steps; t++) variance += pow(states[t * nodes + i] - mean, 2) / steps;
    for (size_t t = 0; t < steps; t++)
      z[i * steps + t] = variance >= 1e-12 ? (states[t * nodes + i] - mean) / sqrt(variance) : NAN;
  }
  double *c = rc_allocate(nodes * nodes, sizeof *c);
  for (size_t i = 0; i < nodes; i++)
    for (size_t j = 0; j <= i; j++) {
      double sum = 0;
      for (size_t t = 0; t < steps; t++) sum += z[i * steps + t] * z[j * steps + t];
      c[i * nodes + j] = c[j * nodes + i] = sum / steps;
    }
  return c;
}

/* A founder takes its free neighbours; in a component, those go on to take theirs. */
static int32_t *plain_labels(const double *c, int nodes, const rc_cluster_spec *spec) {
  int32_t *labels = rc_allocate(nodes, sizeof *labels);
  RC_AUTO int *takers = rc_allocate(nodes, sizeof *takers);
  memset(labels, -1, nodes * sizeof *labels);
  for (int founder = 0; founder < nodes; founder++) {
    if (labels[founder] >= 0) continue;
    labels[founder] = takers[0] = founder;
    for (int done = 0, count = 1; done < count; done++)
      for (int j = 0; j < nodes; j++) {
        const double value = c[takers[done] * nodes + j];
        if (labels[j] >= 0 || !((spec->absolute ? fabs(value) : value) > spec->threshold)) continue;
        labels[j] = founder;
        if (spec->rule == RC_RULE_COMPONENTS) takers[count++] = j;
      }
  }
  return labels;
}

static void assert_plain_clusters(const double *states, int steps, int nodes, const rc_group *group,
                                  int expected_silent) {
  const double thresholds[] = {0.98, -0.3, 0.9995, 0.95};
  WINDOW window = window_of(states, steps, nodes, group);
  RC_AUTO double *c = correlations(states, steps, nodes);
  RC_AUTO int32_t *labels = rc_allocate(nodes, sizeof *labels);
  for (int i = 0; i < 4 * RC_COUNT(thresholds); i++) {
    const rc_cluster_spec spec = {thresholds[i / 4], i & 1, i & 2};
    int32_t silent;
    assert_ok(rc_window_cluster(window, &spec, NULL, labels, &silent));
    RC_AUTO int32_t *expected = plain_labels(c, nodes, &spec);
    assert_memory_equal(labels, expected, nodes * sizeof *labels);
    assert_int_equal(silent, expected_silent);
  }
}

static void rules_match_their_definitions(void **state) {
  const int shapes[][2] = {{1, 5}, {3, 2}, {64, 32}, {65, 33}, {129, 150}, {900, 150}, {140, 6001}};
  for (int i = 0; i < RC_COUNT(shapes); i++) {
    const int nodes = shapes[i][0], steps = shapes[i][1];
    RC_AUTO double *states = smooth_states(steps, nodes, i);
    assert_plain_clusters(states, steps, nodes, *state, 0);
  }
}

static void still_and_broken_nodes_stand_alone(void **state) {
  enum { NODES = 300, STEPS = 70 };
  RC_AUTO double *states = smooth_states(STEPS, NODES, 9);
  assert_plain_clusters(states, 1, NODES, *state, NODES);
  for (int t = 0; t < STEPS; t++) {
    double *r = states + t * NODES;
    r[0] = r[200] = 0.7;
    r[1] = r[201] = 0.99 + (t % 2 ? 0.99e-6 : -0.99e-6);
    r[2] = r[202] = 0.99 + (t % 2 ? 1.01e-6 : -1.01e-6);
    r[3] = 0.99 + 1e-4 * r[203];
  }
  states[5] = states[9 * NODES + 140] = NAN;
  states[6] = states[69 * NODES + 299] = INFINITY;
  assert_plain_clusters(states, STEPS, NODES, *state, 8);
}

/* The values are exact in float32, but their sums of products are not. */
static void thresholds_are_sharper_than_float32(void **state) {
  enum { NODES = 200, STEPS = 1000 };
  RC_AUTO double *states = smooth_states(STEPS, NODES, 4);
  for (int i = 0; i < NODES * STEPS; i++) states[i] = ldexp(round(ldexp(states[i], 20)), -20);
  WINDOW window = window_of(states, STEPS, NODES, *state);
  RC_AUTO double *c = correlations(states, STEPS, NODES);
  int32_t labels[NODES], silent;
  for (int node = 1; node < NODES; node += 13)
    for (int side = -1; side <= 1; side += 2) {
      const rc_cluster_spec spec = {c[node] + side * 1e-12, RC_RULE_LEADER, false};
      assert_ok(rc_window_cluster(window, &spec, NULL, labels, &silent));
      assert_int_equal(labels[node] == 0, side < 0);
    }
}

static void no_correlation_exceeds_one(void **state) {
  enum { NODES = 200, STEPS = 50 };
  RC_AUTO double *states = smooth_states(STEPS, NODES, 5);
  for (int i = 0; i < NODES * STEPS; i += 2) states[i + 1] = states[i];
  WINDOW window = window_of(states, STEPS, NODES, *state);
  int32_t labels[NODES], silent;
  assert_ok(rc_window_cluster(window, &(rc_cluster_spec){.threshold = 1}, NULL, labels, &silent));
  for (int node = 0; node < NODES; node++) assert_int_equal(labels[node], node);
}

static void the_largest_reservoir_is_clustered(void **state) {
  enum { NODES = 65536, STEPS = 16, KINDS = 7 };
  WINDOW window = NULL;
  assert_ok(rc_window_create(NODES, STEPS, *state, &window));
  RC_AUTO double *r = rc_allocate(NODES, sizeof *r);
  for (int t = 0; t < STEPS; t++) {
    for (int node = 0; node < NODES; node++) r[node] = node % KINDS == t ? 0.1 + node * 1e-5 : 0;
    rc_window_add(window, r);
  }
  RC_AUTO int32_t *labels = rc_allocate(NODES, sizeof *labels);
  int32_t silent;
  assert_ok(rc_window_cluster(window, &(rc_cluster_spec){.threshold = 0.9}, NULL, labels, &silent));
  for (int node = 0; node < NODES; node++) assert_int_equal(labels[node], node % KINDS);
}

static void a_stopped_or_unfinished_window_says_so(void **state) {
  enum { NODES = 200, STEPS = 20 };
  RC_AUTO double *states = smooth_states(STEPS, NODES, 6);
  WINDOW window = window_of(states, STEPS, NODES, *state);
  WINDOW empty = NULL;
  assert_ok(rc_window_create(NODES, STEPS, *state, &empty));
  int32_t labels[NODES], silent;
  for (int rule = RC_RULE_LEADER; rule <= RC_RULE_COMPONENTS; rule++) {
    const rc_cluster_spec spec = {0.9, rule, false};
    const rc_poll poll = {count_down, &(int){1}};
    assert_int_equal(rc_window_cluster(window, &spec, &poll, labels, &silent), RC_STOPPED);
    assert_int_equal(rc_window_cluster(empty, &spec, NULL, labels, &silent), RC_FAILED);
  }
}

static void histogram_counts_clusters_by_size(void **state) {
  (void)state;
  const int32_t expected[] = {0, 2, 1, 1, 0, 0, 0, 0};
  int32_t histogram[8];
  assert_ok(rc_cluster_histogram(7, (int32_t[]){0, 1, 0, 3, 1, 0, 6}, histogram));
  assert_memory_equal(histogram, expected, sizeof expected);
  assert_refused(rc_cluster_histogram(2, (int32_t[]){0, 2}, histogram), "no node");
}

static void eigenvalues_are_those_of_the_whole_matrix(void **state) {
  const int shapes[][2] = {{1, 9}, {2, 9}, {9, 2}, {400, 150}, {270, 300}};
  for (int i = 0; i < RC_COUNT(shapes); i++) {
    const int nodes = shapes[i][0], steps = shapes[i][1], count = RC_MIN(nodes, steps);
    RC_AUTO double *states = smooth_states(steps, nodes, i);
    states[0] = NAN;
    RC_AUTO double *c = correlations(states, steps, nodes);
    for (int k = 0; k < nodes * nodes; k++) c[k] = isnan(c[k]) ? 0 : c[k];
    double expected[400], found[400], again[400];
    assert_int_equal(LAPACKE_dsyev(LAPACK_COL_MAJOR, 'N', 'U', nodes, c, nodes, expected), 0);
    WINDOW window = window_of(states, steps, nodes, *state);
    assert_ok(rc_window_eigenvalues(window, found));
    for (int k = 0; k < count; k++) assert_near(found[k], expected[nodes - 1 - k], 1e-6);
    assert_same_on_all_ranks(found, count * sizeof *found);

    int32_t labels[400], silent;
    assert_ok(
        rc_window_cluster(window, &(rc_cluster_spec){.threshold = 0.9}, NULL, labels, &silent));
    assert_ok(rc_window_eigenvalues(window, again));
    assert_memory_equal(found, again, count * sizeof *found);
  }
}

/* A wave of amplitude a has the variance a^2 / 2, or a^2 if it alternates at every step. */
static void power_sits_at_the_waves_frequencies(void **state) {
  for (int steps = 30; steps <= 31; steps++) {
    double states[31][2], power[16];
    for (int t = 0; t < steps; t++) {
      states[t][0] = 0.4 + 0.6 * sin(2 * M_PI * 4 * t / steps + 1);
      states[t][1] = 0.2 * cos(2 * M_PI * 15 * t / steps);
    }
    WINDOW window = window_of(states[0], steps, 2, *state);
    assert_ok(rc_window_power_spectrum(window, power));
    const double expected[16] = {[4] = 0.045, [15] = steps == 30 ? 0.01 : 0.005};
    for (int k = 0; k < 16; k++) assert_near(power[k], expected[k], 1e-15);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(rules_match_their_definitions),
                                     cmocka_unit_test(still_and_broken_nodes_stand_alone),
                                     cmocka_unit_test(thresholds_are_sharper_than_float32),
                                     cmocka_unit_test(no_correlation_exceeds_one),
                                     cmocka_unit_test(the_largest_reservoir_is_clustered),
                                     cmocka_unit_test(a_stopped_or_unfinished_window_says_so),
                                     cmocka_unit_test(histogram_counts_clusters_by_size),
                                     cmocka_unit_test(eigenvalues_are_those_of_the_whole_matrix),
                                     cmocka_unit_test(power_sits_at_the_waves_frequencies)};
  return cmocka_run_group_tests(tests, join_group, leave_group);
}
