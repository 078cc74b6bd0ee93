/* The memory that may be filled. Linux grants more, and then kills the process. */
#pragma once

#include <stddef.h>

#include "base/status.h"

typedef struct {
  double bytes;
  const char *cause;
} rc_memory_limit;

/* For all the ranks on this node together, and for this process by its ulimits. */
rc_memory_limit rc_node_memory(int ranks_here);
rc_memory_limit rc_rank_memory(void);

/* For a process on its own. */
rc_status rc_require_memory(size_t bytes, const char *advice);
