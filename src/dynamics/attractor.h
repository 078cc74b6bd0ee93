/* Where a flow's start leads, and independent orbits there. They branch off the start's own orbit,
 * so they share its attractor and all that it conserves, such as an energy or a force's amplitude.
 */
#pragma once

#include "dynamics/lyapunov.h"
#include "dynamics/step.h"

typedef struct {
  rc_step step;
  rc_lyapunov lyapunov;
  rc_bundle origin; /* one orbit, past the transient */
  int parting;      /* its samples until a branch has forgotten it */
} rc_attractor;

/* Depends on the flow alone, not on a seed. Borrows `flow`. With `rough`, the twins
 * stop as soon as they show chaos. */
rc_status rc_attractor_find(const rc_flow *flow, bool rough, rc_attractor *attractor);
void rc_attractor_release(rc_attractor *attractor);

rc_status rc_attractor_draw(const rc_attractor *attractor, rc_random random, rc_bundle *bundle,
                            int orbit);
