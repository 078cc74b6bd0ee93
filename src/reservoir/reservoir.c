#include "reservoir/reservoir.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "reservoir/loop.h"

void rc_reservoir_free(rc_reservoir *reservoir) {
  if (!reservoir) return;
  rc_network_release(&reservoir->network);
  rc_units_release(&reservoir->units);
  rc_units_release(&reservoir->target_units);
  free(reservoir->weights);
  free(reservoir->state);
  free(reservoir);
}

int rc_reservoir_nodes(const rc_reservoir *reservoir) {
  return reservoir->network.nodes;
}

int rc_reservoir_inputs(const rc_reservoir *reservoir) {
  return reservoir->network.inputs;
}

int rc_reservoir_outputs(const rc_reservoir *reservoir) {
  return reservoir->network.outputs;
}

rc_status rc_reservoir_draw_weights(rc_reservoir *reservoir) {
  const rc_matrix_spec *spec = &reservoir->matrix;
  if (reservoir->weights) return RC_OK;
  char *weights;
  RC_ALLOCATE(weights, rc_weight_bytes(spec) * spec->nodes * spec->nodes);
  rc_matrix_draw_rows(spec, (rc_span){0, spec->nodes}, reservoir->weights = weights);
  return RC_OK;
}

rc_status rc_reservoir_take_targets(rc_reservoir *reservoir, int outputs, double shift) {
  RC_TRY(rc_network_take_targets(&reservoir->network, outputs));
  return rc_units_create(outputs, shift, &reservoir->target_units);
}

rc_status rc_require_finite(const char *name, const double *values, int rows, int columns) {
  RC_REQUIRE(rows >= 0 && columns > 0, RC_BAD_INPUT, "%s cannot have %d rows and %d columns", name,
             rows, columns);
  RC_REQUIRE(values || !rows, RC_BAD_INPUT, "%s is missing", name);
  for (size_t at = 0; at < (size_t)rows * columns; at++)
    RC_REQUIRE(isfinite(values[at]), RC_BAD_INPUT, "%s[%zu, %zu] is %s", name, at / columns,
               at % columns, isnan(values[at]) ? "NaN" : "infinite");
  return RC_OK;
}

rc_status rc_scaled_copy(const rc_units *units, int inputs, const double *series, int rows,
                         int columns, double **scaled) {
  RC_REQUIRE(columns == inputs, RC_BAD_INPUT, "the series has %d columns, and the network takes %d",
             columns, inputs);
  RC_TRY(rc_require_finite("series", series, rows, columns));
  RC_ALLOCATE(*scaled, (size_t)rows * columns);
  if (rows) memcpy(*scaled, series, sizeof *series * rows * columns);
  rc_units_apply(units, columns, rows, *scaled);
  return RC_OK;
}

typedef struct {
  const rc_network *network;
  double *outputs, *states;
} record;

static rc_status keep(void *context, int step, const double *state) {
  const record *into = context;
  const size_t nodes = into->network->nodes, outputs = into->network->outputs;
  if (into->outputs) rc_network_output(into->network, state, into->outputs + step * outputs);
  if (into->states) memcpy(into->states + step * nodes, state, nodes * sizeof *state);
  return RC_OK;
}

rc_status rc_reservoir_run(rc_reservoir *reservoir, const double *series, int rows, int columns,
                           double *outputs, double *states, const rc_poll *poll) {
  rc_network *network = &reservoir->network;
  RC_AUTO double *inputs = NULL;
  RC_TRY(rc_scaled_copy(&reservoir->units, network->inputs, series, rows, columns, &inputs));
  RC_TRY(rc_drive(network, inputs, rows, reservoir->state,
                  &(rc_observer){keep, &(record){network, outputs, states}, poll}));
  if (outputs) rc_units_restore(rc_output_units(reservoir), network->outputs, rows, outputs);
  return RC_OK;
}

rc_status rc_reservoir_forecast(rc_reservoir *reservoir, int steps, double *outputs, double *states,
                                const rc_poll *poll) {
  rc_network *network = &reservoir->network;
  RC_REQUIRE(!reservoir->target_units.scale, RC_BAD_INPUT,
             "a reservoir that was trained on targets cannot forecast its own input");
  RC_REQUIRE(steps >= 0, RC_BAD_INPUT, "a forecast cannot have %d steps", steps);
  RC_REQUIRE(outputs, RC_BAD_INPUT, "a forecast needs an array for its outputs");
  RC_TRY(rc_closed_loop(network, steps, reservoir->state, outputs,
                        &(rc_observer){keep, &(record){network, NULL, states}, poll}));
  rc_units_restore(&reservoir->units, network->inputs, steps, outputs);
  return RC_OK;
}

void rc_reservoir_get_state(const rc_reservoir *reservoir, double *state) {
  memmove(state, reservoir->state, reservoir->network.nodes * sizeof *state);
}

rc_status rc_reservoir_set_state(rc_reservoir *reservoir, const double *state) {
  const int nodes = reservoir->network.nodes;
  RC_TRY(rc_require_finite("state", state, 1, nodes));
  for (int i = 0; i < nodes; i++)
    RC_REQUIRE(fabs(state[i]) <= 1, RC_BAD_INPUT, "state[%d] lies outside [-1, 1]", i);
  memmove(reservoir->state, state, nodes * sizeof *state);
  return RC_OK;
}
