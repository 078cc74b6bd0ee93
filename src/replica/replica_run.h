/* A replica under way: what its training and its recalls share. */
#pragma once

#include "base/random.h"
#include "replica/replica.h"

typedef struct {
  const rc_replica *replica;
  const rc_experiment *experiment;
  const rc_settings *settings;
  rc_attempt *attempt;
  rc_network network;
  rc_signal signals[RC_MAX_TASKS];
  double *state;
  int32_t *labels;
} rc_run;

static inline rc_random rc_run_random(const rc_run *run, rc_purpose purpose, int part) {
  return rc_random_stream(run->settings->protocol.seed, run->replica->number, purpose, part);
}

/* Uniform in [-1, 1]. */
static inline void rc_run_draw_state(rc_run *run, int part) {
  rc_random random = rc_run_random(run, RC_DRAW_STATE, part);
  for (int i = 0; i < run->network.nodes; i++) run->state[i] = rc_random_between(&random, -1, 1);
}

/* The first reason is the one that is kept. */
static inline void rc_run_fault(rc_run *run, rc_reason reason) {
  if (run->attempt->verdict->reason == RC_REASON_NONE) run->attempt->verdict->reason = reason;
}

static inline bool rc_run_is_acceptable(const rc_run *run) {
  return run->attempt->verdict->reason == RC_REASON_NONE ||
         run->settings->ensemble.accept == RC_ACCEPT_ALL;
}

/* Leaves the readout in the network, and the last training state in `state`. */
rc_status rc_run_train(rc_run *run);

/* Runs one closed loop from `state`, validates it, and counts its clusters. */
rc_status rc_run_recall(rc_run *run, int recall);
