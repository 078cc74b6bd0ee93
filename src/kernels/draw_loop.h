/* Philox on a kernel's vectors. Compilers would repack the words between its rounds. */
#pragma once

#include <string.h>

#include "base/philox.h"
#include "kernels/lanes.h"

typedef uint64_t long_lanes __attribute__((vector_size(RC_VECTOR_BYTES)));

RC_TARGET RC_INLINE long_lanes times_low_halves(long_lanes words, uint32_t factor) {
#if defined(RC_X86) && RC_VECTOR_BYTES == 64
  return (long_lanes)_mm512_mul_epu32((__m512i)words, _mm512_set1_epi64(factor));
#elif defined(RC_X86) && RC_VECTOR_BYTES == 32
  return (long_lanes)_mm256_mul_epu32((__m256i)words, _mm256_set1_epi64x(factor));
#else
  return (long_lanes){rc_philox_times(words[0], factor), rc_philox_times(words[1], factor)};
#endif
}

RC_TARGET static void draw_words(const rc_random *stream, uint32_t *words) {
  enum { BLOCKS = RC_DRAW_AREA / 4, AT_ONCE = 2 };
  const rc_random own = *stream;
  long_lanes evens;
  for (int i = 0; i < LANES / 2; i++) evens[i] = 2 * i;
  for (uint32_t b = 0; b < BLOCKS; b += LANES) {
    long_lanes w[AT_ONCE][4];
    for (int odd = 0; odd < AT_ONCE; odd++)
      for (int i = 0; i < 4; i++)
        w[odd][i] = (i ? (long_lanes){0} : evens + b + (unsigned)odd) + own.counter[i];
#pragma GCC unroll 20
    for (uint32_t i = 0; i < AT_ONCE * RC_PHILOX_ROUNDS; i++)
      RC_PHILOX_ROUND(w[i % AT_ONCE], own.key, i / AT_ONCE, times_low_halves);
    for (int i = 0; i < 4; i++) {
      const long_lanes both = (w[0][i] & UINT32_MAX) | w[1][i] << 32;
      memcpy(words + i * BLOCKS + b, &both, sizeof both);
    }
  }
}
