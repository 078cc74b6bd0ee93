/* The discrete power law on [low, high]. Its sums cost the same however wide the range: a few
 * terms are added one by one, and the Euler-Maclaurin formula gives the rest. */
#pragma once

#include <stdbool.h>

enum { RC_HEAD_TERMS = 80, RC_BERNOULLI_TERMS = 4 };

/* Size s has the weight (s / reference)^gamma; the reference is the heavier end of the range. */
typedef struct {
  double gamma, low, high, log_reference;
  double total; /* of all weights */
  double head_start, tail_start, log_tail_start;
  double head_weight[RC_HEAD_TERMS], head_before[RC_HEAD_TERMS];
  double tail_weight, tail_offset;
  double correction[RC_BERNOULLI_TERMS], correction_slope[RC_BERNOULLI_TERMS];
} rc_power_law;

/* An infinite `high` needs gamma < -1. */
void rc_power_law_set(rc_power_law *law, double gamma, double low, double high);

typedef struct {
  double before, at; /* the probabilities of a smaller size and of this one */
} rc_mass;

rc_mass rc_power_law_mass(const rc_power_law *law, double size, double log_size);

/* Of ln s. The variance is good to a few digits only. */
typedef struct {
  double mean, variance;
} rc_log_moments;

rc_log_moments rc_power_law_log_moments(const rc_power_law *law);
