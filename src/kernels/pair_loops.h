/* Products of 16-bit integers, written once for any width of vector. */
#pragma once

#include "kernels/lanes.h"

enum { VECTORS_IN_STRIPE = RC_TILE / LANES, PAIRS = RC_LAYER / 2 };

RC_TARGET RC_INLINE bool combine_layers(int stripes, int layers, const rc_pairs *vectors,
                                        const int32_t *factors, double scale, const double *from,
                                        double *to) {
  typedef int64_t bits __attribute__((vector_size(RC_VECTOR_BYTES)));
  lanes held[RC_LAYERS][PAIRS];
  for (int i = 0; i < layers * PAIRS; i++) held[i / PAIRS][i % PAIRS] = broadcast(factors[i]);
  const ptrdiff_t layer_step = (ptrdiff_t)stripes * PAIRS;
  bits margins = {0};
  for (int stripe = 0; stripe < stripes; stripe++, vectors += PAIRS) {
#pragma GCC unroll 4
    for (int part = 0; part < VECTORS_IN_STRIPE; part++, from += LANES, to += LANES) {
      lanes sums = {0};
#pragma GCC unroll 12
      for (int i = 0; i < layers * PAIRS; i++) {
        const rc_pairs *pair = vectors + i / PAIRS * layer_step + i % PAIRS;
        if (part == 0) __builtin_prefetch(pair + RC_PAIRS_AHEAD);
        sums = add_pairs(sums, ((const lanes *)pair)[part], held[i / PAIRS][i % PAIRS]);
      }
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

RC_TARGET static bool pairs_combine(int stripes, int layers, const rc_pairs *vectors,
                                    const int32_t *factors, double scale, const double *from,
                                    double *to) {
  if (layers == 1) return combine_layers(stripes, 1, vectors, factors, scale, from, to);
  if (layers == 2) return combine_layers(stripes, 2, vectors, factors, scale, from, to);
  return combine_layers(stripes, RC_LAYERS, vectors, factors, scale, from, to);
}

#define RC_PAIR_LOOPS .pairs_combine = pairs_combine
