/* The walk over a block of tiles. It is inside each kernel, since a call for each stripe would cost
 * several percent. */
#pragma once

#include "kernels/kernel_table.h"

/* One stripe of a block. */
typedef struct {
  const int8_t *weights;
  int tiles, step;
  const rc_tile_state *column_state, *row_state;
  rc_tile_sums *column_sums;
} rc_tile_run;

static inline ptrdiff_t rc_tile_run_first(const rc_tile_run *run) {
  return run->step > 0 ? 0 : run->tiles - 1;
}

/* Adds to 16 row sums. The kernel defines this. */
RC_TARGET RC_INLINE void multiply_run(rc_tile_run run, bool narrow, bool mirrored,
                                      double *row_sums);

RC_TARGET RC_INLINE void multiply_block(rc_tile_block block, bool narrow, bool mirrored,
                                        double *row_sums) {
  ptrdiff_t s = block.step > 0 ? 0 : block.stripes - 1;
  for (int left = block.stripes; left > 0; left--, s += block.step) {
    const rc_tile_run run = {.weights = block.weights + block.start[s] * RC_TILE_AREA,
                             .tiles = (int)(block.start[s + 1] - block.start[s]),
                             .step = block.step,
                             .column_state = block.column_state,
                             .row_state = block.row_state + s,
                             .column_sums = block.column_sums};
    if (run.tiles > 0) multiply_run(run, narrow, mirrored, row_sums + s * RC_TILE);
  }
}

RC_TARGET static void tiles_multiply(const rc_tile_block *block, double *row_sums) {
  if (block->narrow && block->column_sums)
    multiply_block(*block, true, true, row_sums);
  else if (block->narrow)
    multiply_block(*block, true, false, row_sums);
  else if (block->column_sums)
    multiply_block(*block, false, true, row_sums);
  else
    multiply_block(*block, false, false, row_sums);
}
