/* Products of 16-bit integers, written once for any width of vector. */
#pragma once

#include "kernels/lanes.h"

enum { VECTORS_IN_STRIPE = RC_TILE / LANES };

RC_TARGET static void pairs_combine(int stripes, const rc_pairs *vectors, const int32_t *factors,
                                    double scale, const double *from, double *to) {
  enum { AT_ONCE = 4, PAIRS_AT_ONCE = AT_ONCE / VECTORS_IN_STRIPE };
  const lanes *next = (const lanes *)vectors;
  for (int top = 0; top < stripes * RC_TILE; top += RC_TILE) {
    lanes sums[AT_ONCE] = {0};
    for (int pair = 0; pair < RC_RANK / 2; pair += PAIRS_AT_ONCE) {
#pragma GCC unroll 4
      for (int i = 0; i < AT_ONCE; i++, next++) {
        if (i % VECTORS_IN_STRIPE == 0) __builtin_prefetch((const rc_pairs *)next + RC_RANK / 2);
        sums[i] = add_pairs(sums[i], *next, broadcast(factors[pair + i / VECTORS_IN_STRIPE]));
      }
    }
#pragma GCC unroll 4
    for (int i = AT_ONCE - 1; i >= 0; i--)
      if (i >= VECTORS_IN_STRIPE)
        sums[i - VECTORS_IN_STRIPE] += sums[i];
      else
        add_digits(1, &sums[i], scale, from + top + i * LANES, to + top + i * LANES);
  }
}

/* The sums of two vectors of rows with this many columns stay in registers. */
enum { PAIR_COLUMNS = LANES == 16 ? 8 : 4 };

RC_TARGET RC_INLINE void add_pair_corner(const rc_pairs *rows, int top, const int32_t *columns,
                                         const rc_pairs *upcoming, int count, double *sums) {
  const lanes *halves[2];
  for (int h = 0, row = top; h < 2; h++, row += LANES)
    halves[h] = (const lanes *)(rows[row / RC_TILE * RC_PAIRS_STRIDE].words + row % RC_TILE);
  lanes products[2 * PAIR_COLUMNS];
#pragma GCC unroll 16
  for (int i = 0; i < 2 * PAIR_COLUMNS; i++) products[i] = broadcast(0);
  for (ptrdiff_t pair = 0; pair < count; pair++) {
    __builtin_prefetch(upcoming + pair, 0, 2);
    const lanes entries[] = {in_register(halves[0][pair * VECTORS_IN_STRIPE]),
                             in_register(halves[1][pair * VECTORS_IN_STRIPE])};
#pragma GCC unroll 16
    for (int i = 0; i < 2 * PAIR_COLUMNS; i++)
      products[i] =
          add_pairs(products[i], entries[i % 2], broadcast(columns[pair * RC_TILE + i / 2]));
  }
#pragma GCC unroll 16
  for (int i = 0; i < 2 * PAIR_COLUMNS; i++) {
    double *place = sums + i / 2 * RC_GRAM_EDGE + i % 2 * LANES;
    add_digits(1, &products[i], 1, place, place);
  }
}

RC_TARGET static void pairs_multiply(const rc_pairs *rows, const rc_pairs *columns, int count,
                                     double sums[RC_GRAM_EDGE][RC_GRAM_EDGE]) {
  /* Each corner prefetches the pairs that follow, in one of these. */
  const rc_pairs *stripes[] = {rows, rows + RC_PAIRS_STRIDE, columns, columns + RC_PAIRS_STRIDE};
  for (int top = 0, corner = 0; top < RC_GRAM_EDGE; top += 2 * LANES)
    for (int left = 0; left < RC_GRAM_EDGE; left += PAIR_COLUMNS, corner++)
      add_pair_corner(rows, top, columns[left / RC_TILE * RC_PAIRS_STRIDE].words + left % RC_TILE,
                      stripes[corner % 4] + count, count, &sums[left][top]);
}

#define RC_PAIR_LOOPS .pairs_combine = pairs_combine, .pairs_multiply = pairs_multiply
