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
        if (i % VECTORS_IN_STRIPE == 0) __builtin_prefetch((const rc_pairs *)next + RC_PAIRS_AHEAD);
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

#define RC_PAIR_LOOPS .pairs_combine = pairs_combine
