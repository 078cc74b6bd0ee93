#include "base/block_limit.h"

#include <stdint.h>

#include "base/linear_algebra.h"

int rc_group_size_for(int rows, int columns, int group_size) {
  if (group_size == 1) return 1;
  for (int size = group_size;; size++) {
    const int held = rc_columns_held(columns, size, 0);
    if ((int64_t)rows * held <= INT32_MAX) return size;
    if (held <= RC_COLUMN_BLOCK) return 0;
  }
}

rc_status rc_require_group_size(int group_size, int needed) {
  RC_REQUIRE(needed > 0, RC_BAD_INPUT,
             "a matrix has too many rows for ScaLAPACK; set parallel.ranks_per_replica = 1");
  RC_REQUIRE(needed <= group_size, RC_BAD_INPUT,
             "each of %d ranks would hold over 2^31 elements of a matrix, which is more than "
             "ScaLAPACK can count; set parallel.ranks_per_replica = %d or more",
             group_size, needed);
  return RC_OK;
}
