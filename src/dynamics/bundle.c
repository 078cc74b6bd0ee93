#include "dynamics/bundle.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "dynamics/runge_kutta.h"

static const double BLOWN_UP = 1e100;
static const double MAX_PAST_VALUES = 1e6; /* of one orbit */

rc_status rc_bundle_create(const rc_flow *flow, rc_pace pace, int orbits, rc_bundle *bundle) {
  *bundle = (rc_bundle){.flow = flow, .pace = pace, .orbits = orbits};
  RC_ALLOCATE(bundle->x, (5 * flow->state + flow->delay_count) * orbits);
  if (!flow->delay_count) return RC_OK;
  const double steps = flow->longest_lag / rc_step_of(pace);
  RC_REQUIRE(steps * flow->dimension <= MAX_PAST_VALUES, RC_BAD_INPUT,
             "a delay of %g spans %.3g steps of %g, and steps times variables may be at most %g",
             flow->longest_lag, steps, rc_step_of(pace), MAX_PAST_VALUES);
  return rc_past_create(steps, flow->dimension * orbits, &bundle->history);
}

void rc_bundle_release(rc_bundle *bundle) {
  free(bundle->x);
  rc_past_release(&bundle->history);
  *bundle = (rc_bundle){0};
}

void rc_bundle_draw_start(rc_bundle *bundle, int orbit, rc_random random) {
  const rc_flow *flow = bundle->flow;
  for (int i = 0; i < flow->dimension; i++)
    bundle->x[i * bundle->orbits + orbit] =
        rc_random_between(&random, flow->start_low[i], flow->start_high[i]);
}

void rc_bundle_hold_past(rc_bundle *bundle) {
  for (int i = 0; i < bundle->history.records; i++) rc_past_add(&bundle->history, bundle->x);
}

void rc_bundle_copy(rc_bundle *to, int to_orbit, const rc_bundle *from, int from_orbit) {
  for (int i = 0; i < to->flow->state; i++)
    to->x[i * to->orbits + to_orbit] = from->x[i * from->orbits + from_orbit];
  const double ratio = rc_step_of(to->pace) / rc_step_of(from->pace);
  for (int ago = 0; ago < to->history.records; ago++)
    for (int i = 0; i < to->flow->dimension; i++)
      rc_past_recall(&from->history, ago * ratio, i * from->orbits + from_orbit, 1,
                     rc_past_record(&to->history, ago) + i * to->orbits + to_orbit);
}

/* The state, and after it the delayed terms at this long after the history's newest record. */
static const double *with_delayed_terms(const rc_bundle *bundle, const double *x, double elapsed) {
  const rc_flow *flow = bundle->flow;
  const int orbits = bundle->orbits, size = flow->state * orbits;
  double *all = bundle->x + 4 * size;
  memcpy(all, x, size * sizeof *x);
  for (int k = 0; k < flow->delay_count; k++)
    rc_past_recall(&bundle->history, (flow->delays[k].lag - elapsed) / rc_step_of(bundle->pace),
                   flow->delays[k].variable * orbits, orbits, all + size + k * orbits);
  return all;
}

static inline void evaluate(const void *context, const double *x, double elapsed,
                            double *right_sides) {
  const rc_bundle *bundle = context;
  const rc_flow *flow = bundle->flow;
  flow->field(flow, bundle->orbits, flow->delay_count ? with_delayed_terms(bundle, x, elapsed) : x,
              right_sides);
}

static inline void runge_kutta(const rc_bundle *bundle, double elapsed, double h) {
  const int size = bundle->flow->state * bundle->orbits;
  rc_runge_kutta(evaluate, bundle, size, elapsed, h, bundle->x, bundle->x + size);
}

static void iterate(const rc_bundle *bundle) {
  const int size = bundle->flow->state * bundle->orbits;
  const int variables = bundle->flow->dimension * bundle->orbits;
  double *x = bundle->x, *next = x + size;
  evaluate(bundle, x, 0, next);
  memcpy(x, next, variables * sizeof *x);
  for (int time = variables; time < size; time++) x[time]++;
}

static void take_steps(rc_bundle *bundle, int64_t steps) {
  const double h = rc_step_of(bundle->pace);
  if (bundle->orbits == 1 && bundle->flow->advance_one) {
    bundle->flow->advance_one(bundle->flow, h, steps, bundle->x);
    return;
  }
  for (int64_t step = 0; step < steps; step++) {
    if (bundle->flow->is_map)
      iterate(bundle);
    else
      runge_kutta(bundle, 0, h);
    if (bundle->history.records) rc_past_add(&bundle->history, bundle->x);
  }
}

void rc_bundle_advance(rc_bundle *bundle, int samples) {
  take_steps(bundle, (int64_t)samples * bundle->pace.substeps);
}

void rc_bundle_try_step(rc_bundle *bundle, double *errors) {
  const int state = bundle->flow->state;
  const bool exact = bundle->flow->is_map;
  const double half = rc_step_of(bundle->pace) / 2;
  double before[RC_MAX_STATE];
  memcpy(before, bundle->x, state * sizeof *before);
  for (int i = 0; i < 2 && !exact; i++) runge_kutta(bundle, i * half, half);
  memcpy(errors, bundle->x, state * sizeof *errors);
  memcpy(bundle->x, before, state * sizeof *before);
  take_steps(bundle, 1);
  for (int i = 0; i < state; i++) errors[i] = exact ? 0 : fabs(errors[i] - bundle->x[i]);
}

rc_status rc_bundle_check(const rc_bundle *bundle) {
  const rc_flow *flow = bundle->flow;
  for (int i = 0; i < flow->dimension * bundle->orbits; i++) {
    if (fabs(bundle->x[i]) < BLOWN_UP) continue;
    rc_error_set("the orbit blows up: %s becomes infinite or undefined",
                 flow->names[i / bundle->orbits]);
    RC_REQUIRE(!flow->is_map, RC_BAD_INPUT, "%s; check the parameters and the start",
               rc_error_message());
    return RC_FAIL(RC_BAD_INPUT,
                   "%s. If the true solution is bounded, the integration step of %g is too long: "
                   "raise substeps",
                   rc_error_message(), rc_step_of(bundle->pace));
  }
  return RC_OK;
}
