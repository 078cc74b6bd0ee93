/* One closed loop: run it, validate it, and count its clusters. */
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "replica/pass.h"
#include "reservoir/forecast.h"
#include "reservoir/loop.h"

typedef struct {
  rc_pass pass;
  rc_example example;
} closed_loop;

static void release_loop(closed_loop *loop) {
  rc_pass_release(&loop->pass);
  free(loop->example.forecast);
  free(loop->example.truth);
  free(loop->example.states);
}

static rc_status see_closed_state(void *context, int step, const double *state) {
  closed_loop *loop = context;
  const rc_settings *settings = loop->pass.live->settings;
  const rc_task_settings *task = &settings->tasks[loop->pass.task];
  const int row = step - task->window_start, nodes = settings->reservoir.nodes;
  if (loop->example.states && row >= 0 && row < task->window)
    for (int i = 0; i < nodes; i++) loop->example.states[(size_t)row * nodes + i] = (float)state[i];
  return rc_pass_see(&loop->pass, step, state);
}

static void validate(rc_live_attempt *live, int task, rc_quality quality) {
  const rc_settings *settings = live->settings;
  const rc_source_info *info = &live->experiment->info[task];
  if (quality.at_rest || !(fabs(quality.deviation - quality.d0) < info->deviation_tolerance))
    rc_live_fault(live, RC_REASON_DEVIATION);
  /* A short warm start is too little to forecast from, so several tasks are spared this test. */
  const bool too_short = settings->task_count == 1 && !(quality.valid_time >= info->min_valid_time);
  if (too_short || rc_valid_time_is_void(settings, task, quality.valid_time))
    rc_live_fault(live, RC_REASON_VALID_TIME);
}

static rc_status give_example(const rc_pass *pass, rc_example *example) {
  const rc_live_attempt *live = pass->live;
  const rc_source_info *info = &live->experiment->info[pass->task];
  const rc_signal *signal = &live->signals[pass->task];
  const int lead = rc_warm_start_steps(live->settings),
            steps = rc_closed_loop_steps(live->settings);
  const size_t dimension = info->dimension, known = RC_MAX(0, info->truth_steps - lead) * dimension;
  RC_ALLOCATE(example->forecast, steps * dimension);
  RC_ALLOCATE(example->truth, steps * dimension);
  for (size_t i = 0; i < steps * dimension; i++) {
    example->forecast[i] = pass->outputs[i];
    example->truth[i] =
        i < known ? signal->values[(info->training_steps + lead) * dimension + i] : NAN;
  }
  const rc_units units = {signal->scale, signal->offset,
                          live->settings->tasks[pass->task].signal.shift};
  rc_units_restore(&units, info->dimension, steps, example->forecast);
  rc_units_restore(&units, info->dimension, steps, example->truth);
  example->labels = live->labels;
  return live->request->take_example(live->request->example_context, example);
}

rc_status rc_live_recall(rc_live_attempt *live, int recall) {
  const rc_attempt_request *request = live->request;
  const int task = rc_recall_task(live->settings, recall),
            steps = rc_closed_loop_steps(live->settings);
  RC_AUTO double *outputs = NULL;
  RC_ALLOCATE(outputs, (size_t)steps * live->network.inputs);
  RC_SCOPED(release_loop)
  closed_loop loop = {{live, recall, task, RC_TRAINED, .outputs = outputs}, {.recall = recall}};
  rc_pass *pass = &loop.pass;
  RC_TRY(rc_pass_begin(pass));
  /* A switch goes on from the state in which another loop ends. */
  if (request->known && pass->probe_count == 0 && !live->settings->label_switch.from) return RC_OK;
  if (request->take_example)
    RC_ALLOCATE(loop.example.states,
                (size_t)live->settings->tasks[task].window * live->network.nodes);

  rc_network_set_label(&live->network, rc_task_label(live->settings, task));
  RC_TRY(rc_closed_loop(&live->network, steps, live->state, outputs,
                        &(rc_observer){see_closed_state, &loop, request->poll}));
  RC_TRY(rc_source_judge(live->experiment->sources[task], &live->signals[task],
                         rc_warm_start_steps(live->settings), outputs, &pass->quality));
  /* A switch follows no true orbit, and decides nothing. */
  if (!request->known && recall == task) validate(live, task, pass->quality);
  RC_TRY(rc_pass_finish(pass, rc_live_is_acceptable(live) || request->take_example));
  return request->take_example ? give_example(pass, &loop.example) : RC_OK;
}
