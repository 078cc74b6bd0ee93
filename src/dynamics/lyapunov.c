#include "dynamics/lyapunov.h"

#include <math.h>

#include <sleef.h>

#include "dynamics/moments.h"
#include "rc/memory.h"

enum {
  RESCALE_EVERY = 10, /* samples */
  ALIGNING = 500,     /* samples in which the twins turn towards the unstable direction */
  ROUND = 2000,       /* samples between two looks at the standard error */
  FEWEST_ROUNDS = 3,
  MOST_ROUNDS = 40,
};
static const double SEPARATION = 1e-8, STANDARD_ERROR = 0.01;
/* On a cycle or a torus the distance changes by a bounded or slowly growing factor, far below this
 * many e-foldings. */
static const double EXPONENTIAL = 15;

/* The first half of `pairs` holds the orbits, the second their twins. Adds to each `growth` the
 * logarithm of the factor by which the twin has drifted off, and pulls it back. */
static void pull_back(rc_bundle *pairs, const double *sizes, double *growth) {
  const int count = pairs->orbits / 2, dimension = pairs->flow->dimension;
  for (int k = 0; k < count; k++) {
    double squares = 0;
    for (int i = 0; i < dimension; i++) {
      const double *x = pairs->x + i * pairs->orbits + k;
      const double distance = (x[count] - x[0]) / sizes[i];
      squares += distance * distance;
    }
    /* A twin that has merged with its orbit stays so, and counts as shrinking. */
    const double factor = fmax(sqrt(squares) / SEPARATION, SEPARATION);
    growth[k] += Sleef_log_u10(factor);
    for (int i = 0; i < dimension; i++) {
      double *x = pairs->x + i * pairs->orbits + k;
      x[count] = x[0] + (x[count] - x[0]) / factor;
    }
  }
}

static rc_status follow(rc_bundle *pairs, const double *sizes, int samples, double *growth) {
  for (int done = 0; done < samples; done += RESCALE_EVERY) {
    rc_bundle_advance(pairs, RESCALE_EVERY);
    pull_back(pairs, sizes, growth);
  }
  return rc_bundle_check(pairs);
}

static void place_twins(const rc_bundle *orbits, const double *sizes, rc_random *random,
                        rc_bundle *pairs) {
  for (int i = 0; i < orbits->flow->dimension; i++)
    for (int k = 0; k < orbits->orbits; k++) {
      double *x = pairs->x + i * pairs->orbits + k;
      x[0] = orbits->x[i * orbits->orbits + k];
      x[orbits->orbits] = x[0] + SEPARATION * sizes[i] * rc_random_between(random, -1, 1);
    }
}

rc_status rc_lyapunov_measure(const rc_bundle *orbits, const double *sizes, rc_random random,
                              rc_lyapunov *lyapunov) {
  const rc_flow *flow = orbits->flow;
  const int count = orbits->orbits;
  RC_SCOPED(rc_bundle_release) rc_bundle pairs = {0};
  RC_AUTO double *growth = NULL;
  RC_TRY(rc_bundle_create(flow, 2 * count, &pairs));
  RC_ALLOCATE(growth, count);
  place_twins(orbits, sizes, &random, &pairs);
  RC_TRY(follow(&pairs, sizes, RC_MAX(ALIGNING, flow->transient / 10), growth));
  for (int k = 0; k < count; k++) growth[k] = 0;

  /* A long transient tells of slow motion or a short dt, which both need more samples. */
  const int most_rounds = RC_MAX(MOST_ROUNDS, 10 * (flow->transient / ROUND));
  double mean = 0;
  for (int rounds = 1; rounds <= most_rounds; rounds++) {
    RC_TRY(follow(&pairs, sizes, ROUND, growth));
    const rc_moments moments = rc_moments_of(growth, count, 1);
    mean = moments.mean;
    lyapunov->exponent = mean / ((double)rounds * ROUND * flow->dt);
    const bool precise = sqrt(moments.variance / (count - 1)) < STANDARD_ERROR * mean;
    if (mean < -EXPONENTIAL || (mean > EXPONENTIAL && precise && rounds >= FEWEST_ROUNDS)) break;
  }
  lyapunov->motion = mean > EXPONENTIAL    ? RC_MOTION_CHAOTIC
                     : mean < -EXPONENTIAL ? RC_MOTION_DYING
                                           : RC_MOTION_REGULAR;
  return RC_OK;
}
