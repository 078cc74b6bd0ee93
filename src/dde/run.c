/* A whole run beside its target network, and its repetition for other theta. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/group.h"
#include "base/memory.h"
#include "dde/run.h"

enum { COMPARED_CLOSED_CYCLES = 100 };

typedef struct {
  const rc_dde_network *network;
  rc_dde_record *record;
  rc_dde_emulator *emulator, *target; /* no target if the emulator is one */
} runner;

static void release_runner(runner *r) {
  rc_dde_emulator_release(&r->emulator);
  rc_dde_emulator_release(&r->target);
}

void rc_dde_record_release(rc_dde_record *record) {
  double *const owned[] = {record->outputs, record->distances, record->signal, record->target,
                           record->drives};
  for (int i = 0; i < RC_COUNT(owned); i++) free(owned[i]);
  *record = (rc_dde_record){0};
}

static rc_status prepare_record(const runner *r, const rc_dde_plan *plan) {
  const rc_dde_network *network = r->network;
  rc_dde_record *record = r->record;
  const bool layered = network->regime == RC_DDE_FEED_FORWARD;
  const size_t output_rows = (size_t)plan->rows + plan->closed + !layered;
  RC_REQUIRE(output_rows * network->outputs <= RC_DDE_MAX_VALUES, RC_BAD_INPUT,
             "the outputs would take over 2 GiB; run fewer cycles");
  record->output_rows = (int)output_rows;
  record->compared =
      layered ? network->layers : plan->rows + RC_MIN(plan->closed, COMPARED_CLOSED_CYCLES);
  record->traced = RC_MIN(plan->traced, record->compared);
  record->samples = rc_dde_emulator_samples(r->emulator);
  const size_t slots = (size_t)record->traced * network->nodes;
  RC_REQUIRE(slots * record->samples <= RC_DDE_MAX_VALUES / 2, RC_BAD_INPUT,
             "the signal would take over 1 GiB; keep fewer cycles or use fewer substeps");
  RC_ALLOCATE(record->outputs, output_rows * network->outputs);
  RC_ALLOCATE(record->distances, record->compared);
  RC_ALLOCATE(record->signal, 1 + slots * record->samples);
  RC_ALLOCATE(record->target, slots);
  RC_ALLOCATE(record->drives, slots);
  record->signal[0] = network->state[network->nodes - 1];
  return RC_OK;
}

static double *output_row(const runner *r, int row) {
  return r->record->outputs + (size_t)row * r->network->outputs;
}

static rc_status read_out(const runner *r, int row) {
  double *output = output_row(r, row);
  rc_dde_output(r->network, rc_dde_emulator_nodes(r->emulator), 1, output);
  for (int o = 0; o < r->network->outputs; o++)
    RC_REQUIRE(isfinite(output[o]), RC_FAILED, "the signal overflows in %s %d",
               r->network->regime == RC_DDE_FEED_FORWARD ? "the example of index" : "cycle", row);
  return RC_OK;
}

static const double *target_nodes(const runner *r) {
  return rc_dde_emulator_nodes(r->target ? r->target : r->emulator);
}

static void advance(const runner *r, int cycle, const double *input) {
  const double *nodes = rc_dde_emulator_nodes(r->emulator);
  const bool compared = r->target && cycle < r->record->compared;
  if (compared && !input) rc_dde_emulator_start(r->target, nodes);
  rc_dde_emulator_cycle(r->emulator, input);
  if (!compared) return;
  rc_dde_emulator_cycle(r->target, input);
  const double *target = target_nodes(r);
  double *distance = &r->record->distances[cycle];
  for (int i = 0; i < r->network->widths[cycle % r->network->layers]; i++)
    *distance = fmax(*distance, fabs(nodes[i] - target[i]));
  r->record->distance = fmax(r->record->distance, *distance);
}

static void trace(const runner *r, int cycle, const double *input) {
  const rc_dde_record *record = r->record;
  if (cycle >= record->traced) return;
  const size_t nodes = r->network->nodes, first = cycle * nodes;
  rc_dde_emulator_signal(r->emulator, record->signal + 1 + first * record->samples);
  memcpy(record->target + first, target_nodes(r), nodes * sizeof(double));
  rc_dde_drive(r->network, cycle % r->network->layers, input, record->drives + first);
}

static rc_status run_examples(const runner *r, const rc_dde_plan *plan) {
  for (int row = 0; row < plan->rows; row++) {
    const double *input = plan->inputs + (size_t)row * r->network->inputs;
    rc_dde_emulator_start(r->emulator, r->network->state);
    if (r->target) rc_dde_emulator_start(r->target, r->network->state);
    for (int layer = 0; layer < r->network->layers; layer++) {
      advance(r, layer, input);
      if (row == 0) trace(r, layer, input);
    }
    RC_TRY(read_out(r, row));
  }
  return RC_OK;
}

static rc_status run_series(const runner *r, const rc_dde_plan *plan) {
  RC_TRY(read_out(r, 0));
  for (int cycle = 0; cycle < plan->rows + plan->closed; cycle++) {
    const double *input =
        cycle < plan->rows ? plan->inputs + (size_t)cycle * r->network->inputs : NULL;
    advance(r, cycle, input);
    trace(r, cycle, input ? input : output_row(r, cycle));
    RC_TRY(read_out(r, cycle + 1));
    RC_TRY(rc_poll_call(plan->poll));
  }
  return RC_OK;
}

rc_status rc_dde_run(rc_dde_network *network, const rc_dde_plan *plan, rc_dde_record *record) {
  if (plan->closed) RC_TRY(rc_dde_require_loop(network));
  RC_SCOPED(release_runner) runner r = {.network = network, .record = record};
  RC_TRY(rc_dde_emulator_create(network, &plan->timing, &r.emulator));
  const rc_dde_timing limit = {RC_DDE_LIMIT, 0, plan->timing.alpha, plan->timing.theta};
  if (!rc_dde_is_target(network, plan->timing.scheme))
    RC_TRY(rc_dde_emulator_create(network, &limit, &r.target));
  RC_TRY(prepare_record(&r, plan));
  RC_TRY(rc_dde_bound(network, &plan->timing, record->compared, &record->bound));
  if ((plan->closed || network->past.values) && record->bound > 0) record->bound = NAN;
  return network->regime == RC_DDE_FEED_FORWARD ? run_examples(&r, plan) : run_series(&r, plan);
}

static rc_status measure(const rc_dde_network *network, rc_dde_plan plan, rc_dde_scheme scheme,
                         double *distance, double *bound) {
  rc_dde_network flat = *network; /* the bounds are for a history of flat slots */
  flat.past.values = NULL;
  RC_SCOPED(rc_dde_record_release) rc_dde_record record = {0};
  plan.timing.scheme = scheme;
  RC_TRY(rc_dde_run(&flat, &plan, &record));
  *distance = record.distance;
  *bound = record.bound;
  return RC_OK;
}

rc_status rc_dde_sweep_theta(rc_dde_network *network, const rc_dde_plan *plan,
                             const rc_dde_record *record, int cycles, double largest,
                             rc_dde_sweep *sweep) {
  const bool layered = network->regime == RC_DDE_FEED_FORWARD;
  const int rows = layered ? 1 : RC_MIN(cycles, plan->rows + plan->closed);
  const size_t width = network->inputs;
  RC_AUTO double *inputs = NULL;
  RC_ALLOCATE(inputs, rows * width);
  for (int row = 0; row < rows; row++)
    memcpy(inputs + row * width, (row < plan->rows ? plan->inputs : record->outputs) + row * width,
           width * sizeof *inputs);
  rc_dde_plan replay = {.timing.alpha = plan->timing.alpha, .rows = rows, .inputs = inputs};
  *sweep = (rc_dde_sweep){.cycles = layered ? network->layers : rows};
  for (int k = 0; k < RC_DDE_SWEEP_MOST && ldexp(0.25, k) <= largest; k++) {
    sweep->theta[sweep->count++] = replay.timing.theta = ldexp(0.25, k) / replay.timing.alpha;
    RC_TRY(measure(network, replay, RC_DDE_MAP, &sweep->map.distance[k], &sweep->map.bound[k]));
    RC_TRY(measure(network, replay, RC_DDE_CONTINUOUS, &sweep->continuous.distance[k],
                   &sweep->continuous.bound[k]));
  }
  return RC_OK;
}
