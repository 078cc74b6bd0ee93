/* One closed loop: run it, validate it, and count its clusters. */
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "replica/replica_run.h"
#include "reservoir/forecast.h"
#include "reservoir/loop.h"
#include "reservoir/tangent.h"

typedef struct {
  rc_run *run;
  int task;
  rc_recorder recorder;
  rc_tangent tangent;
  rc_example example;
} closed_pass;

static void release_pass(closed_pass *pass) {
  rc_recorder_release(&pass->recorder);
  rc_tangent_release(&pass->tangent);
  free(pass->example.forecast);
  free(pass->example.truth);
  free(pass->example.states);
}

static rc_status see_closed_state(void *context, int step, const double *state) {
  closed_pass *pass = context;
  const rc_settings *settings = pass->run->settings;
  rc_recorder_see(&pass->recorder, step, state);
  if (pass->tangent.network)
    rc_tangent_follow(&pass->tangent, state, step >= settings->protocol.washout);
  const int row = step - settings->tasks[pass->task].window_start,
            nodes = settings->reservoir.nodes;
  if (pass->example.states && row >= 0 && row < settings->tasks[pass->task].window)
    for (int i = 0; i < nodes; i++) pass->example.states[(size_t)row * nodes + i] = (float)state[i];
  return RC_OK;
}

static rc_status validate(rc_run *run, int recall, int task, const double *outputs) {
  const rc_settings *settings = run->settings;
  const rc_source_info *info = &run->experiment->info[task];
  rc_quality quality;
  RC_TRY(rc_source_judge(run->experiment->sources[task], &run->signals[task],
                         rc_warm_start_steps(settings), outputs, &quality));
  rc_score *score = &run->attempt->scores[recall];
  score->deviation = quality.deviation;
  score->d0 = quality.d0;
  if (recall != task) return RC_OK; /* a switch follows no true orbit, and decides nothing */
  score->valid_time = quality.valid_time;
  if (quality.at_rest || !(fabs(quality.deviation - quality.d0) < info->deviation_tolerance))
    rc_run_fault(run, RC_REASON_DEVIATION);
  /* A short warm start is too little to forecast from, so several tasks are spared this test. */
  const bool too_short = settings->task_count == 1 && !(quality.valid_time >= info->min_valid_time);
  if (too_short || rc_valid_time_is_void(settings, task, quality.valid_time))
    rc_run_fault(run, RC_REASON_VALID_TIME);
  return RC_OK;
}

static rc_status give_example(closed_pass *pass, const double *outputs) {
  const rc_run *run = pass->run;
  const rc_source_info *info = &run->experiment->info[pass->task];
  const rc_signal *signal = &run->signals[pass->task];
  const int lead = rc_warm_start_steps(run->settings), steps = rc_closed_loop_steps(run->settings);
  const size_t dimension = info->dimension, known = RC_MAX(0, info->truth_steps - lead) * dimension;
  rc_example *example = &pass->example;
  RC_ALLOCATE(example->forecast, steps * dimension);
  RC_ALLOCATE(example->truth, steps * dimension);
  for (size_t i = 0; i < steps * dimension; i++) {
    example->forecast[i] = outputs[i];
    example->truth[i] =
        i < known ? signal->values[(info->training_steps + lead) * dimension + i] : NAN;
  }
  const rc_units units = {signal->scale, signal->offset,
                          run->settings->tasks[pass->task].signal.shift};
  rc_units_restore(&units, info->dimension, steps, example->forecast);
  rc_units_restore(&units, info->dimension, steps, example->truth);
  example->labels = run->labels;
  return run->replica->take_example(run->replica->example_context, example);
}

rc_status rc_run_recall(rc_run *run, int recall) {
  const rc_replica *replica = run->replica;
  const int task = rc_recall_task(run->settings, recall),
            steps = rc_closed_loop_steps(run->settings);
  RC_SCOPED(release_pass)
  closed_pass pass = {.run = run,
                      .task = task,
                      .recorder = {.recall = recall, .censuses = &replica->censuses},
                      .example = {.recall = recall}};
  RC_AUTO double *outputs = NULL;
  RC_ALLOCATE(outputs, (size_t)steps * run->network.inputs);
  RC_TRY(rc_recorder_begin(&pass.recorder, replica->group));
  if (run->settings->diagnostics.exponents && !replica->known)
    RC_TRY(rc_tangent_create(&run->network, true, rc_run_random(run, RC_DRAW_TANGENT, task),
                             &pass.tangent));
  if (replica->take_example)
    RC_ALLOCATE(pass.example.states,
                (size_t)run->settings->tasks[task].window * run->network.nodes);

  rc_network_set_label(&run->network, rc_task_label(run->settings, task));
  RC_TRY(rc_closed_loop(&run->network, steps, run->state, outputs,
                        &(rc_observer){see_closed_state, &pass, replica->poll}));
  if (!replica->known) {
    run->attempt->scores[recall].closed_loop_exponent =
        rc_tangent_exponent(&pass.tangent) / run->experiment->info[task].dt;
    RC_TRY(validate(run, recall, task, outputs));
  }
  if (rc_run_is_acceptable(run) || replica->take_example)
    RC_TRY(rc_recorder_count(&pass.recorder, replica->poll, run->labels));
  return replica->take_example ? give_example(&pass, outputs) : RC_OK;
}
