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

/* One square of weights by both planes. GCC vectorises the loop only if it is not unrolled. */
RC_INLINE void add_products(const int8_t *restrict square, const int16_t *restrict low,
                            const int16_t *restrict high, int32_t *restrict sums) {
#pragma GCC unroll 1
  for (int i = 0; i < RC_TILE; i++) {
    sums[i] += square[i] * low[i];
    sums[RC_TILE + i] += square[i] * high[i];
  }
}

static void tiles_multiply(const rc_tile_run *run, double *row_sums) {
  enum { QUADS = RC_TILE / 4 };
  planes nodes, rows[QUADS], columns; /* a node for each place in a square of weights */
  int32_t sums[QUADS][2 * RC_TILE] = {0};
  memcpy(&nodes, run->row_state, sizeof nodes);
  for (int q = 0; q < QUADS; q++)
    for (int i = 0; i < RC_TILE; i++) {
      rows[q].low[i] = nodes.low[4 * q + i / 4];
      rows[q].high[i] = nodes.high[4 * q + i / 4];
    }
  for (int t = 0; t < run->tiles; t++)
    for (int left = 0; left < RC_TILE; left += 4) {
      const int8_t *squares = run->weights + t * RC_TILE_AREA + rc_tile_index(0, left);
      memcpy(&nodes, &run->column_state[t], sizeof nodes);
      for (int i = 0; i < RC_TILE; i += 4) {
        memcpy(columns.low + i, nodes.low + left, sizeof(int16_t[4]));
        memcpy(columns.high + i, nodes.high + left, sizeof(int16_t[4]));
      }
      for (int q = 0; q < QUADS; q++)
        add_products(squares + rc_tile_index(4 * q, 0), columns.low, columns.high, sums[q]);
      if (!run->column_sums) continue;
      int32_t mirror[2 * RC_TILE] = {0}, *lanes = run->column_sums[t].lanes + left;
      for (int q = 0; q < QUADS; q++)
        add_products(squares + rc_tile_index(4 * q, 0), rows[q].low, rows[q].high, mirror);
      for (int plane = 0; plane < 2 * RC_TILE; plane += RC_TILE)
        for (int c = plane; c < plane + 4; c++)
          lanes[c] += mirror[c] + mirror[c + 4] + mirror[c + 8] + mirror[c + 12];
    }
  for (int q = 0; q < QUADS; q++)
    for (int i = 0; i < RC_TILE; i++)
      row_sums[4 * q + i / 4] += sums[q][i] + 4096.0 * sums[q][RC_TILE + i];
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
                                       .tiles_from = 0.6,
                                       .tiles_prepare = tiles_prepare,
                                       .tiles_multiply = tiles_multiply,
                                       .tiles_collect = tiles_collect,
                                       .masked_multiply = masked_multiply};
