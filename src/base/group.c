#include "base/group.h"

#include <stdint.h>

_Thread_local const rc_poll *rc_standing_poll;

static void sum_alone(const rc_group *group, double *values, size_t count) {
  (void)group, (void)values, (void)count;
}

static void exchange_alone(const rc_group *group, void *values, int total, size_t item_bytes) {
  (void)group, (void)values, (void)total, (void)item_bytes;
}

const rc_group *rc_group_alone(void) {
  static const rc_group alone = {.size = 1, .sum = sum_alone, .exchange = exchange_alone};
  return &alone;
}

rc_span rc_group_share(const rc_group *group, int member, int total) {
  const int first = (int)((int64_t)total * member / group->size);
  return (rc_span){first, (int)((int64_t)total * (member + 1) / group->size) - first};
}
