/* Products of 16-bit integers, written once for any width of vector. */
#pragma once

#include "kernels/lanes.h"

enum { VECTORS_IN_STRIPE = RC_TILE / LANES, PAIRS = RC_LAYER / 2 };

RC_TARGET static bool pairs_combine(int stripes, const rc_pairs *vectors, const int32_t *factors,
                                    double scale, const double *from, double *to) {
  typedef int64_t bits __attribute__((vector_size(RC_VECTOR_BYTES)));
  lanes held[PAIRS];
  for (int pair = 0; pair < PAIRS; pair++) held[pair] = broadcast(factors[pair]);
  bits margins = {0};
  for (int stripe = 0; stripe < stripes; stripe++, vectors += PAIRS) {
    for (int pair = 0; pair < PAIRS; pair++) __builtin_prefetch(vectors + RC_PAIRS_AHEAD + pair);
#pragma GCC unroll 4
    for (int part = 0; part < VECTORS_IN_STRIPE; part++, from += LANES, to += LANES) {
      lanes sums = {0};
      for (int pair = 0; pair < PAIRS; pair++)
        sums = add_pairs(sums, ((const lanes *)&vectors[pair])[part], held[pair]);
      add_digits(1, &sums, scale, from, to);
      for (int half = 0; half < 2; half++)
        margins |= (bits)(RC_NARROW_LIMIT - (doubles)(((bits)((doubles *)to)[half]) & INT64_MAX));
    }
  }
  int64_t least = 0;
#pragma GCC unroll 8
  for (int i = 0; i < LANES / 2; i++) least |= margins[i];
  return least >= 0;
}

#define RC_PAIR_LOOPS .pairs_combine = pairs_combine
