/* Philox4x32-10, of Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3"
 * (2011). */
#pragma once

#include <stdint.h>

enum { RC_PHILOX_ROUNDS = 10 };

typedef struct {
  uint32_t words[4];
} rc_philox_block;

/* On four words of 64 bits, or vectors of them, whose high halves mean nothing. `times` multiplies
 * low halves. */
#define RC_PHILOX_ROUND(w, key, round, times)                                                      \
  do {                                                                                             \
    const __typeof__(*(w)) first = times((w)[0], 0xD2511F53), second = times((w)[2], 0xCD9E8D57);  \
    (w)[0] = second >> 32 ^ (w)[1] ^ ((key)[0] + (round)*0x9E3779B9);                              \
    (w)[1] = second;                                                                               \
    (w)[2] = first >> 32 ^ (w)[3] ^ ((key)[1] + (round)*0xBB67AE85);                               \
    (w)[3] = first;                                                                                \
  } while (0)

static inline uint64_t rc_philox_times(uint64_t word, uint32_t factor) {
  return (word & UINT32_MAX) * factor;
}

static inline rc_philox_block rc_philox(rc_philox_block block, const uint32_t key[2]) {
  uint64_t w[4] = {block.words[0], block.words[1], block.words[2], block.words[3]};
#pragma GCC unroll 10
  for (uint32_t round = 0; round < RC_PHILOX_ROUNDS; round++)
    RC_PHILOX_ROUND(w, key, round, rc_philox_times);
  return (rc_philox_block){{(uint32_t)w[0], (uint32_t)w[1], (uint32_t)w[2], (uint32_t)w[3]}};
}
