/* Orbits of a flow that are advanced together. They are stored variable by variable, so that the
 * loops over a bundle vectorise. */
#pragma once

#include "base/random.h"
#include "dynamics/flow.h"
#include "dynamics/past.h"

typedef struct {
  const rc_flow *flow;
  rc_pace pace;
  int orbits;
  double *x;       /* state x orbits, followed by the integrator's work space */
  rc_past history; /* of dimension x orbits; without records if the flow has no delays */
} rc_bundle;

rc_status rc_bundle_create(const rc_flow *flow, rc_pace pace, int orbits, rc_bundle *bundle);
void rc_bundle_release(rc_bundle *bundle);

void rc_bundle_draw_start(rc_bundle *bundle, int orbit, rc_random random);
/* Lets the orbits have rested where they are. */
void rc_bundle_hold_past(rc_bundle *bundle);
/* The step of `to` may be the shorter one. */
void rc_bundle_copy(rc_bundle *to, int to_orbit, const rc_bundle *from, int from_orbit);

void rc_bundle_advance(rc_bundle *bundle, int samples);
/* Takes one step of a single orbit, and tells how far each variable is from where two half steps
 * would lead. */
void rc_bundle_try_step(rc_bundle *bundle, double *errors);
/* RC_BAD_INPUT if an orbit has blown up. */
rc_status rc_bundle_check(const rc_bundle *bundle);
