#include <stdlib.h>
#include <string.h>

#include "base/blas.h"
#include "base/memory.h"
#include "replica/replica_run.h"
#include "reservoir/forecast.h"
#include "reservoir/loop.h"
#include "reservoir/ridge.h"

static void release_run(rc_run *run) {
  rc_network_release(&run->network);
  for (int task = 0; task < RC_MAX_TASKS; task++) rc_signal_release(&run->signals[task]);
  free(run->state);
  free(run->labels);
}

static rc_status draw_signals(rc_run *run) {
  const size_t dimension = run->experiment->dimension;
  for (int task = 0; task < run->settings->task_count; task++) {
    rc_signal *signal = &run->signals[task];
    const rc_status status =
        rc_source_draw(run->experiment->sources[task], run->replica->number, signal);
    if (status == RC_BAD_INPUT) {
      rc_run_fault(run, RC_REASON_ORBIT);
      return RC_OK;
    }
    RC_TRY(status);
    memcpy(run->attempt->scales + task * dimension, signal->scale, dimension * sizeof(double));
    memcpy(run->attempt->offsets + task * dimension, signal->offset, dimension * sizeof(double));
  }
  return RC_OK;
}

static rc_status build(rc_run *run) {
  const rc_network_spec spec =
      rc_network_spec_of(run->settings, run->experiment->dimension, run->replica->number);
  rc_verdict *verdict = run->attempt->verdict;
  RC_ALLOCATE(run->state, spec.matrix.nodes);
  RC_ALLOCATE(run->labels, spec.matrix.nodes);
  RC_TRY(rc_network_draw(&spec, run->replica->group, &run->network));
  if (run->replica->known) {
    rc_attempt_restore(run->attempt, &run->network);
    return RC_OK;
  }
  RC_TRY(rc_network_scale(&run->network, spec.spectral_radius, run->replica->poll));
  if (run->network.gain == 0 && spec.spectral_radius > 0) rc_run_fault(run, RC_REASON_ZERO_RADIUS);
  verdict->gain = run->network.gain;
  verdict->links = rc_matrix_links(run->network.matrix);
  snprintf(verdict->blas_core, sizeof verdict->blas_core, "%s", rc_blas_core());
  return RC_OK;
}

/* Brings the state to where the task's closed loop starts, and keeps it. */
static rc_status cue(rc_run *run, int task) {
  const rc_source_info *info = &run->experiment->info[task];
  const double *truth = run->signals[task].values + (size_t)info->training_steps * info->dimension;
  const int lead = rc_warm_start_steps(run->settings);
  const size_t nodes = run->network.nodes;
  rc_network_set_label(&run->network, rc_task_label(run->settings, task));
  if (run->settings->task_count > 1) rc_run_draw_state(run, 1 + task);
  RC_TRY(rc_drive(&run->network, truth, lead, run->state, NULL));
  memcpy(run->attempt->states + task * nodes, run->state, nodes * sizeof(double));
  const int held_out = RC_MIN(run->settings->protocol.one_step, info->truth_steps - lead);
  if (held_out <= 0) return RC_OK;
  return rc_one_step_error(&run->network, truth + (size_t)lead * info->dimension, held_out,
                           run->state, run->replica->poll,
                           &run->attempt->scores[task].one_step_error);
}

rc_status rc_replica_run(const rc_replica *replica, rc_attempt *attempt) {
  const rc_settings *settings = &replica->experiment->settings;
  RC_SCOPED(release_run)
  rc_run run = {.replica = replica,
                .experiment = replica->experiment,
                .settings = settings,
                .attempt = attempt};
  RC_TRY(draw_signals(&run));
  RC_TRY(build(&run));
  if (rc_verdict_has_network(attempt->verdict)) RC_TRY(rc_run_train(&run));
  if (!rc_verdict_has_network(attempt->verdict)) return RC_OK;
  for (int task = 0; task < settings->task_count; task++) {
    RC_TRY(cue(&run, task));
    RC_TRY(rc_run_recall(&run, task));
    const char *switch_from = settings->label_switch.from;
    if (switch_from && rc_settings_find_task(settings, switch_from) == task)
      RC_TRY(rc_run_recall(&run, settings->task_count));
  }
  attempt->verdict->accepted = rc_run_is_acceptable(&run);
  return RC_OK;
}

size_t rc_replica_bytes(const rc_experiment *experiment, int census_count,
                        const rc_census_spec *censuses, int group_size) {
  const rc_settings *settings = &experiment->settings;
  const rc_network_spec network = rc_network_spec_of(settings, experiment->dimension, 0);
  const rc_ridge_spec ridge = rc_ridge_spec_of(experiment);
  size_t bytes = rc_matrix_bytes(&network.matrix, group_size) + rc_ridge_bytes(&ridge, group_size) +
                 rc_recorder_bytes(census_count, censuses, group_size) +
                 3 * rc_attempt_bytes(experiment);
  for (int i = 0; i < census_count; i++) bytes += rc_census_bytes(&censuses[i]);
  for (int task = 0; task < settings->task_count; task++)
    bytes += rc_source_bytes(&experiment->info[task], &settings->protocol);
  return bytes + sizeof(double) * network.inputs *
                     (ridge.rows + 3 * (size_t)rc_closed_loop_steps(settings));
}
