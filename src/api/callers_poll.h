/* Lets the library's caller interrupt work that is handed no poll. */
#pragma once

#include <time.h>

#include "base/group.h"
#include "base/memory.h"

typedef struct {
  const rc_poll *callers, *outer;
  double due;
  rc_status status;
} rc_paced_poll;

/* A caller's poll may be slow: Python's waits up to 5 ms for another thread. A stop is final. */
static inline rc_status rc_paced_poll_call(void *context) {
  rc_paced_poll *paced = context;
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  const double now = (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
  if (!paced->callers || paced->status != RC_OK || now < paced->due) return paced->status;
  paced->due = now + 0.05;
  return paced->status = paced->callers->call(paced->callers->context);
}

static inline void rc_paced_poll_release(const rc_paced_poll *paced) {
  rc_standing_poll = paced->outer;
}

/* For this thread, until the end of the scope. */
#define RC_HEED(poll)                                                                              \
  RC_SCOPED(rc_paced_poll_release) rc_paced_poll paced = {(poll), rc_standing_poll, 0, RC_OK};     \
  const rc_poll standing = {rc_paced_poll_call, &paced};                                           \
  rc_standing_poll = &standing
