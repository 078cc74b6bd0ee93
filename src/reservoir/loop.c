#include "reservoir/loop.h"

#include <string.h>

#include "base/memory.h"

/* A few milliseconds' worth. Counting steps, not time, keeps the members of a group together. */
static int steps_between_polls(const rc_network *network) {
  const double weights = (double)network->nodes * network->nodes;
  return (int)RC_MAX(1, RC_MIN(1024, 4e8 / weights));
}

static rc_status observe(const rc_network *network, const rc_observer *observer, int step,
                         const double *state) {
  if (!observer) return RC_OK;
  if (observer->see) RC_TRY(observer->see(observer->context, step, state));
  return step % steps_between_polls(network) == 0 ? rc_poll_call(observer->poll) : RC_OK;
}

rc_status rc_drive(rc_network *network, const double *inputs, int steps, double *state,
                   const rc_observer *observer) {
  if (network->stand_in.drive)
    return network->stand_in.drive(network->stand_in.context, network->label, inputs, steps, state,
                                   observer);
  rc_matrix_expect_states(network->matrix, steps);
  for (int step = 0; step < steps; step++) {
    rc_network_step(network, inputs + (size_t)step * network->inputs, state);
    RC_TRY(observe(network, observer, step, state));
  }
  return RC_OK;
}

rc_status rc_closed_loop(rc_network *network, int steps, double *state, double *outputs,
                         const rc_observer *observer) {
  const size_t state_bytes = network->nodes * sizeof *state,
               output_bytes = network->inputs * sizeof *outputs;
  RC_AUTO double *before = NULL;
  RC_ALLOCATE(before, network->nodes);
  rc_matrix_expect_states(network->matrix, steps);
  /* Failed readouts often fall into a fixed point, and from there no step needs computing. */
  bool at_rest = false;
  for (int step = 0; step < steps; step++) {
    double *output = outputs + (size_t)step * network->inputs;
    rc_network_output(network, state, output);
    if (!at_rest) {
      const bool may_rest = step > 0 && !memcmp(output, output - network->inputs, output_bytes);
      if (may_rest) memcpy(before, state, state_bytes);
      rc_network_step(network, output, state);
      at_rest = may_rest && !memcmp(before, state, state_bytes);
    }
    RC_TRY(observe(network, observer, step, state));
  }
  return RC_OK;
}
