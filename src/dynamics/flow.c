#include "dynamics/flow.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

static const double DEFAULT_DT = 0.05;
static const double START_SPREAD = 0.01; /* relative, since a user's units are unknown */
static const double MAX_TRANSIENT_STEPS = 1e7, MAX_ITERATIONS = 1e5;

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

static rc_status set_pace(const rc_signal_spec *spec, rc_flow *flow) {
  const bool classic = spec->integration == RC_INTEGRATION_CLASSIC;
  rc_pace *pace = &flow->pace;
  *pace = (rc_pace){spec->dt, RC_MAX(spec->substeps, classic)};
  if (isnan(spec->dt)) pace->dt = flow->is_map ? 1 : DEFAULT_DT;
  if (flow->is_map) {
    RC_REQUIRE(spec->substeps <= 1 && pace->dt == floor(pace->dt) && pace->dt <= MAX_ITERATIONS,
               RC_BAD_INPUT,
               "a map has no substeps, and its dt counts the iterations between two samples: a "
               "whole number up to %g",
               MAX_ITERATIONS);
    pace->substeps = (int)pace->dt;
  }
  RC_REQUIRE(!pace->substeps || rc_step_of(*pace) <= flow->shortest_lag, RC_BAD_INPUT,
             "the integration step of %g is longer than a delay of %g; raise substeps",
             rc_step_of(*pace), flow->shortest_lag);
  const double transient = round(spec->transient / pace->dt);
  /* Else dt or the transient may yet be chosen, and the step's test makes this check. */
  if (classic) RC_TRY(rc_flow_check_transient(transient, *pace));
  flow->transient = (int)fmin(transient, 1e9);
  return RC_OK;
}

rc_status rc_flow_create(const rc_signal_spec *spec, rc_flow *flow) {
  *flow = (rc_flow){.shortest_lag = INFINITY};
  RC_TRY(spec->system ? rc_flow_from_system(spec, flow) : rc_flow_from_equations(spec, flow));
  for (int k = 0; k < flow->delay_count; k++) {
    flow->shortest_lag = fmin(flow->shortest_lag, flow->delays[k].lag);
    flow->longest_lag = fmax(flow->longest_lag, flow->delays[k].lag);
  }
  RC_REQUIRE(spec->integration == RC_INTEGRATION_CHECKED || !(flow->is_map || flow->delay_count),
             RC_BAD_INPUT, "maps and delays need integration = checked");
  RC_TRY(set_pace(spec, flow));
  return spec->start || !spec->system ? spread_start(spec->start, flow) : RC_OK;
}

void rc_flow_release(rc_flow *flow) {
  rc_equations_release(&flow->equations);
}

double rc_flow_start_size(const rc_flow *flow, int variable) {
  return fmax(fabs(flow->start_low[variable]), fabs(flow->start_high[variable]));
}
