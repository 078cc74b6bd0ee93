#include "replica/refit.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "dde/run.h"
#include "replica/live_attempt.h"

typedef struct {
  rc_dde_network *network;
  rc_dde_emulator *emulator;
} equation;

static void release_equation(equation *self) {
  rc_dde_emulator_release(&self->emulator);
}

static rc_status drive(void *context, double label, const double *inputs, int steps, double *state,
                       const rc_observer *observer) {
  const equation *self = context;
  const double *nodes = rc_dde_emulator_nodes(self->emulator);
  const size_t bytes = self->network->nodes * sizeof *state;
  /* The nodes are only samples of the signal, which must go on if they were left alone. */
  if (memcmp(state, nodes, bytes) != 0) rc_dde_emulator_start(self->emulator, state);
  self->network->label = label;
  for (int step = 0; step < steps; step++) {
    rc_dde_emulator_cycle(self->emulator, inputs + (size_t)step * self->network->inputs);
    if (observer) RC_TRY(observer->see(observer->context, step, nodes));
  }
  memcpy(state, nodes, bytes);
  return RC_OK;
}

static void take_readout(rc_network *from, rc_dde_network *network) {
  free(network->output_weights);
  network->output_weights = from->readout;
  from->readout = NULL;
  memset(network->output_bias, 0, network->outputs * sizeof(double));
  for (int i = 0; i < network->nodes; i++) network->squared[i] = rc_is_read_squared(i);
}

rc_status rc_refit_readout(const rc_experiment *experiment, uint32_t attempt,
                           rc_dde_network *network, rc_dde_start *starts) {
  RC_SCOPED(release_equation) equation self = {network, NULL};
  RC_SCOPED(rc_attempt_release) rc_attempt made = {0};
  const rc_attempt_request request = {experiment, attempt, .group = rc_group_alone()};
  RC_SCOPED(rc_live_release)
  rc_live_attempt live = {&request, experiment, &experiment->settings, .attempt = &made};
  RC_TRY(rc_dde_emulator_create(network, &network->timing, &self.emulator));
  RC_TRY(rc_attempt_create(experiment, &made));
  RC_TRY(rc_network_create(network->nodes, network->inputs, network->leak, &live.network));
  live.network.stand_in.drive = drive;
  live.network.stand_in.context = &self;
  RC_ALLOCATE(live.state, network->nodes);
  RC_TRY(rc_live_draw_signals(&live));
  if (rc_verdict_has_network(&made.verdict)) RC_TRY(rc_live_train(&live));
  RC_REQUIRE(rc_verdict_has_network(&made.verdict), RC_FAILED, "the readout cannot be refitted: %s",
             rc_reasons[made.verdict.reason].meaning);
  take_readout(&live.network, network);
  for (int task = 0; task < experiment->settings.task_count; task++) {
    RC_TRY(rc_live_cue(&live, task));
    RC_TRY(rc_dde_emulator_keep(self.emulator, &starts[task]));
  }
  return RC_OK;
}
