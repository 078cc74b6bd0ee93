/* A folded network that runs in its signal's own units. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/names.h"
#include "dde/run.h"
#include "reservoir/reservoir.h"

struct rc_dde {
  rc_dde_network network;
  rc_units input, output;
  bool has_targets;
};

void rc_dde_free(rc_dde *dde) {
  if (!dde) return;
  rc_dde_network_release(&dde->network);
  rc_units_release(&dde->input);
  rc_units_release(&dde->output);
  free(dde);
}

static rc_status copy_units(const rc_units *from, int width, rc_units *to) {
  RC_TRY(rc_units_create(width, from->shift, to));
  memcpy(to->scale, from->scale, width * sizeof(double));
  memcpy(to->offset, from->offset, width * sizeof(double));
  return RC_OK;
}

static rc_status fold_reservoir(rc_reservoir *reservoir, rc_dde *dde) {
  dde->has_targets = reservoir->target_units.scale;
  RC_TRY(rc_dde_fold_reservoir(reservoir, &dde->network));
  RC_TRY(copy_units(&reservoir->units, dde->network.inputs, &dde->input));
  return copy_units(rc_output_units(reservoir), dde->network.outputs, &dde->output);
}

static rc_status fold_matrix(const double *weights, int nodes, rc_dde *dde) {
  dde->network = rc_dde_default_network(RC_DDE_RECURRENT);
  dde->network.nodes = dde->network.inputs = dde->network.outputs = nodes;
  RC_TRY(rc_dde_network_allocate(&dde->network));
  RC_TRY(rc_require_finite("weights", weights, nodes, nodes));
  RC_TRY(rc_units_create(nodes, 0, &dde->input));
  RC_TRY(rc_units_create(nodes, 0, &dde->output));
  return rc_dde_fold(nodes, nodes, nodes, weights, dde->network.modulations);
}

static rc_status hand_over(rc_status status, rc_dde *made, rc_dde **dde) {
  if (status == RC_OK)
    *dde = made;
  else
    rc_dde_free(made);
  return status;
}

rc_status rc_dde_from_reservoir(rc_reservoir *reservoir, rc_dde **dde) {
  rc_dde *made;
  RC_ALLOCATE(made, 1);
  return hand_over(fold_reservoir(reservoir, made), made, dde);
}

rc_status rc_dde_from_matrix(const double *weights, int nodes, rc_dde **dde) {
  rc_dde *made;
  RC_ALLOCATE(made, 1);
  return hand_over(fold_matrix(weights, nodes, made), made, dde);
}

int rc_dde_delay_count(const rc_dde *dde) {
  return dde->network.modulations->delay_count;
}

void rc_dde_modulations(const rc_dde *dde, int32_t *delays, double *heights) {
  const rc_modulation *modulation = dde->network.modulations;
  for (int d = 0; d < modulation->delay_count; d++) {
    delays[d] = modulation->delay_steps[d];
    for (int slot = 0; slot < modulation->nodes; slot++)
      *heights++ = rc_modulation_height(modulation, delays[d], slot);
  }
}

rc_status rc_dde_simulate(rc_dde *dde, const char *scheme, double alpha, double theta,
                          const double *series, int rows, int columns, int closed, double *outputs,
                          double *distance, const rc_poll *poll) {
  rc_dde_network *network = &dde->network;
  const int found = rc_name_index(rc_dde_scheme_names, scheme);
  RC_REQUIRE(found >= 0, RC_BAD_INPUT, "there is no scheme '%.100s'", scheme);
  RC_REQUIRE(closed >= 0, RC_BAD_INPUT, "there cannot be %d closed cycles", closed);
  RC_REQUIRE(!closed || !dde->has_targets, RC_BAD_INPUT,
             "a reservoir that was trained on targets has no closed loop");
  RC_AUTO double *inputs = NULL;
  if (rows) RC_TRY(rc_scaled_copy(&dde->input, network->inputs, series, rows, columns, &inputs));
  const rc_dde_plan plan = {.timing = {found, 0, alpha, theta},
                            .rows = rows,
                            .inputs = inputs,
                            .closed = closed,
                            .poll = poll};
  RC_SCOPED(rc_dde_record_release) rc_dde_record record = {0};
  RC_TRY(rc_dde_run(network, &plan, &record));
  memcpy(outputs, record.outputs, sizeof *outputs * record.output_rows * network->outputs);
  rc_units_restore(&dde->output, network->outputs, record.output_rows, outputs);
  *distance = record.distance;
  return RC_OK;
}

rc_status rc_dde_run_field(const rc_dde *dde, rc_dde_field field, double theta, const double *drive,
                           const double *previous, double *next) {
  return rc_dde_euler_cycle(dde->network.modulations, field, theta, drive, previous, next);
}
