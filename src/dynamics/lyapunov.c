#include "dynamics/lyapunov.h"

#include <math.h>

#include "base/memory.h"
#include "base/reproducible.h"
#include "dynamics/moments.h"

enum {
  RESCALE_EVERY = 10, /* samples */
  ROUND = 2000,       /* samples between two looks at the standard error */
  FEWEST_ROUNDS = 3,
  MOST_ROUNDS = 640, /* of patient twins that still part */
  AMPLE_ROUNDS = 80, /* chaotic orbits that still disagree stick to islands */
};
static const double STANDARD_ERROR = 0.01, PATIENT_STANDARD_ERROR = 0.015;
/* On a cycle or a torus the distance changes by a bounded or slowly growing factor, far below this
 * many e-foldings. */
static const double EXPONENTIAL = 15;
/* After losing this many, an orbit that dies moves by less than this share of its size. */
static const double SURELY_DYING = 45, AT_REST = 1e-6;
/* While the time doubles, it gains or loses less than this many. */
static const double PARTING = 1;

/* The first half of `pairs` holds the orbits, the second their twins. `values` is their state, or a
 * record of their past. */
static double squared_distance(const rc_bundle *pairs, const rc_twins *twins,
                               const double *values) {
  double squares = 0;
  for (int i = 0; i < pairs->flow->dimension; i++, values += pairs->orbits) {
    const double distance = (values[pairs->orbits / 2] - values[0]) / twins->sizes[i];
    squares += distance * distance;
  }
  return squares;
}

static void shrink(const rc_bundle *pairs, double factor, double *values) {
  const int twin = pairs->orbits / 2;
  for (int i = 0; i < pairs->flow->dimension; i++, values += pairs->orbits)
    values[twin] = values[0] + (values[twin] - values[0]) / factor;
}

/* Adds to each `growth` the logarithm of the factor by which the twin has drifted off, and pulls it
 * back. With delays, the past is part of the state. */
static void pull_back(rc_bundle *pairs, const rc_twins *twins, double *growth) {
  const rc_past *past = &pairs->history;
  for (int k = 0; k < pairs->orbits / 2; k++) {
    double squares = squared_distance(pairs, twins, pairs->x + k);
    for (int ago = 0; ago < past->records; ago++)
      squares += squared_distance(pairs, twins, rc_past_record(past, ago) + k) / past->records;
    /* A twin that has merged with its orbit stays so, and counts as shrinking. */
    const double factor = fmax(sqrt(squares) / twins->separation, RC_TWIN_SEPARATION);
    growth[k] += RC_REPRODUCIBLE(log, u10)(factor);
    shrink(pairs, factor, pairs->x + k);
    for (int ago = 0; ago < past->records; ago++)
      shrink(pairs, factor, rc_past_record(past, ago) + k);
  }
}

static rc_status follow(rc_bundle *pairs, const rc_twins *twins, int samples, double *growth) {
  const int stretch = pairs->flow->is_map ? 1 : RESCALE_EVERY;
  for (int done = 0; done < samples; done += stretch) {
    rc_bundle_advance(pairs, stretch);
    pull_back(pairs, twins, growth);
  }
  return rc_bundle_check(pairs);
}

static void place_twins(const rc_bundle *orbits, const rc_twins *twins, rc_random *random,
                        rc_bundle *pairs) {
  const int count = orbits->orbits;
  for (int k = 0; k < pairs->orbits; k++) rc_bundle_copy(pairs, k, orbits, k % count);
  for (int i = 0; i < orbits->flow->dimension; i++)
    for (int k = 0; k < count; k++)
      pairs->x[i * pairs->orbits + count + k] +=
          twins->separation * twins->sizes[i] * rc_random_between(random, -1, 1);
}

static bool still_moves(rc_bundle *pairs, const rc_twins *twins) {
  double before[RC_MAX_DIMENSION] = {0}, moved = 0;
  for (int i = 0; i < pairs->flow->dimension; i++) before[i] = pairs->x[i * pairs->orbits];
  rc_bundle_advance(pairs, RESCALE_EVERY);
  for (int i = 0; i < pairs->flow->dimension; i++)
    moved += fabs(pairs->x[i * pairs->orbits] - before[i]) / twins->sizes[i];
  return moved > AT_REST;
}

rc_status rc_lyapunov_measure(const rc_bundle *orbits, const rc_twins *twins, rc_random random,
                              rc_lyapunov *lyapunov) {
  const int count = orbits->orbits;
  RC_SCOPED(rc_bundle_release) rc_bundle pairs = {0};
  RC_AUTO double *growth = NULL;
  RC_TRY(rc_bundle_create(orbits->flow, orbits->pace, 2 * count, &pairs));
  RC_ALLOCATE(growth, count);
  place_twins(orbits, twins, &random, &pairs);
  RC_TRY(follow(&pairs, twins, twins->aligning, growth));
  for (int k = 0; k < count; k++) growth[k] = 0;

  const int usual = twins->samples / ROUND;
  const double dying = twins->patient ? SURELY_DYING : EXPONENTIAL;
  double mean = 0, halfway = 0;
  for (int rounds = 1, last = usual; rounds <= last; rounds++) {
    RC_TRY(follow(&pairs, twins, ROUND, growth));
    const rc_moments moments = rc_moments_of(growth, count, 1);
    mean = moments.mean;
    lyapunov->exponent = mean / ((double)rounds * ROUND * pairs.pace.dt);
    const double error = sqrt(moments.variance / (count - 1));
    lyapunov->relative_error = error / fabs(mean);
    const bool precise = error < (twins->patient ? PATIENT_STANDARD_ERROR : STANDARD_ERROR) * mean;
    if (mean < -dying || (mean > EXPONENTIAL && precise && rounds >= FEWEST_ROUNDS)) break;
    if (mean > EXPONENTIAL && twins->patient && (twins->rough || rounds >= AMPLE_ROUNDS)) break;
    if (rounds == usual / 2) halfway = mean;
    if (rounds == last && twins->patient && last < MOST_ROUNDS && fabs(mean - halfway) > PARTING) {
      halfway = mean;
      last *= 2;
    }
  }
  lyapunov->motion = mean > EXPONENTIAL ? RC_MOTION_CHAOTIC
                     : mean < -dying    ? RC_MOTION_DYING
                                        : RC_MOTION_REGULAR;
  /* The cycle of a map or of a forced flow attracts from all sides, and a relaxation oscillator's
   * jump can merge twins. */
  if (lyapunov->motion == RC_MOTION_DYING &&
      (pairs.flow->is_map || pairs.flow->state > pairs.flow->dimension ||
       (twins->patient && still_moves(&pairs, twins))))
    lyapunov->motion = RC_MOTION_REGULAR;
  return RC_OK;
}
