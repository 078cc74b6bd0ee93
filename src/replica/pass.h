/* A pass is one run of the network in one condition. It shows the states to every measurement that
 * is wanted there and that its record lacks, and keeps each window that they need once. */
#pragma once

#include "replica/live_attempt.h"

typedef struct {
  rc_live_attempt *live;
  int recall, task;
  rc_condition condition;
  /* If not empty, windows do not lie at window_start but in these steps, `position` (0 to 1) of the
   * way through. */
  rc_span room;
  double position;
  /* Of a closed loop, once it has run. */
  const double *outputs; /* steps x dimension */
  rc_quality quality;
  double target_error; /* or of the inference that takes its place */

  int32_t silent; /* of the window being measured, whose clusters are in live->labels */
  int probe_count, follower_count, window_count;
  rc_probe *probes;
  struct rc_pass_window {
    rc_span steps;
    rc_window *states;
  } * windows;
} rc_pass;

/* One measurement being taken. */
struct rc_probe {
  const rc_pass *pass;
  rc_quantity quantity;
  rc_record *record;
  const rc_census *census; /* NULL for RC_EACH_ATTEMPT, like the window */
  rc_window *window;
  void *memory;
};

/* One whose windows lie at the attempt's own random place in the training steps. */
rc_pass rc_training_pass(rc_live_attempt *live, int task, rc_condition condition);
/* The caller sets the fields down to `position`. */
rc_status rc_pass_begin(rc_pass *pass);
/* An rc_observer's `see`, with the pass as its context. */
rc_status rc_pass_see(void *context, int step, const double *state);
/* Puts the measurements into their records: the censuses' too, if `counts`. Collective. */
rc_status rc_pass_finish(rc_pass *pass, bool counts);
void rc_pass_release(rc_pass *pass);
