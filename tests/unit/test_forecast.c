/* Forecasts through the library, which has no limit on a network's inputs. */
#include "matrices.h"
#include "reservoir/forecast.h"

/* Without links or leak the state is tanh(W_in u), so the forecast has a closed form. */
static void a_network_may_have_thousands_of_inputs(void **state) {
  (void)state;
  enum { NODES = 6, INPUTS = 3000 };
  const rc_network_spec spec = {
      .matrix = spec_of(0, NODES, 0, 0), .inputs = INPUTS, .input_scale = 0.01, .leak = 1};
  RC_SCOPED(rc_network_release) rc_network network = {0};
  assert_ok(rc_network_draw(&spec, rc_group_alone(), &network));
  RC_AUTO double *raw = random_vector(INPUTS, 0), *offset = random_vector(INPUTS, 1);
  RC_AUTO double *scale = rc_allocate(INPUTS, sizeof *scale);
  RC_AUTO double *forecast = rc_allocate(INPUTS, sizeof *forecast);
  double drive = 0, nodes[NODES] = {0};
  for (int i = 0; i < INPUTS; i++) {
    scale[i] = 2;
    network.readout[i * NODES] = i;
    drive += network.input_weights[i * NODES] * (raw[i] - offset[i]) / 2;
  }
  const rc_forecast_plan plan = {.history = raw, .history_rows = 1, .closed_steps = 1};
  rc_reservoir reservoir = {.network = network, .state = nodes, .units = {scale, offset, 0}};
  assert_ok(rc_forecast_run(&reservoir, &plan, forecast));
  for (int i = 0; i < INPUTS; i++) assert_near(forecast[i], 2 * i * tanh(drive) + offset[i], 1e-9);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(a_network_may_have_thousands_of_inputs)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
