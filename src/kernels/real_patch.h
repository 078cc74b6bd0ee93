/* The patches of kernel_table.h, for float64 weights. */
#pragma once

#include "kernels/kernel_table.h"

enum { RC_REAL_PATCHES_AHEAD = 4 /* are prefetched */ };

typedef struct rc_real_patch {
  _Alignas(64) uint8_t columns[RC_PATCH_ROWS * RC_PATCH_DEPTH];
  double weights[RC_PATCH_DEPTH][RC_PATCH_ROWS];
} rc_real_patch;

/* The place in `columns` from which the interleaving of eight planes leads to a weight's lane. */
static inline int rc_real_patch_slot(int row, int depth) {
  return row % 8 / 2 * 16 + depth * 8 + row / 8 * 2 + row % 2;
}

/* The eight bytes of the nodes in one step of a patch. */
typedef struct rc_real_patch_state {
  _Alignas(64) uint8_t planes[sizeof(double)][RC_PATCH_STEP];
} rc_real_patch_state;
