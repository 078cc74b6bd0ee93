/* What is kept of one attempt. */
#pragma once

#include "replica/measurement.h"

typedef enum {
  RC_REASON_NONE,
  RC_REASON_DEVIATION,
  RC_REASON_VALID_TIME,
  RC_REASON_ZERO_RADIUS,
  RC_REASON_SINGULAR,
  RC_REASON_ORBIT,
  RC_REASON_TARGET_ERROR,
  RC_REASONS
} rc_reason;

extern const struct rc_reason_words { const char *name, *meaning; } rc_reasons[RC_REASONS];

typedef struct {
  int32_t accepted, reason;
  double gain;
  double ridge; /* as used: see rc_ridge_used */
  int64_t links;
  char blas_core[16];
} rc_verdict;

/* The other reasons leave nothing to run, even for accept = all. */
static inline bool rc_reason_leaves_network(rc_reason reason) {
  return reason < RC_REASON_ZERO_RADIUS || reason == RC_REASON_TARGET_ERROR;
}

static inline bool rc_verdict_has_network(const rc_verdict *verdict) {
  return rc_reason_leaves_network(verdict->reason);
}

typedef struct {
  rc_verdict verdict;
  rc_record record; /* its measurements; once packed, all of it */
  /* These are kept only if it is accepted. */
  double *readout;          /* outputs x nodes */
  double *states;           /* tasks x nodes: where each closed loop starts */
  double *scales, *offsets; /* tasks x (dimension + targets) */
} rc_attempt;

size_t rc_attempt_bytes(const rc_experiment *experiment);
rc_status rc_attempt_create(const rc_experiment *experiment, rc_attempt *attempt);
/* Adds the verdict and the network's arrays to the record, or takes them from it. */
rc_status rc_attempt_pack(const rc_experiment *experiment, rc_attempt *attempt);
rc_status rc_attempt_unpack(const rc_experiment *experiment, rc_attempt *attempt);
/* A scalar measurement; NAN if it was not taken. */
double rc_attempt_value(const rc_attempt *attempt, int recall, int row);
/* Gives the network that was drawn for an accepted attempt its gain and readout. */
void rc_attempt_restore(const rc_attempt *attempt, rc_network *network);
void rc_attempt_release(rc_attempt *attempt);
