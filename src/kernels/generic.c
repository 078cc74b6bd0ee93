/* The kernel for any processor. */
#define RC_TARGET
#define RC_VECTOR_BYTES 16
#include "kernels/pair_loops.h"
#include "kernels/portable.h"
#include "kernels/row_loops.h"
#include "kernels/tile_loops.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

static bool supported(void) {
  return true;
}

RC_INLINE lanes add_pairs(lanes sums, lanes a, lanes b) {
#ifdef __SSE2__
  return sums + (lanes)_mm_madd_epi16((__m128i)a, (__m128i)b);
#else
  return sums + (a >> 16) * (b >> 16) +
         (((a & 0xffff) ^ 0x8000) - 0x8000) * (((b & 0xffff) ^ 0x8000) - 0x8000);
#endif
}

/* Two planes of 12 bits keep the products in 16 x 16 bits, which every vector unit multiplies. */
typedef struct {
  int16_t low[RC_TILE], high[RC_TILE];
} planes;

static void tiles_prepare(int tiles, const double *rounded, bool narrow, rc_tile_state *state) {
  for (int t = 0; t < tiles; t++) {
    planes split;
    for (int i = 0; i < RC_TILE; i++) {
      const int32_t value = (int32_t)rounded[t * RC_TILE + i] + (narrow ? 0 : RC_STATE_OFFSET);
      split.low[i] = (int16_t)(narrow ? value : value & 4095);
      split.high[i] = (int16_t)(narrow ? 0 : value >> 12);
    }
    memcpy(&state[t], &split, sizeof split);
  }
}

/* One square of weights by both planes. GCC vectorises the loop only if it is not unrolled. */
RC_INLINE void add_products(bool narrow, const int8_t *restrict square, const int16_t *restrict low,
                            const int16_t *restrict high, int32_t *restrict sums) {
#pragma GCC unroll 1
  for (int i = 0; i < RC_TILE; i++) {
    sums[i] += square[i] * low[i];
    if (!narrow) sums[RC_TILE + i] += square[i] * high[i];
  }
}

RC_INLINE void multiply_run(rc_tile_run run, bool narrow, bool mirrored, double *row_sums) {
  enum { QUADS = RC_TILE / 4 };
  planes nodes, rows[QUADS], columns; /* a node for each place in a square of weights */
  int32_t sums[QUADS][2 * RC_TILE] = {0};
  memcpy(&nodes, run.row_state, sizeof nodes);
  for (int q = 0; q < QUADS; q++)
    for (int i = 0; i < RC_TILE; i++) {
      rows[q].low[i] = nodes.low[4 * q + i / 4];
      rows[q].high[i] = nodes.high[4 * q + i / 4];
    }
  for (int t = 0; t < run.tiles; t++)
    for (int left = 0; left < RC_TILE; left += 4) {
      const int8_t *squares = run.weights + t * RC_TILE_AREA + rc_tile_index(0, left);
      memcpy(&nodes, &run.column_state[t], sizeof nodes);
      for (int i = 0; i < RC_TILE; i += 4) {
        memcpy(columns.low + i, nodes.low + left, sizeof(int16_t[4]));
        memcpy(columns.high + i, nodes.high + left, sizeof(int16_t[4]));
      }
      for (int q = 0; q < QUADS; q++)
        add_products(narrow, squares + rc_tile_index(4 * q, 0), columns.low, columns.high, sums[q]);
      if (!mirrored) continue;
      int32_t mirror[2 * RC_TILE] = {0}, *held = run.column_sums[t].lanes + left;
      for (int q = 0; q < QUADS; q++)
        add_products(narrow, squares + rc_tile_index(4 * q, 0), rows[q].low, rows[q].high, mirror);
      for (int plane = 0; plane < 2 * RC_TILE; plane += RC_TILE)
        for (int c = plane; c < plane + 4; c++)
          held[c] += mirror[c] + mirror[c + 4] + mirror[c + 8] + mirror[c + 12];
    }
  for (int q = 0; q < QUADS; q++)
    for (int i = 0; i < RC_TILE; i++)
      row_sums[4 * q + i / 4] += sums[q][i] + 4096.0 * sums[q][RC_TILE + i];
}

static void tiles_collect(int tiles, bool narrow, rc_tile_sums *column_sums, double *sums) {
  (void)narrow; /* the high plane's sums are then zero */
  for (int t = 0; t < tiles; t++) {
    int32_t *held = column_sums[t].lanes;
    for (int c = 0; c < RC_TILE; c++) sums[t * RC_TILE + c] += held[c] + 4096.0 * held[RC_TILE + c];
    memset(held, 0, sizeof(int32_t[2 * RC_TILE]));
  }
}

const rc_kernels rc_kernels_generic = {.name = "generic",
                                       .supported = supported,
                                       RC_PORTABLE_LOOPS,
                                       RC_PAIR_LOOPS,
                                       RC_ROW_LOOPS,
                                       .tiles_from = 0.6,
                                       .narrow_from = {48, 24},
                                       .most_strays = RC_MOST_STRAYS,
                                       .narrow_depth = 32,
                                       .tiles_prepare = tiles_prepare,
                                       .tiles_multiply = tiles_multiply,
                                       .tiles_collect = tiles_collect,
                                       .masked_multiply = portable_masked_multiply};
