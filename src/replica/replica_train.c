/* The training pass: regression, and beside it the control and the conditional exponent. */
#include <string.h>

#include "base/memory.h"
#include "kernels/kernel.h"
#include "replica/replica_run.h"
#include "reservoir/loop.h"
#include "reservoir/ridge.h"
#include "reservoir/tangent.h"

typedef struct {
  rc_run *run;
  const double *clean; /* the task's signal, without noise */
  rc_ridge *ridge;     /* NULL if the readout is known */
  double *features;
  rc_recorder control;
  rc_tangent tangent;
} training_pass;

static void release_pass(training_pass *pass) {
  rc_recorder_release(&pass->control);
  rc_tangent_release(&pass->tangent);
}

static rc_status see_training_state(void *context, int step, const double *state) {
  training_pass *pass = context;
  const rc_network *network = &pass->run->network;
  const bool washed_out = step >= pass->run->settings->protocol.washout;
  rc_recorder_see(&pass->control, step, state);
  if (pass->tangent.network) rc_tangent_follow(&pass->tangent, state, washed_out);
  if (!washed_out || !pass->ridge) return RC_OK;
  rc_kernel_features(network->nodes, state, pass->features);
  return rc_ridge_add(pass->ridge, pass->features,
                      pass->clean + (size_t)(step + 1) * network->inputs);
}

static void add_noise(const rc_run *run, int task, size_t count, double *inputs) {
  const double noise = run->settings->training.noise;
  rc_random random = rc_run_random(run, RC_DRAW_NOISE, task);
  for (size_t i = 0; noise > 0 && i < count; i++) inputs[i] += noise * rc_random_gaussian(&random);
}

static rc_status drive_task(rc_run *run, int task, rc_ridge *ridge) {
  const rc_source_info *info = &run->experiment->info[task];
  const int washout = run->settings->protocol.washout;
  const size_t values = (size_t)info->training_steps * info->dimension;
  RC_AUTO double *inputs = NULL, *features = NULL;
  RC_ALLOCATE(inputs, values);
  RC_ALLOCATE(features, run->network.nodes);
  memcpy(inputs, run->signals[task].values, values * sizeof *inputs);
  add_noise(run, task, values, inputs);

  rc_random place = rc_run_random(run, RC_DRAW_CONTROL, task);
  RC_SCOPED(release_pass)
  training_pass pass = {.run = run,
                        .clean = run->signals[task].values,
                        .ridge = ridge,
                        .features = features,
                        .control = {.recall = task,
                                    .driven = true,
                                    .room = {washout, info->training_steps - washout},
                                    .position = rc_random_uniform(&place),
                                    .censuses = &run->replica->censuses}};
  RC_TRY(rc_recorder_begin(&pass.control, run->replica->group));
  if (run->settings->diagnostics.exponents)
    RC_TRY(rc_tangent_create(&run->network, false, rc_run_random(run, RC_DRAW_TANGENT, task),
                             &pass.tangent));

  rc_network_set_label(&run->network, rc_task_label(run->settings, task));
  RC_TRY(rc_drive(&run->network, inputs, info->training_steps, run->state,
                  &(rc_observer){see_training_state, &pass, run->replica->poll}));
  run->attempt->scores[task].conditional_exponent = rc_tangent_exponent(&pass.tangent) / info->dt;
  return rc_recorder_count(&pass.control, run->replica->poll, run->labels);
}

static rc_status drive_tasks(rc_run *run, rc_ridge *ridge) {
  rc_run_draw_state(run, 0);
  for (int task = 0; task < run->settings->task_count; task++) RC_TRY(drive_task(run, task, ridge));
  return RC_OK;
}

static rc_status restore_training(rc_run *run) {
  memcpy(run->state, run->attempt->states, sizeof(double) * run->network.nodes);
  for (int i = 0; i < run->replica->censuses.count; i++)
    if (run->replica->censuses.items[i].spec.control) return drive_tasks(run, NULL);
  return RC_OK;
}

rc_status rc_run_train(rc_run *run) {
  if (run->replica->known) return restore_training(run);
  const rc_network *network = &run->network;
  const rc_ridge_spec spec = rc_ridge_spec_of(run->experiment);
  RC_SCOPED(rc_ridge_release) rc_ridge *ridge = NULL;
  RC_TRY(rc_ridge_create(&spec, run->replica->group, run->replica->poll, &ridge));
  RC_TRY(drive_tasks(run, ridge));
  bool solved;
  RC_TRY(rc_ridge_solve(ridge, network->readout, &solved));
  run->attempt->verdict->ridge = rc_ridge_used(ridge);
  if (!solved) rc_run_fault(run, RC_REASON_SINGULAR);
  memcpy(run->attempt->readout, network->readout,
         sizeof(double) * network->inputs * network->nodes);
  return RC_OK;
}
