/* Coarse-graining (Meshulam et al. 2019): the most correlated pairs are summed, again and again.
 * Pairs and modes are chosen on one half of a recording and measured on the other, so that chance
 * correlations raise no exponent. */
#pragma once

#include "criticality/covariance.h"
#include "criticality/reading.h"

/* A cluster of level l has 2^l units. */
enum { RC_GRAIN_LEVELS = 12, RC_MOST_MODES = 128, RC_FEWEST_GRAINED_UNITS = 4 };

typedef struct {
  double samples[RC_GRAIN_LEVELS]; /* rows times clusters */
  double squares[RC_GRAIN_LEVELS], silent[RC_GRAIN_LEVELS];
  double mode_samples[RC_MOST_MODES], mode_squares[RC_MOST_MODES];
} rc_grain_sums;

/* Adds to one of `sums` for each stretch of the covariance, which has at least two. */
rc_status rc_coarse_grain(const rc_recording *recording, rc_view view,
                          const rc_covariance *covariance, rc_grain_sums *sums);
/* Of its arrays that grow as the square of the units. */
size_t rc_coarse_grain_bytes(int units);

/* How many points of each curve are fitted: settled once, and kept in every resample. */
typedef struct {
  int levels, silent_levels, modes;
} rc_grain_choice;

rc_grain_choice rc_grains_choose(const rc_grain_sums *sums);
void rc_grains_read(const rc_grain_sums *sums, const rc_grain_choice *choice, rc_reading *reading);
