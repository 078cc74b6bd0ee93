/* A network's largest Lyapunov exponents, from its tangent map. A small perturbation of the state
 * would vanish in the product's 24-bit rounding; a tangent vector of unit size does not. */
#pragma once

#include "base/random.h"
#include "reservoir/network.h"

typedef struct {
  rc_network *network;
  bool closed; /* else the input is given, and the exponents are the conditional ones */
  int count;
  double *vectors;              /* count x nodes, orthogonal, each with a largest magnitude of 1 */
  double *feedback;             /* count x inputs: what each adds to the output */
  double *squares, *log_growth; /* of each */
  double *image;                /* nodes */
  int steps;                    /* that were counted */
  bool started;
} rc_tangent;

rc_status rc_tangent_create(rc_network *network, bool closed, int count, rc_random random,
                            rc_tangent *tangent);
void rc_tangent_release(rc_tangent *tangent);

/* Follows the step that the network has just made, to `state`. Collective. Steps that are not
 * `counted` only let the vectors turn towards the fastest-growing directions. */
void rc_tangent_follow(rc_tangent *tangent, const double *state, bool counted);

/* For each step; NAN if none was counted. It does not depend on the vectors after `index`. */
double rc_tangent_exponent(const rc_tangent *tangent, int index);

/* NAN if the exponents are too few for their sum to turn negative. */
double rc_kaplan_yorke(int count, const double *exponents);
