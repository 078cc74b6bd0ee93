/* The tiles, for any processor that sums four products of bytes in each lane. The state is three
 * planes of bytes, or two if it is narrow. The kernel's file defines what is only declared here,
 * and QUADS_AT_ONCE: how many of a tile's four quads of rows its registers can sum together. */
#pragma once

#include "kernels/lanes.h"
#include "kernels/tile_loops.h"

enum { PLANES = 3, NARROW_PLANES = 2, QUADS = RC_TILE / 4 };
enum { SQUARES = LANES / 4 /* in a vector */, PARTS = QUADS / SQUARES /* vectors in a quad */ };

/* The bytes of a plane, as add_products wants them, from unsigned ones. */
RC_TARGET RC_INLINE lanes as_planes(lanes bytes);
RC_TARGET RC_INLINE lanes add_products(lanes sums, lanes plane, lanes weights);
/* These two work within each 128 bits. */
RC_TARGET RC_INLINE lanes transpose_squares(lanes bytes);
RC_TARGET RC_INLINE lanes spread_lane(lanes words, int lane);
/* The 128 bits number i are the sum of all those of quads[i]. */
RC_TARGET RC_INLINE lanes fold_squares(const lanes quads[SQUARES]);

/* Each 128 bits hold the three planes of four nodes, and four spare bytes. */
RC_TARGET RC_INLINE lanes split_planes(const double *rounded, bool narrow) {
  typedef double twice_as_wide
      __attribute__((vector_size(2 * RC_VECTOR_BYTES), aligned(8), may_alias));
  const lanes values = __builtin_convertvector(*(const twice_as_wide *)rounded, lanes);
  return as_planes(transpose_squares(values + (narrow ? RC_NARROW_LIMIT + 1 : RC_STATE_OFFSET)));
}

RC_TARGET static void tiles_prepare(int tiles, const double *rounded, bool narrow,
                                    rc_tile_state *state) {
  for (int i = 0; i < tiles * PARTS; i++)
    ((lanes *)state)[i] = split_planes(rounded + i * LANES, narrow);
}

RC_TARGET RC_INLINE void add_planes(int planes, const lanes *products, double *sums) {
  add_digits(planes, products, 1, sums, sums);
}

RC_TARGET RC_INLINE void multiply_quads(rc_tile_run run, int first_quad, int planes, bool mirrored,
                                        double *row_sums) {
  lanes sums[PLANES][QUADS_AT_ONCE], row_state[PLANES][QUADS_AT_ONCE];
  for (int p = 0; p < planes; p++)
    for (int q = 0; q < QUADS_AT_ONCE; q++) {
      sums[p][q] = broadcast(0);
      row_state[p][q] = broadcast(((const int32_t *)run.row_state)[4 * (first_quad + q) + p]);
    }
  for (ptrdiff_t t = rc_tile_run_first(&run), left = run.tiles; left > 0; left--, t += run.step) {
#pragma GCC unroll 4
    for (int part = 0; part < PARTS; part++) {
      const lanes *tile = (const lanes *)run.weights + (t * QUADS + first_quad) * PARTS + part;
      const lanes state = in_register(((const lanes *)&run.column_state[t])[part]);
      lanes quads[QUADS_AT_ONCE];
      for (int q = 0; q < QUADS_AT_ONCE; q++) {
        quads[q] = in_register(tile[q * PARTS]);
        if (part == 0) __builtin_prefetch(tile + (q + run.step * RC_TILES_AHEAD * QUADS) * PARTS);
      }
#pragma GCC unroll 3
      for (int p = 0; p < planes; p++)
        for (int q = 0; q < QUADS_AT_ONCE; q++)
          sums[p][q] = add_products(sums[p][q], spread_lane(state, p), quads[q]);
      if (!mirrored) continue;
      for (int q = 0; q < QUADS_AT_ONCE; q++) quads[q] = transpose_squares(quads[q]);
      for (int p = 0; p < planes; p++) {
        lanes *place = (lanes *)run.column_sums + (t * PARTS + part) * planes + p, sum = *place;
        for (int q = 0; q < QUADS_AT_ONCE; q++) sum = add_products(sum, row_state[p][q], quads[q]);
        *place = sum;
      }
    }
  }
#pragma GCC unroll 4
  for (int q = 0; q < QUADS_AT_ONCE; q += SQUARES) {
    lanes folded[PLANES];
#pragma GCC unroll 3
    for (int p = 0; p < planes; p++) folded[p] = fold_squares(sums[p] + q);
    add_planes(planes, folded, row_sums + 4 * (first_quad + q));
  }
}

RC_TARGET RC_INLINE void multiply_run(rc_tile_run run, bool narrow, bool mirrored,
                                      double *row_sums) {
  for (int q = 0; q < QUADS; q += QUADS_AT_ONCE)
    multiply_quads(run, q, narrow ? NARROW_PLANES : PLANES, mirrored, row_sums);
}

RC_TARGET RC_INLINE void collect_planes(int tiles, int planes, rc_tile_sums *column_sums,
                                        double *sums) {
  for (int i = 0; i < tiles * PARTS; i++) {
    lanes *products = (lanes *)column_sums + i * planes;
    add_planes(planes, products, sums + i * LANES);
    for (int p = 0; p < planes; p++) products[p] = broadcast(0);
  }
}

RC_TARGET static void tiles_collect(int tiles, bool narrow, rc_tile_sums *column_sums,
                                    double *sums) {
  if (narrow)
    collect_planes(tiles, NARROW_PLANES, column_sums, sums);
  else
    collect_planes(tiles, PLANES, column_sums, sums);
}
