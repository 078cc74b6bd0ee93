#include "dynamics/time_scale.h"

#include <math.h>

#include "base/memory.h"
#include "dynamics/step.h"

enum { FIRST_STEPS = 1 << 14, MOST_STEPS = 1 << 20, AMPLE_SCALES = 1000 };

static double follow(rc_bundle *orbit, const int *observed, int count, int steps) {
  struct {
    double first, last, sum, squares, moves;
  } seen[RC_MAX_DIMENSION] = {0};
  for (int i = 0; i < count; i++) seen[i].first = orbit->x[observed[i]];
  for (int step = 0; step < steps; step++) {
    rc_bundle_advance(orbit, 1);
    for (int i = 0; i < count; i++) {
      const double x = orbit->x[observed[i]] - seen[i].first;
      seen[i].sum += x;
      seen[i].squares += x * x;
      seen[i].moves += (x - seen[i].last) * (x - seen[i].last);
      seen[i].last = x;
    }
  }
  double quickest = NAN;
  for (int i = 0; i < count; i++)
    quickest =
        fmin(quickest, sqrt((seen[i].squares - seen[i].sum * seen[i].sum / steps) / seen[i].moves));
  return quickest;
}

rc_status rc_time_scale(const rc_flow *flow, const int *observed, int count, double *scale) {
  RC_SCOPED(rc_bundle_release) rc_bundle orbit = {0};
  RC_TRY(rc_step_find_rough(flow, &orbit));
  *scale = NAN;
  /* A stiff flow takes many steps for one turn. */
  for (int steps = FIRST_STEPS; steps <= MOST_STEPS && orbit.x; steps *= 2) {
    const double found = follow(&orbit, observed, count, steps);
    if (!(found >= 1) || rc_bundle_check(&orbit) != RC_OK) break;
    if (found * AMPLE_SCALES > steps) continue;
    *scale = found * orbit.pace.dt;
    break;
  }
  return RC_OK;
}
