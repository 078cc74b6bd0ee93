/* The test follows the orbit from the start over the transient, 4000 samples and 20 of the
 * longest delay, or 32,768 steps if that is more. Each step is compared with two half steps, and
 * the mean error must hold in every stretch of 8192 steps. */
#include "dynamics/step.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"

enum {
  PIECE = 8192, /* steps whose errors are averaged */
  FEWEST_PIECES = 4,
  TESTED_SAMPLES = 4000, /* after the transient */
  TESTED_DELAYS = 20,
  MOST_SUBSTEPS = 1024,
  MOST_DOUBLINGS = 24,
  LONGEST_POWER = 36, /* of 2, in the flow's unit of time */
  SHORTEST_POWER = -64,
};
static const double ROUGH_TOLERANCE = 1e-6;
/* Of the way from the start to the corner of its box: enough to leave an unstable fixed point, too
 * little to change a conserved quantity. */
static const double OFF_START = 1e-4;
/* A variable at rest has no range, so this share of its size stands in. */
static const double LEAST_RANGE = 1e-6;

typedef struct {
  double step;
  double error;   /* the worst piece's mean */
  double largest; /* of any step */
  double ranges[RC_MAX_DIMENSION];
} trial;

static void leave_start(rc_bundle *orbit) {
  const rc_flow *flow = orbit->flow;
  rc_bundle_draw_start(orbit, 0, rc_random_stream(0, 0, RC_DRAW_REFERENCE, 0));
  for (int i = 0; i < flow->dimension; i++)
    orbit->x[i] = flow->start[i] + OFF_START * (orbit->x[i] - flow->start[i]);
  rc_bundle_hold_past(orbit);
}

static void try_piece(rc_bundle *orbit, trial *found) {
  const int dimension = orbit->flow->dimension;
  struct {
    double low, high, sum, largest;
  } seen[RC_MAX_DIMENSION] = {0};
  for (int i = 0; i < dimension; i++) seen[i].low = seen[i].high = orbit->x[i];
  for (int step = 0; step < PIECE; step++) {
    double errors[RC_MAX_STATE];
    rc_bundle_try_step(orbit, errors);
    for (int i = 0; i < dimension; i++) {
      seen[i].low = RC_MIN(seen[i].low, orbit->x[i]);
      seen[i].high = RC_MAX(seen[i].high, orbit->x[i]);
      seen[i].sum += errors[i];
      seen[i].largest = RC_MAX(seen[i].largest, errors[i]);
    }
    if (!isfinite(orbit->x[0])) break;
  }
  for (int i = 0; i < dimension; i++) {
    const double size = fmax(fabs(seen[i].high), rc_flow_start_size(orbit->flow, i));
    found->ranges[i] = fmax(found->ranges[i], fmax(seen[i].high - seen[i].low, LEAST_RANGE * size));
    found->error = fmax(found->error, seen[i].sum / PIECE / found->ranges[i]);
    found->largest = fmax(found->largest, seen[i].largest / found->ranges[i]);
  }
}

/* Ends early once the error is over `limit`. An orbit that blows up has an infinite error. */
static rc_status try_over(const rc_flow *flow, double span, double step, double limit, trial *found,
                          rc_bundle *orbit) {
  rc_bundle_release(orbit);
  RC_TRY(rc_bundle_create(flow, (rc_pace){step, 1}, 1, orbit));
  leave_start(orbit);
  *found = (trial){.step = step};
  if (step > flow->shortest_lag) {
    found->error = INFINITY;
    return RC_OK;
  }
  const double steps = (span + TESTED_DELAYS * flow->longest_lag) / step;
  for (int piece = 0; piece < FEWEST_PIECES || (double)piece * PIECE < steps; piece++) {
    if (piece == 1) memset(found->ranges, 0, sizeof found->ranges); /* the start may be far off */
    try_piece(orbit, found);
    if (rc_bundle_check(orbit) != RC_OK) found->error = INFINITY;
    if (found->error > limit || isinf(found->error)) break;
  }
  return RC_OK;
}

static rc_status try_step(const rc_flow *flow, double step, double limit, trial *found,
                          rc_bundle *orbit) {
  return try_over(flow, (flow->transient + TESTED_SAMPLES) * flow->pace.dt, step, limit, found,
                  orbit);
}

/* From long steps to short ones, since a step that is too long shows it soonest. */
rc_status rc_step_find_rough(const rc_flow *flow, rc_bundle *end) {
  trial found;
  for (int power = LONGEST_POWER; power >= SHORTEST_POWER; power--) {
    RC_TRY(try_over(flow, 0, ldexp(1, power), ROUGH_TOLERANCE, &found, end));
    if (found.error <= ROUGH_TOLERANCE) return RC_OK;
  }
  rc_bundle_release(end);
  return RC_OK;
}

static rc_status refuse_all_steps(const rc_flow *flow, const rc_bundle *orbit) {
  RC_REQUIRE(rc_bundle_check(orbit) == RC_OK, RC_BAD_INPUT, "%s", rc_error_message());
  return RC_FAIL(RC_BAD_INPUT,
                 "even %d substeps do not integrate dt = %g accurately. If the motion is that "
                 "fast, or a delay that short, lower dt and transient; if it is stiff or its field "
                 "jumps, set substeps",
                 MOST_SUBSTEPS, flow->pace.dt);
}

rc_status rc_step_choose(const rc_flow *flow, double tolerance, rc_step *step, rc_bundle *end) {
  rc_pace pace = {flow->pace.dt, RC_MAX(flow->pace.substeps, 1)};
  const double limit = flow->pace.substeps ? INFINITY : tolerance;
  trial fine, coarse = {0};
  for (;; pace.substeps *= 2) {
    RC_TRY(rc_flow_check_transient(flow->transient, pace));
    RC_TRY(try_step(flow, rc_step_of(pace), limit, &fine, end));
    if (fine.error <= limit) break;
    if (pace.substeps == MOST_SUBSTEPS) return refuse_all_steps(flow, end);
  }
  RC_TRY(rc_bundle_check(end));
  *step = (rc_step){.substeps = pace.substeps, .error = fine.error};
  for (int doublings = 0; doublings < MOST_DOUBLINGS && !flow->is_map; doublings++) {
    RC_SCOPED(rc_bundle_release) rc_bundle orbit = {0};
    RC_TRY(try_step(flow, 2 * fine.step, tolerance, &coarse, &orbit));
    if (coarse.error > tolerance) break;
    fine = coarse;
    const rc_bundle earlier = *end;
    *end = orbit;
    orbit = earlier;
  }
  step->longest = fine.step;
  /* Twice the step has twice the error at a jump, 4 times at a kink, and 32 times elsewhere. */
  step->jump = coarse.largest < 3 * fine.largest && !isinf(coarse.error) ? fine.largest : 0;
  memcpy(step->ranges, fine.ranges, sizeof step->ranges);
  return RC_OK;
}
