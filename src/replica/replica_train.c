/* The training pass: regression, and beside it what is measured of the driven reservoir. */
#include <string.h>

#include "base/memory.h"
#include "replica/pass.h"

rc_status rc_live_training_inputs(rc_live_attempt *live, int task, const double **inputs) {
  const size_t count = (size_t)live->experiment->info[task].training_steps * live->network.inputs;
  const double noise = live->settings->training.noise;
  if (noise > 0 && !live->noisy[task]) {
    RC_ALLOCATE(live->noisy[task], count);
    memcpy(live->noisy[task], live->signals[task].values, count * sizeof **inputs);
    rc_add_noise(noise, rc_live_random(live, RC_DRAW_NOISE, task), count, live->noisy[task]);
  }
  *inputs = live->noisy[task] ?: live->signals[task].values;
  return RC_OK;
}

rc_lesson rc_live_lesson(const rc_live_attempt *live, int task, const double *inputs,
                         rc_span steps) {
  const rc_signal *signal = &live->signals[task];
  return (rc_lesson){inputs ?: signal->values,
                     signal->targets ?: signal->values + live->network.inputs, signal->ages,
                     live->settings->protocol.washout, steps};
}

static rc_status drive_task(rc_live_attempt *live, int task, rc_ridge *ridge) {
  const double *inputs;
  RC_TRY(rc_live_training_inputs(live, task, &inputs));
  const rc_lesson lesson =
      rc_live_lesson(live, task, inputs, (rc_span){0, live->experiment->info[task].training_steps});
  RC_SCOPED(rc_pass_release) rc_pass pass = rc_training_pass(live, task, RC_DRIVEN);
  RC_TRY(rc_pass_begin(&pass));
  rc_network_set_label(&live->network, rc_task_label(live->settings, task));
  RC_TRY(rc_lesson_teach(&live->network, &lesson, live->state, ridge,
                         &(rc_observer){rc_pass_see, &pass, live->request->poll}));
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
         sizeof(double) * network->outputs * network->nodes);
  return RC_OK;
}
