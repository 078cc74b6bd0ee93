/* The integration step, chosen or tested by its own error on the orbit from the start. */
#pragma once

#include "dynamics/bundle.h"

/* For the mean error of a step over a variable's range. A circle then shrinks by under 1e-8 a step.
 */
static const double RC_STEP_TOLERANCE = 3e-8;

typedef struct {
  int substeps;   /* the flow's own, or the fewest that are accurate */
  double error;   /* with those */
  double longest; /* step: theirs, or for a slow flow a longer one that is still accurate */
  double jump;    /* the largest error of that step if the field has a jump, else 0 */
  double ranges[RC_MAX_DIMENSION]; /* of the variables; never 0 */
} rc_step;

/* Finds a step that is good to a millionth, however long or short, and gives an orbit that has
 * taken many. `end` stays empty if there is none. */
rc_status rc_step_find_rough(const rc_flow *flow, rc_bundle *end);

/* Leaves `end`, a bundle of one orbit, where the test ended: past the transient. */
rc_status rc_step_choose(const rc_flow *flow, double tolerance, rc_step *step, rc_bundle *end);
