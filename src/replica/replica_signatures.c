#include "replica/replica_signatures.h"

#include "base/memory.h"
#include "replica/pass.h"

/* Standardising a node that moves less than this would turn its rounding into events. */
static const double LEAST_MOTION = 1e-6;

int rc_segment_length(const rc_experiment *experiment, int task) {
  (void)task;
  return rc_measures_of(&experiment->settings.diagnostics) ? sizeof(rc_segment) / sizeof(double)
                                                           : 0;
}

static bool records_alike(const rc_probe *a, const rc_probe *b) {
  return a->quantity.row == b->quantity.row &&
         a->census->recorded_steps == b->census->recorded_steps &&
         a->census->recorded_units == b->census->recorded_units;
}

/* The points of a sweep share the states, which the first of them keeps. */
static const rc_probe *keeper_of(const rc_probe *probe) {
  const rc_probe *keeper = probe->pass->probes;
  while (!records_alike(keeper, probe)) keeper++;
  return keeper;
}

/* Only a group's first member writes records, so the others keep and measure nothing. */
static bool is_idle(const rc_probe *probe) {
  return probe->pass->live->request->group->member != 0;
}

rc_status rc_segment_follow(rc_probe *probe, int step, const double *state) {
  const rc_census *census = probe->census;
  const size_t units = census->recorded_units;
  const rc_span room = probe->pass->room;
  const int end =
      room.count ? room.first + room.count : rc_closed_loop_steps(probe->pass->live->settings);
  const int row = step + census->recorded_steps - end;
  if (row < 0 || step >= end || is_idle(probe) || keeper_of(probe) != probe) return RC_OK;
  double *states = probe->memory;
  if (!states) RC_ALLOCATE(states, census->recorded_steps * units);
  probe->memory = states;
  for (size_t i = 0; i < units; i++) states[row * units + i] = state[i * census->nodes / units];
  return RC_OK;
}

static void flatten_silent_units(double *states, size_t rows, size_t units) {
  for (double *unit = states; unit < states + units; unit++) {
    size_t row = 1;
    while (row < rows && !(fabs(unit[row * units] - *unit) > LEAST_MOTION)) row++;
    if (row < rows) continue;
    for (row = 0; row < rows; row++) unit[row * units] = 0;
  }
}

/* A sweep over how clusters are counted leaves these sums as they are. */
static const double *measured_before(const rc_probe *probe) {
  const rc_diagnostics *own = &probe->census->diagnostics;
  for (const rc_probe *other = probe->pass->probes; other < probe; other++) {
    if (!records_alike(other, probe)) continue;
    const rc_diagnostics *theirs = &other->census->diagnostics;
    if (rc_measures_of(theirs) == rc_measures_of(own) && theirs->bin == own->bin &&
        theirs->event_threshold == own->event_threshold)
      return rc_quantity_find(other->quantity, other->record).values;
  }
  return NULL;
}

rc_status rc_segment_measure(const rc_probe *probe, double *values) {
  const rc_census *census = probe->census;
  const rc_diagnostics *asked = &census->diagnostics;
  const double *known = measured_before(probe);
  for (int i = 0; i < probe->quantity.length; i++) values[i] = known ? known[i] : 0;
  if (known || is_idle(probe)) return RC_OK;
  double *states = keeper_of(probe)->memory;
  flatten_silent_units(states, census->recorded_steps, census->recorded_units);
  RC_SCOPED(rc_recording_release) rc_recording recording = {0};
  RC_TRY(rc_recording_create(
      states, census->recorded_steps, census->recorded_units,
      (rc_event_spec){RC_EVENTS_CROSSINGS, asked->event_threshold, asked->bin},
      rc_live_random(probe->pass->live, RC_DRAW_SHIFT, probe->pass->recall), &recording));
  if (recording.survey.units == 0) return RC_OK;
  return rc_measure_segments(&recording, rc_measures_of(asked), 1, (rc_segment *)values);
}

rc_status rc_signatures_of_replicas(const rc_column *sums, const rc_diagnostics *diagnostics,
                                    rc_signatures *signatures) {
  /* A study always counts its clusters. */
  const rc_signature_spec spec = {rc_measures_of(diagnostics) | 1 << RC_MEASURE_CLUSTERS,
                                  diagnostics->sizes, diagnostics->durations, diagnostics->lags};
  return rc_combine_segments((const rc_segment *)sums->values, rc_column_blocks(sums), false, &spec,
                             signatures);
}
