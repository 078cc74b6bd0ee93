/* What is kept of one attempt. It lies in one block of memory, which journals store as it is: a
 * change to these structs is a new format version. */
#pragma once

#include "replica/experiment.h"

typedef enum {
  RC_REASON_NONE,
  RC_REASON_DEVIATION,
  RC_REASON_VALID_TIME,
  RC_REASON_ZERO_RADIUS,
  RC_REASON_SINGULAR,
  RC_REASON_ORBIT,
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

/* The later reasons leave nothing to run, even for accept = all. */
static inline bool rc_verdict_has_network(const rc_verdict *verdict) {
  return verdict->reason < RC_REASON_ZERO_RADIUS;
}

/* Of one recall. NAN where not measured. The exponents are for each unit of time. */
typedef struct {
  double valid_time, deviation, d0, one_step_error, closed_loop_exponent, conditional_exponent;
} rc_score;

/* Each field of rc_score, for code that treats them all alike. */
enum { RC_SCORE_FIELDS = sizeof(rc_score) / sizeof(double) };
extern const struct rc_score_field {
  const char *name, *units, *description;
  size_t offset;
} rc_score_fields[RC_SCORE_FIELDS];
double *rc_score_field(rc_score *score, int field);

typedef struct {
  rc_verdict *verdict;                   /* the start of the block */
  rc_score *scores;                      /* for each recall */
  size_t rejected_bytes, accepted_bytes; /* the rest is kept only if the attempt is accepted */
  double *readout;                       /* dimension x nodes */
  double *states;                        /* tasks x nodes: where each closed loop starts */
  double *scales, *offsets;              /* tasks x dimension */
} rc_attempt;

size_t rc_attempt_bytes(const rc_experiment *experiment);
rc_status rc_attempt_create(const rc_experiment *experiment, rc_attempt *attempt);
/* Gives the network that was drawn for an accepted attempt its gain and readout. */
void rc_attempt_restore(const rc_attempt *attempt, rc_network *network);
void rc_attempt_release(rc_attempt *attempt);
