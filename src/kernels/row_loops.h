/* Rows of floats times vectors of doubles, written once for any width of vector. The order of the
 * sums is the same for all, so the bits are too. */
#pragma once

#include <string.h>

#include "kernels/lanes.h"

enum { DOUBLES = LANES / 2, VECTORS_IN_RUN = RC_ROW_RUN / DOUBLES };
/* Their sums with all vectors stay in registers. */
enum { ROWS_AT_ONCE = LANES == 16 ? 8 : 4 / VECTORS_IN_RUN };

RC_INLINE void prefetch_run(const float *first, int count) {
  for (int i = 0; i < count; i += 64 / sizeof *first) __builtin_prefetch(first + i, 0, 2);
}

RC_TARGET static void rows_multiply(rc_row_block block, const double *vectors, double *products) {
  const ptrdiff_t width = block.width;
  for (int top = 0; top < RC_ROW_BLOCK; top += ROWS_AT_ONCE) {
    doubles sums[ROWS_AT_ONCE][RC_ROW_VECTORS][VECTORS_IN_RUN] = {0};
    for (ptrdiff_t left = 0; left < width; left += RC_ROW_RUN) {
      prefetch_run(block.values + RC_ROW_BLOCK * width + (top * width + left * ROWS_AT_ONCE) / 2,
                   ROWS_AT_ONCE * RC_ROW_RUN / 2);
#pragma GCC unroll 8
      for (int i = 0; i < ROWS_AT_ONCE * VECTORS_IN_RUN; i++) {
        const int r = i % ROWS_AT_ONCE, part = i / ROWS_AT_ONCE;
        const ptrdiff_t at = left + part * DOUBLES;
        const doubles entries = widen_floats(block.values + (top + r) * width + at);
#pragma GCC unroll 3
        for (int v = 0; v < RC_ROW_VECTORS; v++)
          sums[r][v][part] += entries * *(const doubles *)(vectors + v * width + at);
      }
    }
#pragma GCC unroll 24
    for (int i = 0; i < ROWS_AT_ONCE * RC_ROW_VECTORS; i++) {
      const int r = i / RC_ROW_VECTORS, v = i % RC_ROW_VECTORS;
      double total = 0;
#pragma GCC unroll 8
      for (int j = 0; j < RC_ROW_RUN; j++) total += sums[r][v][j / DOUBLES][j % DOUBLES];
      products[top * RC_ROW_VECTORS + i] = total;
    }
  }
}

RC_TARGET static void rows_combine(rc_row_block block, const double *factors, double *vectors) {
  const ptrdiff_t width = block.width;
  const float *values = block.values;
  double held[RC_ROW_BLOCK][RC_ROW_VECTORS];
  memcpy(held, factors, sizeof held);
  for (ptrdiff_t at = 0; at < width; at += DOUBLES) {
    doubles entries[RC_ROW_BLOCK];
    for (int r = 0; r < RC_ROW_BLOCK; r++) entries[r] = widen_floats(values + r * width + at);
    prefetch_run(block.values + RC_ROW_BLOCK * (3 * width + at) / 2, RC_ROW_BLOCK * DOUBLES / 2);
#pragma GCC unroll 3
    for (int v = 0; v < RC_ROW_VECTORS; v++) {
      doubles *sum = (doubles *)(vectors + v * width + at), total = *sum;
      for (int r = 0; r < RC_ROW_BLOCK; r++) total += entries[r] * held[r][v];
      *sum = total;
    }
  }
}

#define RC_ROW_LOOPS .rows_multiply = rows_multiply, .rows_combine = rows_combine
