#include "dynamics/flow.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

static const double DEFAULT_DT = 0.05;
static const double START_SPREAD = 0.01; /* relative, since a user's units are unknown */
static const double BLOWN_UP = 1e100;
static const double MAX_TRANSIENT_STEPS = 1e7;

static rc_status read_start(const char *text, const rc_flow *flow, double *start) {
  const char *next = text ? text : "";
  for (int i = 0; i < flow->dimension; i++) {
    next += strspn(next, " \t");
    RC_REQUIRE(*next, RC_BAD_INPUT,
               "start has no value for %s; give one for each of the %d variables", flow->names[i],
               flow->dimension);
    char *end;
    start[i] = strtod(next, &end);
    const bool is_number = end != next && isfinite(start[i]);
    next = end + strspn(end, " \t");
    RC_REQUIRE(is_number && (*next == ',' || !*next), RC_BAD_INPUT,
               "start: the value for %s is not a number; separate the values by commas",
               flow->names[i]);
    next += *next == ',';
  }
  RC_REQUIRE(!next[strspn(next, " \t")], RC_BAD_INPUT,
             "start has more values than the %d variables", flow->dimension);
  return RC_OK;
}

/* A zero is moved too, or all orbits might be the same one; only upwards, as it may be an amount.
 */
static rc_status spread_start(const char *text, rc_flow *flow) {
  double *start = flow->start, smallest = 1;
  RC_TRY(read_start(text, flow, start));
  for (int i = 0; i < flow->dimension; i++)
    if (start[i] != 0) smallest = fmin(smallest, fabs(start[i]));
  for (int i = 0; i < flow->dimension; i++) {
    const double spread = START_SPREAD * fabs(start[i]);
    flow->start_low[i] = start[i] - spread;
    flow->start_high[i] = start[i] != 0 ? start[i] + spread : START_SPREAD * smallest;
  }
  return RC_OK;
}

rc_status rc_flow_check_transient(double samples, rc_pace pace) {
  const double steps = samples * RC_MAX(pace.substeps, 1);
  RC_REQUIRE(steps <= MAX_TRANSIENT_STEPS, RC_BAD_INPUT,
             "a transient of %g takes %.3g integration steps, and the limit is %g; shorten "
             "transient%s",
             samples * pace.dt, steps, MAX_TRANSIENT_STEPS,
             pace.substeps > 1 ? "" : ", or raise dt");
  return RC_OK;
}

rc_status rc_flow_create(const rc_signal_spec *spec, rc_flow *flow) {
  *flow = (rc_flow){.pace = {isnan(spec->dt) ? DEFAULT_DT : spec->dt, spec->substeps}};
  if (spec->integration == RC_INTEGRATION_CLASSIC) flow->pace.substeps = RC_MAX(spec->substeps, 1);
  const double transient = round(spec->transient / flow->pace.dt);
  RC_TRY(rc_flow_check_transient(transient, flow->pace));
  flow->transient = (int)transient;
  RC_TRY(spec->system ? rc_flow_from_system(spec, flow) : rc_flow_from_equations(spec, flow));
  return spec->start || !spec->system ? spread_start(spec->start, flow) : RC_OK;
}

void rc_flow_release(rc_flow *flow) {
  rc_equations_release(&flow->equations);
}

double rc_flow_start_size(const rc_flow *flow, int variable) {
  return fmax(fabs(flow->start_low[variable]), fabs(flow->start_high[variable]));
}

rc_status rc_bundle_create(const rc_flow *flow, rc_pace pace, int orbits, rc_bundle *bundle) {
  *bundle = (rc_bundle){.flow = flow, .pace = pace, .orbits = orbits};
  RC_ALLOCATE(bundle->x, 4 * flow->state * orbits);
  return RC_OK;
}

void rc_bundle_release(rc_bundle *bundle) {
  free(bundle->x);
  *bundle = (rc_bundle){0};
}

void rc_bundle_draw_start(rc_bundle *bundle, int orbit, rc_random random) {
  const rc_flow *flow = bundle->flow;
  for (int i = 0; i < flow->dimension; i++)
    bundle->x[i * bundle->orbits + orbit] =
        rc_random_between(&random, flow->start_low[i], flow->start_high[i]);
}

void rc_bundle_copy(rc_bundle *to, int to_orbit, const rc_bundle *from, int from_orbit) {
  for (int i = 0; i < to->flow->state; i++)
    to->x[i * to->orbits + to_orbit] = from->x[i * from->orbits + from_orbit];
}

static inline void runge_kutta(const rc_flow *flow, int orbits, int size, double h, int64_t steps,
                               double *restrict x, double *restrict trial, double *restrict slope,
                               double *restrict sum) {
  for (int64_t step = 0; step < steps; step++) {
    flow->field(flow, orbits, x, sum);
    for (int i = 0; i < size; i++) trial[i] = x[i] + h / 2 * sum[i];
    for (int stage = 2; stage <= 3; stage++) {
      const double reach = stage == 2 ? h / 2 : h;
      flow->field(flow, orbits, trial, slope);
      for (int i = 0; i < size; i++) {
        sum[i] += 2 * slope[i];
        trial[i] = x[i] + reach * slope[i];
      }
    }
    flow->field(flow, orbits, trial, slope);
    for (int i = 0; i < size; i++) x[i] += h / 6 * (sum[i] + slope[i]);
  }
}

static void take_steps(rc_bundle *bundle, double step, int64_t steps) {
  const int size = bundle->flow->state * bundle->orbits;
  double *x = bundle->x;
  runge_kutta(bundle->flow, bundle->orbits, size, step, steps, x, x + size, x + 2 * size,
              x + 3 * size);
}

void rc_bundle_advance(rc_bundle *bundle, int samples) {
  take_steps(bundle, rc_step_of(bundle->pace), (int64_t)samples * bundle->pace.substeps);
}

void rc_bundle_try_step(rc_bundle *bundle, double *errors) {
  const int state = bundle->flow->state;
  double before[RC_MAX_STATE];
  memcpy(before, bundle->x, state * sizeof *before);
  take_steps(bundle, rc_step_of(bundle->pace) / 2, 2);
  memcpy(errors, bundle->x, state * sizeof *errors);
  memcpy(bundle->x, before, state * sizeof *before);
  take_steps(bundle, rc_step_of(bundle->pace), 1);
  for (int i = 0; i < state; i++) errors[i] = fabs(errors[i] - bundle->x[i]);
}

rc_status rc_bundle_check(const rc_bundle *bundle) {
  const rc_flow *flow = bundle->flow;
  for (int i = 0; i < flow->dimension * bundle->orbits; i++)
    RC_REQUIRE(fabs(bundle->x[i]) < BLOWN_UP, RC_BAD_INPUT,
               "the orbit blows up: %s becomes infinite or undefined. If the true solution is "
               "bounded, the integration step of %g is too long: raise substeps",
               flow->names[i / bundle->orbits], rc_step_of(bundle->pace));
  return RC_OK;
}
