#include "replica/pass.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"

static rc_status find_window(rc_pass *pass, const rc_census *census, rc_window **states) {
  rc_span steps = {census->task.window_start, census->task.window};
  if (pass->room.count)
    steps.first = pass->room.first + (int)(pass->position * (pass->room.count - steps.count + 1));
  struct rc_pass_window *window = pass->windows, *end = window + pass->window_count;
  while (window < end && (window->steps.first != steps.first || window->steps.count != steps.count))
    window++;
  if (window == end) {
    pass->windows[pass->window_count++].steps = steps;
    RC_TRY(
        rc_window_create(census->nodes, steps.count, pass->live->request->group, &window->states));
  }
  *states = window->states;
  return RC_OK;
}

static rc_status add_probes(rc_pass *pass, const rc_wanted *wanted, const rc_census *census,
                            rc_record *record) {
  for (rc_quantity each = {0}; wanted->recall == pass->recall && rc_quantity_next(wanted, &each);) {
    const rc_measurement *about = &rc_measurements[each.row];
    rc_condition taken_on = each.condition == RC_TRAINED ? about->on : each.condition;
    /* Without a closed loop, the trained network's states are the driven ones. */
    if (taken_on == RC_TRAINED && census && pass->live->experiment->targets) taken_on = RC_DRIVEN;
    if (taken_on != pass->condition || rc_quantity_find(each, record).values) continue;
    rc_probe *probe = &pass->probes[pass->probe_count++];
    *probe = (rc_probe){pass, each, record, .census = census};
    pass->follower_count += about->follow != NULL;
    if (census) RC_TRY(find_window(pass, census, &probe->window));
  }
  return RC_OK;
}

rc_pass rc_training_pass(rc_live_attempt *live, int task, rc_condition condition) {
  const int washout = live->settings->protocol.washout;
  const rc_span piece = live->experiment->info[task].longest_piece;
  rc_random place = rc_live_random(live, RC_DRAW_CONTROL, task);
  return (rc_pass){live,
                   task,
                   task,
                   condition,
                   .room = {piece.first + washout, piece.count - washout},
                   .position = rc_random_uniform(&place)};
}

rc_status rc_pass_begin(rc_pass *pass) {
  const rc_attempt_request *request = pass->live->request;
  RC_ALLOCATE(pass->windows, request->census_count);
  RC_ALLOCATE(pass->probes, (size_t)(1 + request->census_count) * rc_measurement_count);
  const rc_wanted own = rc_wanted_of(request->experiment, pass->recall, false);
  RC_TRY(add_probes(pass, &own, NULL, &pass->live->attempt->record));
  for (int i = 0; i < request->census_count; i++)
    RC_TRY(add_probes(pass, &request->censuses[i].wanted, &request->censuses[i],
                      &request->census_records[i]));
  return RC_OK;
}

rc_status rc_pass_see(void *context, int step, const double *state) {
  rc_pass *pass = context;
  const size_t nodes = pass->live->network.nodes;
  float *kept = pass->live->example_states;
  for (int i = 0; i < pass->window_count; i++) {
    const rc_span steps = pass->windows[i].steps;
    if (step < steps.first || step >= steps.first + steps.count) continue;
    rc_window_add(pass->windows[i].states, state);
    for (size_t k = 0; kept && k < nodes; k++)
      kept[(step - steps.first) * nodes + k] = (float)state[k];
  }
  for (int i = 0; pass->follower_count && i < pass->probe_count; i++) {
    const rc_measurement *about = &rc_measurements[pass->probes[i].quantity.row];
    if (about->follow) RC_TRY(about->follow(&pass->probes[i], step, state));
  }
  return RC_OK;
}

rc_status rc_pass_finish(rc_pass *pass, bool counts) {
  const rc_census *clustered = NULL;
  for (const rc_probe *probe = pass->probes; probe < pass->probes + pass->probe_count; probe++) {
    if (probe->census && !counts) continue;
    if (probe->census && probe->census != clustered)
      RC_TRY(rc_window_cluster(probe->window, &probe->census->task.clusters,
                               pass->live->request->poll, pass->live->labels, &pass->silent));
    clustered = probe->census;
    const rc_measurement *about = &rc_measurements[probe->quantity.row];
    RC_AUTO double *values = NULL;
    RC_ALLOCATE(values, probe->quantity.length);
    for (int i = 0; about->combination != RC_HISTOGRAM && i < probe->quantity.length; i++)
      values[i] = NAN;
    RC_TRY(about->measure(probe, values));
    RC_TRY(rc_quantity_put(probe->quantity, values, probe->record));
  }
  return RC_OK;
}

void rc_pass_release(rc_pass *pass) {
  for (int i = 0; i < pass->probe_count; i++) {
    const rc_measurement *about = &rc_measurements[pass->probes[i].quantity.row];
    if (about->release && pass->probes[i].memory) about->release(pass->probes[i].memory);
    free(pass->probes[i].memory);
  }
  for (int i = 0; i < pass->window_count; i++) rc_window_release(&pass->windows[i].states);
  free(pass->probes);
  free(pass->windows);
  *pass = (rc_pass){0};
}
