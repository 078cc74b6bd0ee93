/* The ranks that share one replica, as the science sees them. Every member runs the same code on
 * the same whole vectors; the large arrays are divided. A call that takes a group is collective,
 * and gives every member the same bits. rc_group_alone() is the group of one. */
#pragma once

#include <stddef.h>

#include "base/status.h"

typedef struct rc_group rc_group;
typedef struct rc_linear_algebra rc_linear_algebra;

struct rc_group {
  int size, member;
  /* Replaces `values` by their sum over the members. */
  void (*sum)(const rc_group *group, double *values, size_t count);
  /* `values` holds `total` items of `item_bytes`; each member brings those of its rc_group_share,
   * and leaves with all of them. */
  void (*exchange)(const rc_group *group, void *values, int total, size_t item_bytes);
  const rc_linear_algebra *algebra; /* BLAS for one member, ScaLAPACK for several */
  void *context;
};

const rc_group *rc_group_alone(void);

typedef struct {
  int first, count;
} rc_span;

/* The consecutive items, out of `total`, that belong to `member`; there may be none. */
rc_span rc_group_share(const rc_group *group, int member, int total);

/* That of the library's caller, while this thread serves it; see api/callers_poll.h. */
extern _Thread_local const rc_poll *rc_standing_poll;

/* Every member must poll at the same points. NULL means the standing poll, if there is one. */
static inline rc_status rc_poll_call(const rc_poll *poll) {
  if (!poll) poll = rc_standing_poll;
  return poll ? poll->call(poll->context) : RC_OK;
}
