/* Philox streams. Every random number follows from (seed, attempt, purpose, part) and its place
 * in that stream, so no result depends on the rank that computed it. */
#pragma once

#include <stdint.h>

/* Stored results depend on these values: add new ones at the end. */
typedef enum {
  RC_DRAW_MATRIX,
  RC_DRAW_RADIUS,
  RC_DRAW_INPUT_WEIGHTS,
  RC_DRAW_LABEL_WEIGHTS,
  RC_DRAW_STATE,
  RC_DRAW_NOISE,
  RC_DRAW_ORBIT,
  RC_DRAW_REFERENCE,
  RC_DRAW_CONTROL,
  RC_DRAW_TANGENT,
  RC_DRAW_BOOTSTRAP,
  RC_DRAW_SEARCH,
  RC_DRAW_DDE,
  RC_DRAW_SHIFT,
  RC_DRAW_PHASES,
  RC_DRAW_DELAYS,
  RC_DRAW_INPUT_LINKS,
  RC_DRAW_SKETCH,
} rc_purpose;

typedef struct {
  uint32_t key[2];
  uint32_t counter[4]; /* position, part, attempt, purpose */
  uint32_t block[4];
  int left;
} rc_random;

rc_random rc_random_stream(uint64_t seed, uint32_t attempt, rc_purpose purpose, uint32_t part);
uint32_t rc_random_bits(rc_random *random);
double rc_random_uniform(rc_random *random); /* in [0, 1) */
double rc_random_between(rc_random *random, double low, double high);
uint32_t rc_random_below(rc_random *random, uint32_t bound);
double rc_random_gaussian(rc_random *random);
