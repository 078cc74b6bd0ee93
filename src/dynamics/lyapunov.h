/* The largest Lyapunov exponent, from the growth of the distance between orbits and their twins. */
#pragma once

#include "dynamics/flow.h"

typedef enum { RC_MOTION_CHAOTIC, RC_MOTION_REGULAR, RC_MOTION_DYING } rc_motion;

typedef struct {
  rc_motion motion;
  double exponent; /* for each unit of time */
} rc_lyapunov;

/* Follows copies of several orbits on the attractor until they agree on the exponent to a standard
 * error of 1%, or for a fixed longest time. `sizes` holds each variable's typical size. */
rc_status rc_lyapunov_measure(const rc_bundle *orbits, const double *sizes, rc_random random,
                              rc_lyapunov *lyapunov);
