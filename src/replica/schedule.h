/* Which attempts an ensemble still needs. Everything is decided in attempt order, so the outcome
 * does not depend on who finishes first. */
#pragma once

#include "config/settings.h"

typedef struct {
  int replicas, give_up_after, most_attempts;
} rc_quota;

rc_quota rc_quota_of(const rc_settings *settings);
/* Whether the ensemble ends, complete or not, after its first `attempts`. */
bool rc_quota_is_spent(rc_quota quota, int attempts, int accepted);

typedef enum { RC_UNTRIED, RC_RUNNING, RC_REJECTED, RC_ACCEPTED } rc_attempt_state;

typedef struct {
  rc_quota quota;
  int running, rejected, accepted;
  int settled, settled_accepted; /* the attempts before the first whose verdict is unknown */
  int horizon;                   /* no attempt from here on can count */
  int next;                      /* none before this is untried */
  int touched;                   /* none from here on is tried */
  int capacity;
  uint8_t *states;
} rc_schedule;

rc_schedule rc_schedule_begin(rc_quota quota);
void rc_schedule_release(rc_schedule *schedule);
rc_status rc_schedule_mark(rc_schedule *schedule, int attempt, rc_attempt_state state);
/* The attempt to start now, or -1 if those under way and `ahead` more are expected to suffice. */
int rc_schedule_next(rc_schedule *schedule, int ahead);
/* The attempts that are expected to finish yet. */
double rc_schedule_remaining(const rc_schedule *schedule);

static inline bool rc_schedule_is_done(const rc_schedule *schedule) {
  return schedule->settled >= schedule->horizon;
}
