/* The controls that need a pass of their own. Each differs from the driven one in one thing. */
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "dynamics/surrogate.h"
#include "replica/pass.h"

/* From the first step of any window to the last. */
static rc_span windows_span(const rc_pass *pass) {
  int first = INT32_MAX, end = 0;
  for (int i = 0; i < pass->window_count; i++) {
    first = RC_MIN(first, pass->windows[i].steps.first);
    end = RC_MAX(end, pass->windows[i].steps.first + pass->windows[i].steps.count);
  }
  return (rc_span){first, end - first};
}

static rc_status drive(rc_pass *pass, rc_network *network, rc_lesson lesson) {
  rc_live_attempt *live = pass->live;
  rc_network_set_label(network, rc_task_label(live->settings, pass->task));
  RC_TRY(rc_lesson_teach(network, &lesson, live->state, NULL,
                         &(rc_observer){rc_pass_see, pass, live->request->poll}));
  return rc_pass_finish(pass, true);
}

/* In the driven control's own window. Without links only the leak remembers, so what lies further
 * back than it takes to fall below rounding is skipped. */
static rc_status run_unlinked(rc_pass *pass, const double *inputs) {
  rc_network unlinked = pass->live->network;
  unlinked.gain = 0;
  const rc_span span = windows_span(pass);
  const double memory = ceil(log(1e-20) / log1p(-unlinked.leak));
  rc_live_draw_state(pass->live, 0);
  const int first = (int)fmax(0, span.first - memory);
  return drive(pass, &unlinked,
               rc_live_lesson(pass->live, pass->task, inputs,
                              (rc_span){first, span.first + span.count - first}));
}

/* It starts from a state that the true signal led to, which leaves less to wash out. */
static rc_status run_surrogate(rc_pass *pass, const double *inputs) {
  rc_live_attempt *live = pass->live;
  const size_t nodes = live->network.nodes;
  const rc_span span = windows_span(pass);
  const int steps = span.first + span.count;
  RC_AUTO double *surrogate = NULL;
  RC_ALLOCATE(surrogate, (size_t)steps * live->network.inputs);
  const rc_span piece = live->experiment->info[pass->task].longest_piece;
  RC_TRY(rc_surrogate_draw(inputs + (size_t)piece.first * live->network.inputs, piece.count,
                           live->network.inputs, rc_live_random(live, RC_DRAW_PHASES, pass->task),
                           steps, surrogate));
  memcpy(live->state, live->attempt->states + pass->task * nodes, nodes * sizeof(double));
  return drive(pass, &live->network, (rc_lesson){surrogate, .steps = {0, steps}});
}

rc_status rc_live_controls(rc_live_attempt *live, int task) {
  for (rc_condition control = RC_UNLINKED; control <= RC_SURROGATE; control++) {
    RC_SCOPED(rc_pass_release) rc_pass pass = rc_training_pass(live, task, control);
    if (control == RC_SURROGATE)
      pass.position = 0, pass.room.first = live->settings->protocol.washout;
    RC_TRY(rc_pass_begin(&pass));
    if (pass.probe_count == 0) continue;
    const double *inputs;
    RC_TRY(rc_live_training_inputs(live, task, &inputs));
    RC_TRY(control == RC_UNLINKED ? run_unlinked(&pass, inputs) : run_surrogate(&pass, inputs));
  }
  return RC_OK;
}
