/* The training pass: regression, and beside it what is measured of the driven reservoir. */
#include <string.h>

#include "base/memory.h"
#include "kernels/kernel.h"
#include "replica/pass.h"
#include "reservoir/loop.h"
#include "reservoir/ridge.h"

typedef struct {
  rc_pass *pass;
  rc_ridge *ridge; /* NULL if the readout is known */
  double *features;
} training;

static rc_status see_training_state(void *context, int step, const double *state) {
  const training *self = context;
  const rc_live_attempt *live = self->pass->live;
  RC_TRY(rc_pass_see(self->pass, step, state));
  if (step < live->settings->protocol.washout || !self->ridge) return RC_OK;
  rc_kernel_features(live->network.nodes, state, self->features);
  const double *clean = live->signals[self->pass->task].values;
  return rc_ridge_add(self->ridge, self->features,
                      clean + (size_t)(step + 1) * live->network.inputs);
}

rc_status rc_live_training_inputs(const rc_live_attempt *live, int task, double **inputs) {
  const size_t count = (size_t)live->experiment->info[task].training_steps * live->network.inputs;
  RC_ALLOCATE(*inputs, count);
  memcpy(*inputs, live->signals[task].values, count * sizeof **inputs);
  const double noise = live->settings->training.noise;
  rc_random random = rc_live_random(live, RC_DRAW_NOISE, task);
  for (size_t i = 0; noise > 0 && i < count; i++)
    (*inputs)[i] += noise * rc_random_gaussian(&random);
  return RC_OK;
}

rc_status rc_live_drive(rc_live_attempt *live, int task, const double *inputs, int steps,
                        const rc_observer *observer) {
  const double label = rc_task_label(live->settings, task);
  if (live->stand_in.drive)
    return live->stand_in.drive(live->stand_in.context, label, inputs, steps, live->state,
                                observer);
  rc_network_set_label(&live->network, label);
  return rc_drive(&live->network, inputs, steps, live->state, observer);
}

static rc_status drive_task(rc_live_attempt *live, int task, rc_ridge *ridge) {
  const rc_source_info *info = &live->experiment->info[task];
  RC_AUTO double *inputs = NULL, *features = NULL;
  RC_TRY(rc_live_training_inputs(live, task, &inputs));
  RC_ALLOCATE(features, live->network.nodes);
  RC_SCOPED(rc_pass_release) rc_pass pass = rc_training_pass(live, task, RC_DRIVEN);
  RC_TRY(rc_pass_begin(&pass));
  RC_TRY(rc_live_drive(live, task, inputs, info->training_steps,
                       &(rc_observer){see_training_state, &(training){&pass, ridge, features},
                                      live->request->poll}));
  return rc_pass_finish(&pass, true);
}

static rc_status drive_tasks(rc_live_attempt *live, rc_ridge *ridge) {
  rc_live_draw_state(live, 0);
  for (int task = 0; task < live->settings->task_count; task++)
    RC_TRY(drive_task(live, task, ridge));
  return RC_OK;
}

static rc_status restore_training(rc_live_attempt *live) {
  memcpy(live->state, live->attempt->states, sizeof(double) * live->network.nodes);
  for (int task = 0; task < live->settings->task_count; task++) {
    RC_SCOPED(rc_pass_release) rc_pass pass = {live, task, task, .condition = RC_DRIVEN};
    RC_TRY(rc_pass_begin(&pass));
    if (pass.probe_count == 0) continue;
    rc_pass_release(&pass);
    return drive_tasks(live, NULL);
  }
  return RC_OK;
}

rc_status rc_live_train(rc_live_attempt *live) {
  if (live->request->known) return restore_training(live);
  const rc_network *network = &live->network;
  const rc_ridge_spec spec = rc_ridge_spec_of(live->experiment);
  RC_SCOPED(rc_ridge_release) rc_ridge *ridge = NULL;
  RC_TRY(rc_ridge_create(&spec, live->request->group, live->request->poll, &ridge));
  RC_TRY(drive_tasks(live, ridge));
  bool solved;
  RC_TRY(rc_ridge_solve(ridge, network->readout, &solved));
  live->attempt->verdict.ridge = rc_ridge_used(ridge);
  if (!solved) rc_live_fault(live, RC_REASON_SINGULAR);
  memcpy(live->attempt->readout, network->readout,
         sizeof(double) * network->inputs * network->nodes);
  return RC_OK;
}
