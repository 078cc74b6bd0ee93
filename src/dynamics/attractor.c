/* Twins are followed for at most 640,000 steps (160,000 of a map), and a slow flow takes the
 * longest accurate step for this, whatever dt is. The motion is chaotic if they part by more
 * than 15 e-foldings. It is regular if their distance changes by under one while the time
 * doubles, from 40,000 steps on. */
#include "dynamics/attractor.h"

#include <math.h>

#include "base/memory.h"

enum {
  ORBITS = 16,
  ROUGH_SHARE = 4,        /* a first look takes one in so many of the orbits, and of the time */
  STEPS_A_SAMPLE = 4,     /* so that the twins' times follow the flow, and not dt */
  REGULAR_PARTING = 1000, /* samples: some dozens of turns */
};
static const double NUDGE = 1e-6, PARTING_TIME = 20; /* relative; in Lyapunov times */
/* Twins that are closer than a step's error cross a jump in the same step, and do not feel it. */
static const double OVER_JUMP = 5;

rc_status rc_attractor_draw(const rc_attractor *attractor, rc_random random, rc_bundle *bundle,
                            int orbit) {
  const rc_bundle *origin = &attractor->origin;
  RC_SCOPED(rc_bundle_release) rc_bundle branch = {0};
  RC_TRY(rc_bundle_create(origin->flow, origin->pace, 1, &branch));
  rc_bundle_copy(&branch, 0, origin, 0);
  const double nudge = fmax(NUDGE, attractor->step.jump);
  for (int i = 0; i < origin->flow->dimension; i++)
    branch.x[i] *= 1 + nudge * rc_random_between(&random, -1, 1);
  /* Regular orbits never part, and differ by where they begin. */
  rc_bundle_advance(&branch, attractor->parting + (int)rc_random_below(&random, REGULAR_PARTING));
  rc_bundle_copy(bundle, orbit, &branch, 0);
  return rc_bundle_check(&branch);
}

static rc_random fixed_stream(int number) {
  return rc_random_stream(0, 1 + number, RC_DRAW_REFERENCE, 0);
}

static rc_status follow_twins(const rc_flow *flow, bool rough, rc_attractor *attractor) {
  const rc_step *step = &attractor->step;
  const int steps = flow->is_map ? 1 : STEPS_A_SAMPLE;
  const rc_pace pace = {steps * step->longest, steps};
  attractor->origin.pace = pace;

  RC_SCOPED(rc_bundle_release) rc_bundle orbits = {0};
  const int share = rough ? ROUGH_SHARE : 1;
  RC_TRY(rc_bundle_create(flow, pace, ORBITS / share, &orbits));
  for (int k = 0; k < orbits.orbits; k++)
    RC_TRY(rc_attractor_draw(attractor, fixed_stream(k), &orbits, k));
  const rc_twins twins = {.sizes = step->ranges,
                          .separation = fmax(RC_TWIN_SEPARATION, OVER_JUMP * step->jump),
                          .aligning = RC_TWIN_ALIGNING,
                          .samples = RC_TWIN_SAMPLES / share,
                          .patient = true,
                          .rough = rough};
  RC_TRY(rc_lyapunov_measure(&orbits, &twins, fixed_stream(ORBITS), &attractor->lyapunov));
  if (attractor->lyapunov.motion == RC_MOTION_CHAOTIC)
    attractor->parting = (int)ceil(PARTING_TIME / (attractor->lyapunov.exponent * pace.dt));
  return RC_OK;
}

/* Orbits that have not parted agree too well, and how long they need depends on the exponent. */
static rc_status measure(const rc_flow *flow, bool rough, rc_attractor *attractor) {
  attractor->parting = REGULAR_PARTING;
  RC_TRY(follow_twins(flow, true, attractor));
  if (rough || attractor->lyapunov.motion != RC_MOTION_CHAOTIC) return RC_OK;
  return follow_twins(flow, false, attractor);
}

rc_status rc_attractor_find(const rc_flow *flow, bool rough, rc_attractor *attractor) {
  *attractor = (rc_attractor){0};
  RC_TRY(rc_step_choose(flow, RC_STEP_TOLERANCE, &attractor->step, &attractor->origin));
  const rc_status status = measure(flow, rough, attractor);
  if (status != RC_BAD_INPUT || flow->is_map) return status;
  /* The twins run much longer than the step's test, and may have met a rare, sharper spike. */
  RC_TRY(rc_step_choose(flow, RC_STEP_TOLERANCE / 1000, &attractor->step, &attractor->origin));
  return measure(flow, rough, attractor);
}

void rc_attractor_release(rc_attractor *attractor) {
  rc_bundle_release(&attractor->origin);
}
