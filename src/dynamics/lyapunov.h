/* The largest Lyapunov exponent, from the growth of the distance between orbits and their twins. */
#pragma once

#include "dynamics/bundle.h"

typedef enum { RC_MOTION_CHAOTIC, RC_MOTION_REGULAR, RC_MOTION_DYING } rc_motion;

typedef struct {
  rc_motion motion;
  double exponent;       /* for each unit of time */
  double relative_error; /* its standard error over the orbits */
} rc_lyapunov;

typedef struct {
  const double *sizes; /* of each variable */
  double separation;   /* of the twins, in units of the sizes */
  int aligning;        /* samples in which they turn towards the unstable direction */
  int samples;         /* the longest time that they are followed, unless `patient` */
  bool patient;        /* whether they are then followed on while they still part */
  bool rough;          /* whether to stop as soon as the motion is seen to be chaotic */
} rc_twins;

enum { RC_TWIN_SAMPLES = 80000, RC_TWIN_ALIGNING = 500 };
static const double RC_TWIN_SEPARATION = 1e-8;

/* Follows copies of several orbits on the attractor until they agree on the exponent to a standard
 * error of 1%, or 1.5% if patient, or the time is up. */
rc_status rc_lyapunov_measure(const rc_bundle *orbits, const rc_twins *twins, rc_random random,
                              rc_lyapunov *lyapunov);
