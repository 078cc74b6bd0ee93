/* An attempt under way: what its training and its recalls share. */
#pragma once

#include "base/random.h"
#include "replica/replica.h"
#include "reservoir/lesson.h"

typedef struct {
  const rc_attempt_request *request;
  const rc_experiment *experiment;
  const rc_settings *settings;
  rc_attempt *attempt;
  rc_network network;
  rc_signal signals[RC_MAX_TASKS];
  double *noisy[RC_MAX_TASKS]; /* NULL until rc_live_training_inputs needs them */
  double *state;
  int32_t *labels;
  int32_t *degrees;      /* NULL until a measurement needs them */
  float *example_states; /* window x nodes, while an example is being taken */
} rc_live_attempt;

void rc_live_release(rc_live_attempt *live);
rc_status rc_live_draw_signals(rc_live_attempt *live);

static inline rc_random rc_live_random(const rc_live_attempt *live, rc_purpose purpose, int part) {
  return rc_random_stream(live->settings->protocol.seed, live->request->number, purpose, part);
}

/* Uniform in [-1, 1]. */
static inline void rc_live_draw_state(rc_live_attempt *live, int part) {
  rc_random random = rc_live_random(live, RC_DRAW_STATE, part);
  for (int i = 0; i < live->network.nodes; i++) live->state[i] = rc_random_between(&random, -1, 1);
}

/* The first reason is the one that is kept. */
static inline void rc_live_fault(rc_live_attempt *live, rc_reason reason) {
  if (live->attempt->verdict.reason == RC_REASON_NONE) live->attempt->verdict.reason = reason;
}

static inline bool rc_live_is_acceptable(const rc_live_attempt *live) {
  return live->attempt->verdict.reason == RC_REASON_NONE ||
         live->settings->ensemble.accept == RC_ACCEPT_ALL;
}

/* The training signal with its noise. The attempt owns it. */
rc_status rc_live_training_inputs(rc_live_attempt *live, int task, const double **inputs);

/* These steps of a task's signal, or of other `inputs` in its place. */
rc_lesson rc_live_lesson(const rc_live_attempt *live, int task, const double *inputs,
                         rc_span steps);

/* Leaves the readout in the network, and the last training state in `state`. */
rc_status rc_live_train(rc_live_attempt *live);

/* Brings the state to where the task's closed loop starts, and keeps it. */
rc_status rc_live_cue(rc_live_attempt *live, int task);

/* Runs one closed loop from `state`, validates it, and counts its clusters. */
rc_status rc_live_recall(rc_live_attempt *live, int recall);

/* In its place, with targets: infers them on the held-out rows, and validates that. */
rc_status rc_live_infer(rc_live_attempt *live);

/* Runs the unlinked and the surrogate control, where a census lacks them. Overwrites `state`. */
rc_status rc_live_controls(rc_live_attempt *live, int task);
