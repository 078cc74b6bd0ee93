/* One closed loop: run it, validate it, and count its clusters. Or the inference in its place. */
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "dynamics/units.h"
#include "replica/pass.h"

typedef struct {
  rc_pass pass;
  rc_example example;
} closed_loop;

static void release_loop(closed_loop *loop) {
  rc_pass_release(&loop->pass);
  free(loop->example.forecast);
  free(loop->example.truth);
  free(loop->example.inputs);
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

/* `rows` rows in the signal's own units, of which those past the `known` ones are NAN. The columns
 * are the signal's from `first` on. */
static rc_status restored(const rc_pass *pass, const double *values, int known, int first,
                          int width, double **copy) {
  const rc_signal *signal = &pass->live->signals[pass->task];
  const size_t rows = rc_recall_steps(pass->live->experiment);
  RC_ALLOCATE(*copy, rows * width);
  for (size_t i = 0; i < rows * width; i++)
    (*copy)[i] = i < (size_t)known * width ? values[i] : NAN;
  rc_units_restore(&(rc_units){signal->scale + first, signal->offset + first,
                               pass->live->settings->tasks[pass->task].signal.shift},
                   width, rows, *copy);
  return RC_OK;
}

static rc_status give_example(const rc_pass *pass, rc_example *example) {
  const rc_live_attempt *live = pass->live;
  const rc_source_info *info = &live->experiment->info[pass->task];
  const rc_signal *signal = &live->signals[pass->task];
  const int lead = rc_warm_start_steps(live->settings), steps = rc_recall_steps(live->experiment),
            width = live->network.outputs, first = info->targets ? info->dimension : 0,
            known = info->targets ? steps : RC_MAX(0, info->truth_steps - lead);
  const size_t start = (size_t)info->training_steps + lead;
  RC_TRY(restored(pass, pass->outputs, steps, first, width, &example->forecast));
  RC_TRY(restored(pass, (signal->targets ?: signal->values) + start * width, known, first, width,
                  &example->truth));
  if (info->targets)
    RC_TRY(restored(pass, signal->values + start * first, steps, 0, first, &example->inputs));
  example->states = live->example_states;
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

  rc_network_set_label(&live->network, rc_task_label(live->settings, task));
  RC_TRY(rc_closed_loop(&live->network, steps, live->state, outputs,
                        &(rc_observer){rc_pass_see, pass, request->poll}));
  RC_TRY(rc_source_judge(live->experiment->sources[task], &live->signals[task],
                         rc_warm_start_steps(live->settings), outputs, &pass->quality));
  /* A switch follows no true orbit, and decides nothing. */
  if (!request->known && recall == task) validate(live, task, pass->quality);
  RC_TRY(rc_pass_finish(pass, rc_live_is_acceptable(live) || request->take_example));
  return request->take_example ? give_example(pass, &loop.example) : RC_OK;
}

rc_status rc_live_infer(rc_live_attempt *live) {
  const rc_attempt_request *request = live->request;
  const rc_source_info *info = &live->experiment->info[0];
  RC_AUTO double *outputs = NULL;
  RC_ALLOCATE(outputs, (size_t)info->held_out * info->targets);
  RC_SCOPED(release_loop) closed_loop test = {.pass = {live, .outputs = outputs}};
  rc_pass *pass = &test.pass;
  pass->quality = (rc_quality){.valid_time = NAN, .deviation = NAN, .d0 = NAN};
  RC_TRY(rc_pass_begin(pass));
  if (pass->probe_count == 0 && !request->take_example) return RC_OK;
  const rc_lesson held_out =
      rc_live_lesson(live, 0, NULL, (rc_span){info->training_steps, info->held_out});
  RC_TRY(rc_lesson_test(&live->network, &held_out, live->state, request->poll, outputs,
                        &pass->target_error));
  if (!request->known && !(pass->target_error < live->settings->protocol.max_target_error))
    rc_live_fault(live, RC_REASON_TARGET_ERROR);
  RC_TRY(rc_pass_finish(pass, false));
  return request->take_example ? give_example(pass, &test.example) : RC_OK;
}
