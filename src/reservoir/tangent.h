/* A network's largest Lyapunov exponent, from its tangent map. A small perturbation of the state
 * would vanish in the product's 24-bit rounding; a tangent vector of unit size does not. */
#pragma once

#include "base/random.h"
#include "reservoir/network.h"

typedef struct {
  rc_network *network;
  bool closed;            /* else the input is given, and the exponent is the conditional one */
  double *vector, *image; /* nodes */
  double *feedback;       /* what `vector` adds to the output */
  double log_growth;
  int steps;
} rc_tangent;

rc_status rc_tangent_create(rc_network *network, bool closed, rc_random random,
                            rc_tangent *tangent);
void rc_tangent_release(rc_tangent *tangent);

/* Follows the step that the network has just made, to `state`. Collective. Steps that are not
 * `counted` only let the vector turn towards the fastest-growing direction. */
void rc_tangent_follow(rc_tangent *tangent, const double *state, bool counted);

/* For each step; NAN if none was counted. */
double rc_tangent_exponent(const rc_tangent *tangent);
