/* CMA-ES on the unit cube: Hansen's tutorial (arXiv 1604.00772) with positive weights, and a
 * Cholesky factor in place of the covariance's square root. */
#pragma once

#include "base/random.h"
#include "base/status.h"

typedef struct rc_strategy rc_strategy;

/* One allocation, released with free. */
rc_status rc_strategy_create(int dimension, int population, rc_strategy **created);
/* A member's point. Until the strategy has learnt something, it is uniform over the cube. */
void rc_strategy_propose(rc_strategy *self, int member, rc_random *random, double *point);
/* `ranking` lists all members of the generation, the best first. */
void rc_strategy_learn(rc_strategy *self, const int *ranking);
