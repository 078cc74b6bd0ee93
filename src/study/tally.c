#include "rc/tally.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "rc/memory.h"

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

rc_tally rc_tally_begin(rc_quota quota) {
  return (rc_tally){.quota = quota, .horizon = quota.most_attempts};
}

void rc_tally_release(rc_tally *tally) {
  free(tally->states);
  *tally = (rc_tally){0};
}

static rc_attempt_state state_of(const rc_tally *tally, int attempt) {
  return attempt < tally->touched ? tally->states[attempt] : RC_UNTRIED;
}

static rc_status make_room(rc_tally *tally, int attempt) {
  if (attempt < tally->capacity) return RC_OK;
  uint8_t *grown;
  RC_ALLOCATE(grown, 2 * (size_t)attempt + 1);
  if (tally->states) memcpy(grown, tally->states, tally->capacity);
  free(tally->states);
  tally->states = grown;
  tally->capacity = 2 * attempt + 1;
  return RC_OK;
}

static void settle(rc_tally *tally) {
  while (!rc_tally_is_done(tally) && state_of(tally, tally->settled) >= RC_REJECTED) {
    tally->settled_accepted += state_of(tally, tally->settled++) == RC_ACCEPTED;
    if (rc_quota_is_spent(tally->quota, tally->settled, tally->settled_accepted))
      tally->horizon = tally->settled;
  }
  if (tally->accepted < tally->quota.replicas) return;
  int attempt = tally->settled;
  for (int accepted = tally->settled_accepted; accepted < tally->quota.replicas; attempt++)
    accepted += state_of(tally, attempt) == RC_ACCEPTED;
  tally->horizon = RC_MIN(tally->horizon, attempt);
}

rc_status rc_tally_mark(rc_tally *tally, int attempt, rc_attempt_state state) {
  RC_TRY(make_room(tally, attempt));
  tally->running += (state == RC_RUNNING) - (tally->states[attempt] == RC_RUNNING);
  tally->rejected += state == RC_REJECTED;
  tally->accepted += state == RC_ACCEPTED;
  tally->states[attempt] = (uint8_t)state;
  tally->touched = RC_MAX(tally->touched, attempt + 1);
  settle(tally);
  return RC_OK;
}

/* Hopeful at first, so that a study which accepts everything computes nothing in vain. */
static double acceptance(const rc_tally *tally) {
  return (tally->accepted + 1.0) / (tally->accepted + tally->rejected + 1.0);
}

static bool looks_hopeless(const rc_tally *tally) {
  return tally->accepted == 0 && tally->rejected > 0;
}

int rc_tally_next(rc_tally *tally, int ahead) {
  while (state_of(tally, tally->next) != RC_UNTRIED) tally->next++;
  if (tally->next >= tally->horizon) return -1;
  if (tally->next < tally->touched) return tally->next; /* a gap left by an interrupted run */
  if (looks_hopeless(tally) && tally->next + ahead >= tally->quota.give_up_after) return -1;
  const double p = acceptance(tally), pending = tally->running + ahead;
  /* One standard deviation of margin: an idle rank costs more than a surplus attempt. */
  const double expected = tally->accepted + pending * p - sqrt(pending * p * (1 - p));
  return expected < tally->quota.replicas ? tally->next : -1;
}

double rc_tally_remaining(const rc_tally *tally) {
  if (rc_tally_is_done(tally)) return 0;
  const int limit = looks_hopeless(tally) ? tally->quota.give_up_after : tally->horizon;
  const double needed = (tally->quota.replicas - tally->accepted) / acceptance(tally);
  return RC_MAX(1, RC_MIN(needed, limit - tally->accepted - tally->rejected));
}
