/* Folding and running, against worked examples and the theory. */
#include "dde/run.h"
#include "dde_random.h"

static const double WEIGHTS[] = {0.5, 0, -0.3, 0.2, 0, 0, 0, 0.4, -0.1};
static const double FIRST_DRIVE[] = {0.1, -0.2, 0.3}, SECOND_DRIVE[] = {0.3, 0.1, -0.2};

static void assert_nodes(const double *nodes, double a, double b, double c) {
  assert_near(nodes[0], a, 1e-12);
  assert_near(nodes[1], b, 1e-12);
  assert_near(nodes[2], c, 1e-12);
}

static void three_nodes_fold_onto_three_delays(void **unused) {
  (void)unused;
  RC_SCOPED(rc_modulation_release) rc_modulation m = {0};
  assert_ok(rc_dde_fold(3, 3, 3, WEIGHTS, &m));
  assert_int_equal(m.delay_count, 3);
  assert_memory_equal(m.delay_steps, ((int32_t[]){1, 3, 4}), 3 * sizeof(int32_t));
  assert_memory_equal(m.delay_ptr, ((int64_t[]){0, 1, 3, 5}), 4 * sizeof(int64_t));
  assert_memory_equal(m.slot, ((uint16_t[]){0, 0, 2, 1, 2}), 5 * sizeof(uint16_t));
  assert_memory_equal(m.height, ((double[]){-0.3, 0.5, -0.1, 0.2, 0.4}), 5 * sizeof(double));
}

static void unfolding_undoes_folding_and_taps_multiply(void **unused) {
  (void)unused;
  enum { MOST = 24, WIDTH = 3 };
  rc_random random = test_stream(0);
  for (int trial = 0; trial < 300; trial++) {
    const int nodes = 1 + (int)rc_random_below(&random, MOST), width = 1 + trial % WIDTH;
    const int rows = 1 + (int)rc_random_below(&random, nodes);
    const int columns = trial % 2 ? nodes : 1 + (int)rc_random_below(&random, nodes);
    double weights[MOST * MOST], back[MOST * MOST], x[MOST * WIDTH], sums[MOST * WIDTH] = {0};
    fill(&random, rows * columns, 1, trial % 11 / 10.0, weights);
    fill(&random, nodes * width, 1, 1, x);
    RC_SCOPED(rc_modulation_release) rc_modulation m = {0};
    assert_ok(rc_dde_fold(nodes, rows, columns, weights, &m));
    assert_ok(rc_modulation_check(&m, rows, columns));
    assert_ok(rc_dde_unfold(&m, rows, columns, back));
    assert_memory_equal(back, weights, rows * columns * sizeof(double));
    rc_modulation_add_taps(&m, width, x, sums);
    assert_ok(rc_modulation_prepare(&m));
    rc_modulation_add_taps(&m, width, x, sums);
    for (int i = 0; i < rows; i++)
      for (int b = 0; b < width; b++) {
        double product = 0;
        for (int j = 0; j < columns; j++) product += weights[i * columns + j] * x[j * width + b];
        assert_near(sums[i * width + b], 2 * product, 1e-13);
      }
  }
}

static void int8_taps_keep_the_accuracy_of_float64(void **unused) {
  (void)unused;
  enum { NODES = 90, WIDTH = 2 };
  rc_random random = test_stream(7);
  static double weights[NODES * NODES];
  for (int trial = 0; trial < 12; trial++) {
    const double gain = rc_random_between(&random, 1e-4, 1e-2), size = pow(10, 3 * (trial - 6));
    double x[NODES * WIDTH], sums[NODES * WIDTH] = {0};
    fill(&random, NODES * NODES, trial % 3 ? 127 : 5, trial % 4 ? 0.5 : 0.06, weights);
    for (int k = 0; k < NODES * NODES; k++) weights[k] = gain * rint(weights[k]);
    for (int k = 0; trial % 2 && k < NODES * NODES; k++)
      weights[k] = weights[k % NODES * NODES + k / NODES];
    if (trial == 5) weights[1] = gain * (1 + 1e-9); /* nearly int8 must not pass for it */
    fill(&random, NODES * WIDTH, size, 1, x);
    RC_SCOPED(rc_modulation_release) rc_modulation m = {0};
    assert_ok(rc_dde_fold(NODES, NODES, NODES, weights, &m));
    assert_ok(rc_modulation_prepare(&m));
    assert_non_null(m.product);
    rc_modulation_add_taps(&m, WIDTH, x, sums);
    for (int k = 0; k < NODES * WIDTH; k++) {
      long double product = 0, row_sum = 0;
      for (int j = 0; j < NODES; j++) {
        product += (long double)weights[k / WIDTH * NODES + j] * x[j * WIDTH + k % WIDTH];
        row_sum += fabs(weights[k / WIDTH * NODES + j]);
      }
      assert_near(sums[k], (double)product, 0x1p-47 * size * (double)row_sum);
    }
    x[0] = NAN;
    rc_modulation_add_taps(&m, WIDTH, x, sums);
    assert_true(isnan(sums[0]));
  }
}

static rc_dde_network worked_layers(void) {
  rc_dde_network network = blank_network(RC_DDE_FEED_FORWARD, 3, 2);
  assert_ok(rc_modulation_create(3, 0, 0, &network.modulations[0]));
  assert_ok(rc_dde_fold(3, 3, 3, WEIGHTS, &network.modulations[1]));
  memcpy(network.biases + 3, SECOND_DRIVE, sizeof SECOND_DRIVE);
  return network;
}

static void run_worked_layers(rc_dde_scheme scheme, int substeps, int cycles, double *nodes) {
  RC_SCOPED(rc_dde_network_release) rc_dde_network network = worked_layers();
  RC_SCOPED(rc_dde_emulator_release) rc_dde_emulator *emulator = NULL;
  assert_ok(
      rc_dde_emulator_create(&network, &(rc_dde_timing){scheme, substeps, 1, 0.5}, &emulator));
  for (int l = 0; l < cycles; l++) rc_dde_emulator_cycle(emulator, FIRST_DRIVE);
  memcpy(nodes, rc_dde_emulator_nodes(emulator), 3 * sizeof *nodes);
}

static void each_scheme_gives_the_worked_nodes(void **unused) {
  (void)unused;
  double x[3];
  run_worked_layers(RC_DDE_MAP, 0, 1, x);
  assert_nodes(x, 0.039216300093, -0.053875248671, 0.081945591320);
  run_worked_layers(RC_DDE_CONTINUOUS, 0, 1, x);
  assert_nodes(x, 0.039216300093, -0.053875248671, 0.081945591320);
  run_worked_layers(RC_DDE_MAP, 0, 2, x);
  assert_nodes(x, 0.162530929672, 0.140849269009, -0.003410484935);
  run_worked_layers(RC_DDE_EULER, 0, 2, x);
  assert_nodes(x, 0.196504096201, 0.153014882133, -0.041422412491);
  run_worked_layers(RC_DDE_LIMIT, 0, 2, x);
  assert_nodes(x, 0.256576526855, 0.119361844011, -0.298690660439);
  run_worked_layers(RC_DDE_RAMP, 0, 2, x);
  assert_nodes(x, 0.256576526855, 0.119361844011, -0.298690660439);
}

/* The exact nodes are from an adaptive solver. */
static void fine_steps_converge_with_order_two(void **unused) {
  (void)unused;
  const double exact[] = {0.165704780824, 0.141500535537, 0.004957273327};
  double errors[3] = {0}, x[3];
  for (int k = 0; k < 3; k++) {
    run_worked_layers(RC_DDE_CONTINUOUS, 16 << k, 2, x);
    for (int i = 0; i < 3; i++) errors[k] = fmax(errors[k], fabs(x[i] - exact[i]));
  }
  assert_near(errors[0], 3.32e-6, 1e-8);
  assert_near(log2(errors[0] / errors[1]), 2, 0.005);
  assert_near(log2(errors[1] / errors[2]), 2, 0.005);
}

static double semilinear(void *context, int slot, double x, double drive, int count,
                         const double *taps) {
  (void)context, (void)slot;
  for (int d = 0; d < count; d++) drive += taps[d];
  return -x + tanh(drive);
}

static double gated(void *context, int slot, double x, double drive, int count,
                    const double *taps) {
  const double *weights = context;
  assert_int_equal(count, 3);
  return weights[slot] * x * drive + taps[0] * taps[1] + taps[2] * taps[2];
}

static void the_euler_map_takes_any_right_side(void **unused) {
  (void)unused;
  RC_SCOPED(rc_dde_network_release) rc_dde_network network = worked_layers();
  const rc_modulation *m = network.modulations;
  const rc_dde_field field = {semilinear, NULL};
  double first[3], second[3], gains[] = {1, 2, 3};
  assert_ok(rc_dde_euler_cycle(&m[0], field, 0.5, FIRST_DRIVE, network.state, first));
  assert_ok(rc_dde_euler_cycle(&m[1], field, 0.5, SECOND_DRIVE, first, second));
  assert_nodes(second, 0.196504096201, 0.153014882133, -0.041422412491);

  assert_ok(rc_dde_euler_cycle(&m[1], (rc_dde_field){gated, gains}, 0.5, (double[]){1, 1, 1},
                               (double[]){1, 2, 4}, second));
  const double a = 4 + 0.5 * (4 + -1.2 * 0.5), b = a + 0.5 * (2 * a + 0.2 * 0.2);
  assert_nodes(second, a, b, b + 0.5 * (3 * b + 0.8 * 0.8));
}

static void the_worked_reservoir_is_exact_as_map_and_ramp(void **unused) {
  (void)unused;
  RC_SCOPED(rc_dde_network_release) rc_dde_network n = blank_network(RC_DDE_RESERVOIR, 3, 1);
  n.inputs = n.outputs = 1;
  n.leak = 0.25;
  n.label = 0.5;
  n.squared[1] = 1;
  const size_t size = 3 * sizeof(double);
  n.input_weights = memcpy(rc_allocate(1, size), (double[]){1, -0.5, 0.2}, size);
  n.output_weights = memcpy(rc_allocate(1, size), (double[]){0.3, -1, 0.5}, size);
  memcpy(n.label_weights, (double[]){0.2, 0, -0.2}, size);
  memcpy(n.state, FIRST_DRIVE, size);
  assert_ok(rc_dde_fold(3, 3, 3, WEIGHTS, n.modulations));
  const rc_dde_timing exact[] = {{RC_DDE_MAP, 0, 1, 1},
                                 {RC_DDE_EULER, 0, 1, 1},
                                 {RC_DDE_EULER, 0, 4, 0.25},
                                 {RC_DDE_RAMP, 1, 1, 0.01},
                                 {RC_DDE_RAMP, 5, 2, 7.3}};
  for (int k = 0; k < RC_COUNT(exact); k++) {
    RC_SCOPED(rc_dde_emulator_release) rc_dde_emulator *e = NULL;
    assert_ok(rc_dde_emulator_create(&n, &exact[k], &e));
    rc_dde_emulator_cycle(e, &(double){0.4});
    assert_nodes(rc_dde_emulator_nodes(e), 0.182521052850, -0.194520217029, 0.192681854098);
    rc_dde_emulator_cycle(e, NULL);
    assert_nodes(rc_dde_emulator_nodes(e), 0.197347872347, -0.150920821968, 0.101342185216);
  }
}

static void the_bounds_follow_their_formulas(void **unused) {
  (void)unused;
  RC_SCOPED(rc_dde_network_release) rc_dde_network network = worked_layers();
  const double alpha = 2, theta = 1.5, k = 0.8, front = 2 / alpha * exp(-alpha * theta);
  double bound;
  assert_ok(rc_dde_bound(&network, &(rc_dde_timing){RC_DDE_MAP, 0, alpha, theta}, 3, &bound));
  assert_near(bound, front * (1 + k / alpha + pow(k / alpha, 2)), 1e-15);
  const rc_dde_timing continuous = {RC_DDE_CONTINUOUS, 0, alpha, theta};
  assert_ok(rc_dde_bound(&network, &continuous, 3, &bound));
  assert_near(bound, front * (1 + k * theta + pow(k * theta, 2) / 2), 1e-15);
  network.activation = RC_DDE_RELU;
  assert_ok(rc_dde_bound(&network, &continuous, 3, &bound));
  assert_true(isnan(bound));
}

static void random_networks_keep_within_the_bounds(void **unused) {
  (void)unused;
  enum { NODES = 7, CYCLES = 4 };
  const rc_dde_activation bounded[] = {RC_DDE_TANH, RC_DDE_SIN, RC_DDE_SIGMOID,
                                       RC_DDE_HALF_PI_TANH};
  rc_random random = test_stream(1);
  double tightest = 0;
  for (int trial = 0; trial < 120; trial++) {
    const rc_dde_regime regime = trial % 3;
    RC_SCOPED(rc_dde_network_release)
    rc_dde_network network =
        random_network(&random, regime, NODES, regime == RC_DDE_FEED_FORWARD ? CYCLES : 1,
                       rc_random_between(&random, 0.02, 1), 0.6);
    network.activation = bounded[trial % 4];
    double inputs[CYCLES * NODES];
    fill(&random, CYCLES * NODES, 3, 1, inputs);
    const rc_dde_plan plan = {.timing = {RC_DDE_RAMP, 0, rc_random_between(&random, 0.5, 2), 0.3},
                              .rows = CYCLES,
                              .inputs = inputs};
    RC_SCOPED(rc_dde_record_release) rc_dde_record record = {0};
    rc_dde_sweep sweep;
    assert_ok(rc_dde_run(&network, &plan, &record));
    assert_near(record.distance, 0, 1e-13);
    assert_ok(rc_dde_sweep_theta(&network, &plan, &record, CYCLES, 16, &sweep));
    assert_int_equal(sweep.count, 7);
    for (int k = 0; k < sweep.count; k++) {
      assert_true(sweep.map.distance[k] <= sweep.map.bound[k]);
      assert_true(sweep.continuous.distance[k] <= sweep.continuous.bound[k]);
      tightest = fmax(tightest, sweep.continuous.distance[k] / sweep.continuous.bound[k]);
    }
  }
  assert_true(tightest > 0.5);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(three_nodes_fold_onto_three_delays),
      cmocka_unit_test(unfolding_undoes_folding_and_taps_multiply),
      cmocka_unit_test(int8_taps_keep_the_accuracy_of_float64),
      cmocka_unit_test(each_scheme_gives_the_worked_nodes),
      cmocka_unit_test(fine_steps_converge_with_order_two),
      cmocka_unit_test(the_euler_map_takes_any_right_side),
      cmocka_unit_test(the_worked_reservoir_is_exact_as_map_and_ramp),
      cmocka_unit_test(the_bounds_follow_their_formulas),
      cmocka_unit_test(random_networks_keep_within_the_bounds),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
