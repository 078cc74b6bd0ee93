/* Backpropagation through every scheme, against finite differences and a worked example. */
#include "dde/stepper.h"
#include "dde/train.h"
#include "dde_random.h"

enum { INPUTS = 4, OUTPUTS = 3, EXAMPLES = 3 };

static void the_worked_gradient_crosses_the_layer_boundary(void **unused) {
  (void)unused;
  const double weights[3][3] = {{0.5, 0, -0.3}, {0.2, 0, 0}, {0, 0.4, -0.1}};
  const double x[] = {0.039216300093, -0.053875248671, 0.081945591320};
  const double expected[] = {0.100461229102, 0.089951517146, 0.052548038634};
  const rc_stepper map = rc_stepper_for(&(rc_dde_timing){RC_DDE_MAP, 0, 1, 0.5});
  double first[] = {0.1, -0.2, 0.3}, second[] = {0.3, 0.1, -0.2}, slopes[3];
  double carry = 0, by_second[] = {0, 0, 1}, by_first[3] = {0};
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 3; j++) second[i] += weights[i][j] * x[j];
  rc_dde_activate(RC_DDE_TANH, 3, second, slopes);
  rc_stepper_reverse(&map, 3, 1, &carry, by_second);
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 3; j++) by_first[j] += weights[i][j] * slopes[i] * by_second[i];
  rc_dde_activate(RC_DDE_TANH, 3, first, slopes);
  rc_stepper_reverse(&map, 3, 1, &carry, by_first);
  for (int i = 0; i < 3; i++) assert_near(slopes[i] * by_first[i], expected[i], 1e-12);
}

static double mean_loss(rc_dde_batch *batch, const rc_dde_parameters *parameters,
                        rc_dde_inputs inputs, rc_dde_parameters *gradient) {
  rc_dde_score score = {0};
  rc_dde_batch_pass(batch, parameters, EXAMPLES, inputs, (int[]){2, 0, 1}, &score, gradient);
  return rc_dde_mean_loss(score);
}

static void check_gradient(rc_random *random, rc_dde_timing timing, int layers,
                           rc_dde_activation activation) {
  double state[] = {0, 0, 0, 0, 0.3}, exact[EXAMPLES * INPUTS];
  float rounded[EXAMPLES * INPUTS];
  const rc_dde_inputs inputs = {.exact = exact};
  const rc_dde_network shape = {.nodes = RC_COUNT(state),
                                .layers = layers,
                                .inputs = INPUTS,
                                .outputs = OUTPUTS,
                                .activation = activation,
                                .input_activation = RC_DDE_HALF_PI_TANH,
                                .state = state};
  RC_SCOPED(rc_dde_parameters_release)
  rc_dde_parameters parameters = {0}, gradient = {0}, single = {0};
  RC_SCOPED(rc_dde_batch_release) rc_dde_batch *batch = NULL;
  assert_ok(rc_dde_parameters_create(&shape, &parameters));
  assert_ok(rc_dde_parameters_create(&shape, &gradient));
  assert_ok(rc_dde_parameters_create(&shape, &single));
  assert_ok(rc_dde_batch_create(&shape, &timing, EXAMPLES + 2, &batch));
  fill(random, parameters.count, 1, 1, parameters.values);
  fill(random, EXAMPLES * INPUTS, 1, 1, exact);
  for (int i = 0; i < RC_COUNT(exact); i++) rounded[i] = (float)exact[i];
  mean_loss(batch, &parameters, (rc_dde_inputs){.rounded = rounded}, &single);
  mean_loss(batch, &parameters, inputs, &gradient);
  double largest = 0, worst = 0, worst_single = 0;
  for (size_t k = 0; k < parameters.count; k++) {
    const double value = parameters.values[k], step = 1e-5;
    parameters.values[k] = value + step;
    const double above = mean_loss(batch, &parameters, inputs, NULL);
    parameters.values[k] = value - step;
    const double below = mean_loss(batch, &parameters, inputs, NULL);
    parameters.values[k] = value;
    largest = fmax(largest, fabs(gradient.values[k]));
    worst = fmax(worst, fabs((above - below) / (2 * step) - gradient.values[k]));
    worst_single = fmax(worst_single, fabs(single.values[k] - gradient.values[k]));
  }
  assert_near(worst_single / largest, 0, 1e-5);
  assert_near(worst / largest, 0, 1e-8);
}

static void gradients_match_central_differences(void **unused) {
  (void)unused;
  const rc_dde_timing timings[] = {{RC_DDE_EULER, 0, 1.3, 0.5},
                                   {RC_DDE_MAP, 0, 1.3, 0.5},
                                   {RC_DDE_LIMIT, 0, 1.3, 0.5},
                                   {RC_DDE_CONTINUOUS, 1, 1.3, 0.5},
                                   {RC_DDE_CONTINUOUS, 5, 0.7, 2}};
  rc_random random = test_stream(2);
  for (int k = 0; k < RC_COUNT(timings); k++)
    for (int layers = 1; layers <= 3; layers++)
      for (int f = 0; rc_dde_activation_names[f]; f++)
        check_gradient(&random, timings[k], layers, f);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_worked_gradient_crosses_the_layer_boundary),
      cmocka_unit_test(gradients_match_central_differences),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
