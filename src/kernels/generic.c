/* The kernel for any processor. */
#define RC_TARGET
#include "kernels/portable.h"

static bool supported(void) {
  return true;
}

/* Two planes of 12 bits keep the products in 16 x 16 bits, which every vector unit multiplies. */
typedef struct {
  int16_t low[RC_TILE], high[RC_TILE];
} planes;

static void tiles_prepare(int tiles, const double *rounded, rc_tile_state *state) {
  for (int t = 0; t < tiles; t++) {
    planes split;
    for (int i = 0; i < RC_TILE; i++) {
      const int32_t value = (int32_t)rounded[t * RC_TILE + i] + RC_STATE_OFFSET;
      split.low[i] = (int16_t)(value & 4095);
      split.high[i] = (int16_t)(value >> 12);
    }
    memcpy(&state[t], &split, sizeof split);
  }
}

static void tiles_multiply(const rc_tile_run *run, double *row_sums) {
  planes rows, columns;
  memcpy(&rows, run->row_state, sizeof rows);
  int32_t low[RC_TILE] = {0}, high[RC_TILE] = {0};
  for (int t = 0; t < run->tiles; t++) {
    memcpy(&columns, &run->column_state[t], sizeof columns);
    for (int r = 0; r < RC_TILE; r++) {
      int8_t row[RC_TILE];
      for (int c = 0; c < RC_TILE; c += 4)
        memcpy(row + c, run->weights + t * RC_TILE_AREA + rc_tile_index(r, c), 4);
      for (int c = 0; c < RC_TILE; c++) {
        low[r] += row[c] * columns.low[c];
        high[r] += row[c] * columns.high[c];
      }
      if (!run->column_sums) continue;
      int32_t *sums = run->column_sums[t].lanes;
      for (int c = 0; c < RC_TILE; c++) {
        sums[c] += row[c] * rows.low[r];
        sums[RC_TILE + c] += row[c] * rows.high[r];
      }
    }
  }
  for (int r = 0; r < RC_TILE; r++) row_sums[r] += low[r] + 4096.0 * high[r];
}

static void tiles_collect(int tiles, rc_tile_sums *column_sums, double *sums) {
  for (int t = 0; t < tiles; t++) {
    int32_t *lanes = column_sums[t].lanes;
    for (int c = 0; c < RC_TILE; c++)
      sums[t * RC_TILE + c] += lanes[c] + 4096.0 * lanes[RC_TILE + c];
    memset(lanes, 0, sizeof(int32_t[2 * RC_TILE]));
  }
}

static const double *masked_multiply(const rc_masked_run *run,
                                     double sums[RC_MASK_ROWS][RC_MASK_COLUMNS]) {
  const double *weights = run->weights;
  memset(sums, 0, RC_MASK_ROWS * sizeof *sums);
  for (int m = 0; m < run->count; m++)
    for (uint32_t mask = run->masks[m]; mask; mask &= mask - 1, weights++) {
      const int bit = __builtin_ctz(mask), r = bit / RC_MASK_COLUMNS, c = bit % RC_MASK_COLUMNS;
      sums[r][c] += *weights * run->column_state[m * RC_MASK_COLUMNS + c];
      if (run->column_sums)
        run->column_sums[m * RC_MASK_COLUMNS + c] += *weights * run->row_state[r];
    }
  return weights;
}

const rc_kernels rc_kernels_generic = {.name = "generic",
                                       .supported = supported,
                                       RC_PORTABLE_LOOPS,
                                       .tiles_from = 2,
                                       .tiles_prepare = tiles_prepare,
                                       .tiles_multiply = tiles_multiply,
                                       .tiles_collect = tiles_collect,
                                       .masked_multiply = masked_multiply};
