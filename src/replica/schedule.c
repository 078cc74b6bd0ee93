#include "replica/schedule.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

rc_quota rc_quota_of(const rc_settings *settings) {
  const int64_t most =
      (int64_t)settings->ensemble.replicas * settings->ensemble.attempts_per_replica;
  return (rc_quota){settings->ensemble.replicas, settings->ensemble.give_up_after,
                    (int)RC_MIN(most, INT32_MAX / 2)};
}

bool rc_quota_is_spent(rc_quota quota, int attempts, int accepted) {
  return accepted >= quota.replicas || attempts >= quota.most_attempts ||
         (accepted == 0 && attempts >= quota.give_up_after);
}

rc_schedule rc_schedule_begin(rc_quota quota) {
  return (rc_schedule){.quota = quota, .horizon = quota.most_attempts};
}

void rc_schedule_release(rc_schedule *schedule) {
  free(schedule->states);
  *schedule = (rc_schedule){0};
}

static rc_attempt_state state_of(const rc_schedule *schedule, int attempt) {
  return attempt < schedule->touched ? schedule->states[attempt] : RC_UNTRIED;
}

static rc_status make_room(rc_schedule *schedule, int attempt) {
  if (attempt < schedule->capacity) return RC_OK;
  uint8_t *grown;
  RC_ALLOCATE(grown, 2 * (size_t)attempt + 1);
  if (schedule->states) memcpy(grown, schedule->states, schedule->capacity);
  free(schedule->states);
  schedule->states = grown;
  schedule->capacity = 2 * attempt + 1;
  return RC_OK;
}

static void settle(rc_schedule *schedule) {
  while (!rc_schedule_is_done(schedule) && state_of(schedule, schedule->settled) >= RC_REJECTED) {
    schedule->settled_accepted += state_of(schedule, schedule->settled++) == RC_ACCEPTED;
    if (rc_quota_is_spent(schedule->quota, schedule->settled, schedule->settled_accepted))
      schedule->horizon = schedule->settled;
  }
  if (schedule->accepted < schedule->quota.replicas) return;
  int attempt = schedule->settled;
  for (int accepted = schedule->settled_accepted; accepted < schedule->quota.replicas; attempt++)
    accepted += state_of(schedule, attempt) == RC_ACCEPTED;
  schedule->horizon = RC_MIN(schedule->horizon, attempt);
}

rc_status rc_schedule_mark(rc_schedule *schedule, int attempt, rc_attempt_state state) {
  RC_TRY(make_room(schedule, attempt));
  schedule->running += (state == RC_RUNNING) - (schedule->states[attempt] == RC_RUNNING);
  schedule->rejected += state == RC_REJECTED;
  schedule->accepted += state == RC_ACCEPTED;
  schedule->states[attempt] = (uint8_t)state;
  schedule->touched = RC_MAX(schedule->touched, attempt + 1);
  settle(schedule);
  return RC_OK;
}

/* Hopeful at first, so that a study which accepts everything computes nothing in vain. */
static double acceptance(const rc_schedule *schedule) {
  return (schedule->accepted + 1.0) / (schedule->accepted + schedule->rejected + 1.0);
}

static bool looks_hopeless(const rc_schedule *schedule) {
  return schedule->accepted == 0 && schedule->rejected > 0;
}

int rc_schedule_next(rc_schedule *schedule, int ahead) {
  while (state_of(schedule, schedule->next) != RC_UNTRIED) schedule->next++;
  if (schedule->next >= schedule->horizon) return -1;
  if (schedule->next < schedule->touched)
    return schedule->next; /* a gap left by an interrupted run */
  if (looks_hopeless(schedule) && schedule->next + ahead >= schedule->quota.give_up_after)
    return -1;
  const double p = acceptance(schedule), pending = schedule->running + ahead;
  /* One standard deviation of margin: an idle rank costs more than a surplus attempt. */
  const double expected = schedule->accepted + pending * p - sqrt(pending * p * (1 - p));
  return expected < schedule->quota.replicas ? schedule->next : -1;
}

double rc_schedule_remaining(const rc_schedule *schedule) {
  if (rc_schedule_is_done(schedule)) return 0;
  const int limit = looks_hopeless(schedule) ? schedule->quota.give_up_after : schedule->horizon;
  const double needed = (schedule->quota.replicas - schedule->accepted) / acceptance(schedule);
  return RC_MAX(1, RC_MIN(needed, limit - schedule->accepted - schedule->rejected));
}
