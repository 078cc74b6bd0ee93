#include "dde/stepper.h"

#include <math.h>
#include <string.h>

#include "base/vectors.h"

const char *const rc_dde_scheme_names[] = {"euler", "map", "limit", "continuous", "ramp", NULL};

rc_status rc_dde_timing_check(const rc_dde_timing *timing) {
  RC_REQUIRE(timing->alpha >= 1e-15 && timing->alpha <= 1e15 && timing->theta >= 1e-15 &&
                 timing->theta <= 1e15,
             RC_BAD_INPUT, "alpha and theta must lie between 1e-15 and 1e15, and are %g and %g",
             timing->alpha, timing->theta);
  RC_REQUIRE(timing->substeps >= 0 && timing->substeps <= RC_DDE_MAX_SUBSTEPS, RC_BAD_INPUT,
             "a slot has at most %d substeps", RC_DDE_MAX_SUBSTEPS);
  RC_REQUIRE(timing->scheme != RC_DDE_EULER || timing->alpha * timing->theta < 2, RC_BAD_INPUT,
             "the Euler map is unstable at alpha theta = %g; it needs less than 2",
             timing->alpha * timing->theta);
  return RC_OK;
}

int rc_dde_substeps(const rc_dde_timing *timing) {
  if (timing->scheme != RC_DDE_CONTINUOUS && timing->scheme != RC_DDE_RAMP) return 1;
  if (timing->substeps) return timing->substeps;
  if (timing->scheme == RC_DDE_RAMP) return 2;
  return (int)fmin(fmax(32, ceil(16 * timing->alpha * timing->theta)), RC_DDE_MAX_SUBSTEPS);
}

rc_stepper rc_stepper_for(const rc_dde_timing *timing) {
  const int substeps = rc_dde_substeps(timing);
  const double alpha = timing->alpha, dt = timing->theta / substeps;
  const double decay = exp(-alpha * dt), area = -expm1(-alpha * dt) / alpha;
  if (timing->scheme == RC_DDE_EULER) return (rc_stepper){1, 1 - alpha * dt, 0, dt};
  if (timing->scheme == RC_DDE_MAP) return (rc_stepper){1, decay, 0, area};
  if (timing->scheme == RC_DDE_LIMIT) return (rc_stepper){1, 0, 0, 1 / alpha};
  /* Exact for a forcing that is linear over the substep. */
  const double right = (1 - area / dt) / alpha;
  return (rc_stepper){substeps + 1, decay, area - right, right};
}

RC_WIDEST_VECTORS static void advance(const rc_stepper *stepper, int nodes, int width,
                                      const double *start, const double *forcing, bool steady,
                                      double *signal) {
  const rc_stepper s = *stepper;
  const size_t stride = steady || s.points == 1 ? 0 : width;
  const double *before = start;
  for (int i = 0; i < nodes; i++) {
    if (s.points > 1) {
      memcpy(signal, before, width * sizeof *signal);
      signal += width;
    }
    /* Both ends of a substep use this slot's forcing; the previous slot's would cost an order. */
    for (int j = s.points > 1; j < s.points; j++) {
      for (int b = 0; b < width; b++)
        signal[b] = s.decay * before[b] + (s.left * forcing[b] + s.right * forcing[stride + b]);
      before = signal;
      signal += width;
      forcing += stride;
    }
    forcing += width;
  }
}

RC_WIDEST_VECTORS static void reverse(const rc_stepper *stepper, int nodes, int width,
                                      double *restrict carry, double *restrict derivatives) {
  const int last = stepper->points - 1;
  for (int i = nodes - 1; i >= 0; i--)
    for (int j = last; j >= 0; j--) {
      /* With fine steps, a slot's first point is a copy of the last one before it. */
      const double kept = last > 0 && j == last ? 1 : stepper->decay;
      const double own = last > 0 && j == 0 ? 0 : stepper->right;
      const double later = j == last ? 0 : stepper->left;
      double *point = derivatives + ((size_t)i * stepper->points + j) * width;
      for (int b = 0; b < width; b++) {
        const double total = point[b] + kept * carry[b];
        point[b] = own * total + later * carry[b];
        carry[b] = total;
      }
    }
}

void rc_stepper_advance(const rc_stepper *stepper, int nodes, int width, const double *start,
                        const double *forcing, bool steady, double *signal) {
  advance(stepper, nodes, width, start, forcing, steady, signal);
}

void rc_stepper_reverse(const rc_stepper *stepper, int nodes, int width, double *carry,
                        double *derivatives) {
  reverse(stepper, nodes, width, carry, derivatives);
}
