#include <stdlib.h>
#include <string.h>

#include "base/blas.h"
#include "base/memory.h"
#include "dynamics/surrogate.h"
#include "replica/live_attempt.h"
#include "reservoir/loop.h"
#include "reservoir/ridge.h"

void rc_live_release(rc_live_attempt *live) {
  rc_network_release(&live->network);
  for (int task = 0; task < RC_MAX_TASKS; task++) {
    rc_signal_release(&live->signals[task]);
    free(live->noisy[task]);
  }
  free(live->state);
  free(live->labels);
  free(live->degrees);
  free(live->example_states);
}

rc_status rc_live_draw_signals(rc_live_attempt *live) {
  const size_t width = live->experiment->dimension + live->experiment->targets;
  for (int task = 0; task < live->settings->task_count; task++) {
    rc_signal *signal = &live->signals[task];
    const rc_status status =
        rc_source_draw(live->experiment->sources[task], live->request->number, signal);
    if (status == RC_BAD_INPUT) {
      rc_live_fault(live, RC_REASON_ORBIT);
      return RC_OK;
    }
    RC_TRY(status);
    memcpy(live->attempt->scales + task * width, signal->scale, width * sizeof(double));
    memcpy(live->attempt->offsets + task * width, signal->offset, width * sizeof(double));
  }
  return RC_OK;
}

static rc_status build(rc_live_attempt *live) {
  rc_network_spec spec =
      rc_network_spec_of(live->settings, live->experiment->dimension, live->request->number);
  spec.targets = live->experiment->targets;
  rc_verdict *verdict = &live->attempt->verdict;
  RC_ALLOCATE(live->state, spec.matrix.nodes);
  RC_ALLOCATE(live->labels, spec.matrix.nodes);
  size_t window = 0;
  for (int task = 0; task < live->settings->task_count; task++)
    window = RC_MAX(window, (size_t)live->settings->tasks[task].window);
  if (live->request->take_example) RC_ALLOCATE(live->example_states, window * spec.matrix.nodes);
  RC_TRY(rc_network_draw(&spec, live->request->group, &live->network));
  if (live->request->known) {
    rc_attempt_restore(live->attempt, &live->network);
    return RC_OK;
  }
  RC_TRY(rc_network_scale(&live->network, spec.spectral_radius, live->request->poll));
  if (live->network.gain == 0 && spec.spectral_radius > 0)
    rc_live_fault(live, RC_REASON_ZERO_RADIUS);
  verdict->gain = live->network.gain;
  verdict->links = rc_matrix_links(live->network.matrix);
  snprintf(verdict->blas_core, sizeof verdict->blas_core, "%s", rc_blas_core());
  return RC_OK;
}

rc_status rc_live_cue(rc_live_attempt *live, int task) {
  const rc_source_info *info = &live->experiment->info[task];
  const double *truth = live->signals[task].values + (size_t)info->training_steps * info->dimension;
  const int lead = rc_warm_start_steps(live->settings);
  const size_t nodes = live->network.nodes;
  if (live->settings->task_count > 1) rc_live_draw_state(live, 1 + task);
  rc_network_set_label(&live->network, rc_task_label(live->settings, task));
  RC_TRY(rc_drive(&live->network, truth, lead, live->state, NULL));
  memcpy(live->attempt->states + task * nodes, live->state, nodes * sizeof(double));
  return RC_OK;
}

rc_status rc_attempt_run(const rc_attempt_request *request, rc_attempt *attempt) {
  const rc_settings *settings = &request->experiment->settings;
  RC_SCOPED(rc_live_release)
  rc_live_attempt live = {.request = request,
                          .experiment = request->experiment,
                          .settings = settings,
                          .attempt = attempt};
  RC_TRY(rc_live_draw_signals(&live));
  RC_TRY(build(&live));
  if (rc_verdict_has_network(&attempt->verdict)) RC_TRY(rc_live_train(&live));
  if (!rc_verdict_has_network(&attempt->verdict)) return RC_OK;
  for (int task = 0; task < settings->task_count; task++) {
    RC_TRY(rc_live_cue(&live, task));
    RC_TRY(live.network.infers ? rc_live_infer(&live) : rc_live_recall(&live, task));
    const char *switch_from = settings->label_switch.from;
    if (switch_from && rc_settings_find_task(settings, switch_from) == task)
      RC_TRY(rc_live_recall(&live, settings->task_count));
  }
  attempt->verdict.accepted = rc_live_is_acceptable(&live);
  for (int task = 0; attempt->verdict.accepted && task < settings->task_count; task++)
    RC_TRY(rc_live_controls(&live, task));
  return RC_OK;
}

rc_status rc_attempt_replay(rc_attempt_request request, rc_attempt *attempt) {
  RC_AUTO rc_census *censuses = NULL;
  rc_record records[RC_MAX_RECALLS] = {0};
  request.census_count = rc_recall_count(&request.experiment->settings);
  RC_ALLOCATE(censuses, request.census_count);
  for (int recall = 0; recall < request.census_count; recall++) {
    censuses[recall] = rc_census_of(request.experiment, 0, recall);
    /* The least that has the window clustered. */
    censuses[recall].wanted = (rc_wanted){recall, .lengths[RC_TRAINED][RC_SILENT] = 1};
  }
  request.censuses = censuses;
  request.census_records = records;
  request.known = attempt->verdict.accepted;
  const rc_status status = rc_attempt_run(&request, attempt);
  for (int recall = 0; recall < request.census_count; recall++) rc_record_release(&records[recall]);
  return status;
}

size_t rc_replica_bytes(const rc_experiment *experiment, int census_count,
                        const rc_census *censuses, int group_size) {
  const rc_settings *settings = &experiment->settings;
  const rc_network_spec network = rc_network_spec_of(settings, experiment->dimension, 0);
  const rc_ridge_spec ridge = rc_ridge_spec_of(experiment);
  /* The regression is over before the surrogate is drawn. */
  size_t bytes = rc_matrix_bytes(&network.matrix, group_size) +
                 RC_MAX(rc_ridge_bytes(&ridge, group_size),
                        rc_surrogate_bytes(ridge.rows + settings->protocol.washout)) +
                 rc_census_bytes(census_count, censuses, group_size) +
                 3 * rc_attempt_bytes(experiment);
  for (int task = 0; task < settings->task_count; task++)
    bytes += rc_source_bytes(&experiment->info[task], &settings->protocol);
  return bytes + sizeof(double) * network.inputs *
                     (ridge.rows + 3 * (size_t)rc_closed_loop_steps(settings));
}
