#include "base/random.h"

#include <math.h>
#include <string.h>

#include "base/philox.h"
#include "base/reproducible.h"

rc_random rc_random_stream(uint64_t seed, uint32_t attempt, rc_purpose purpose, uint32_t part) {
  return (rc_random){.key = {(uint32_t)seed, (uint32_t)(seed >> 32)},
                     .counter = {0, part, attempt, purpose}};
}

uint32_t rc_random_bits(rc_random *random) {
  if (random->left == 0) {
    const uint32_t *c = random->counter;
    const rc_philox_block block =
        rc_philox((rc_philox_block){{c[0], c[1], c[2], c[3]}}, random->key);
    memcpy(random->block, block.words, sizeof random->block);
    random->counter[0]++;
    random->left = 4;
  }
  return random->block[4 - random->left--];
}

double rc_random_uniform(rc_random *random) {
  const uint64_t high = rc_random_bits(random), low = rc_random_bits(random);
  return (double)((high << 32 | low) >> 11) * 0x1p-53;
}

double rc_random_between(rc_random *random, double low, double high) {
  return low + (high - low) * rc_random_uniform(random);
}

uint32_t rc_random_below(rc_random *random, uint32_t bound) {
  return (uint32_t)(rc_random_uniform(random) * bound);
}

/* Marsaglia's polar method. The C library's log varies with the processor; SLEEF's does not. */
double rc_random_gaussian(rc_random *random) {
  for (;;) {
    const double x = rc_random_between(random, -1, 1), y = rc_random_between(random, -1, 1);
    const double square = x * x + y * y;
    if (square > 0 && square < 1) return x * sqrt(-2 * RC_REPRODUCIBLE(log, u10)(square) / square);
  }
}
