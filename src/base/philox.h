/* Philox4x32-10, of Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3"
 * (2011). Inline and unrolled, so that a loop over counters is vectorised. */
#pragma once

#include <stdint.h>

typedef struct {
  uint32_t words[4];
} rc_philox_block;

static inline __attribute__((always_inline)) rc_philox_block rc_philox(rc_philox_block block,
                                                                       const uint32_t key[2]) {
#pragma GCC unroll 10
  for (uint32_t round = 0; round < 10; round++) {
    const uint32_t *w = block.words;
    const uint64_t first = (uint64_t)0xD2511F53 * w[0], second = (uint64_t)0xCD9E8D57 * w[2];
    block = (rc_philox_block){
        {(uint32_t)(second >> 32) ^ w[1] ^ (key[0] + round * 0x9E3779B9), (uint32_t)second,
         (uint32_t)(first >> 32) ^ w[3] ^ (key[1] + round * 0xBB67AE85), (uint32_t)first}};
  }
  return block;
}
