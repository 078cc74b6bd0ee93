/* A reservoir as plain arrays, and back. */
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "reservoir/reservoir.h"

rc_status rc_reservoir_to_arrays(rc_reservoir *reservoir, rc_reservoir_arrays *arrays) {
  const rc_network *network = &reservoir->network;
  const rc_matrix_spec *spec = &reservoir->matrix;
  RC_TRY(rc_reservoir_draw_weights(reservoir));
  *arrays = (rc_reservoir_arrays){.nodes = network->nodes,
                                  .inputs = network->inputs,
                                  .outputs = network->outputs,
                                  .int8 = spec->weights == RC_WEIGHTS_INT8,
                                  .symmetric = spec->symmetric,
                                  .density = spec->given ? spec->density : rc_matrix_density(spec),
                                  .leak = network->leak,
                                  .gain = network->gain,
                                  .label = reservoir->label,
                                  .shift = reservoir->units.shift,
                                  .matrix = reservoir->weights,
                                  .input_weights = network->input_weights,
                                  .label_weights = network->label_weights,
                                  .state = reservoir->state,
                                  .readout = network->readout,
                                  .scale = reservoir->units.scale,
                                  .offset = reservoir->units.offset,
                                  .target_scale = reservoir->target_units.scale,
                                  .target_offset = reservoir->target_units.offset};
  return RC_OK;
}

static rc_status copy(const char *name, const double *from, int rows, int columns, double *to) {
  RC_TRY(rc_require_finite(name, from, rows, columns));
  memcpy(to, from, sizeof *from * rows * columns);
  return RC_OK;
}

static rc_status copy_units(const double *scale, const double *offset, int width, rc_units *units) {
  RC_TRY(copy("scale", scale, 1, width, units->scale));
  for (int i = 0; i < width; i++) RC_REQUIRE(scale[i] != 0, RC_BAD_INPUT, "scale[%d] is 0", i);
  return copy("offset", offset, 1, width, units->offset);
}

static rc_status copy_matrix(const void *weights, rc_reservoir *reservoir) {
  rc_matrix_spec *spec = &reservoir->matrix;
  const size_t nodes = spec->nodes, bytes = rc_weight_bytes(spec) * nodes * nodes;
  RC_REQUIRE(weights, RC_BAD_INPUT, "matrix is missing");
  for (size_t k = 0; k < nodes * nodes; k++) {
    const double weight = rc_weight_at(spec, weights, k);
    RC_REQUIRE(spec->weights == RC_WEIGHTS_INT8 ? weight > INT8_MIN : isfinite(weight),
               RC_BAD_INPUT, "matrix[%zu, %zu] cannot be %g", k / nodes, k % nodes, weight);
  }
  char *own;
  RC_ALLOCATE(own, bytes);
  spec->given = reservoir->weights = memcpy(own, weights, bytes);
  return rc_matrix_create(spec, rc_group_alone(), &reservoir->network.matrix);
}

rc_status rc_reservoir_from_arrays(const rc_reservoir_arrays *from, rc_reservoir **reservoir) {
  const int nodes = from->nodes, inputs = from->inputs, outputs = from->outputs;
  RC_REQUIRE(nodes >= 2 && nodes <= RC_MAX_NODES && inputs > 0 && outputs > 0, RC_BAD_INPUT,
             "a reservoir cannot have %d nodes, %d inputs and %d outputs", nodes, inputs, outputs);
  RC_REQUIRE(from->target_scale || outputs == inputs, RC_BAD_INPUT,
             "%d outputs from %d inputs need a target_scale", outputs, inputs);
  RC_REQUIRE(from->leak > 0 && from->leak <= 1, RC_BAD_INPUT,
             "the leak must be above 0 and at most 1");
  RC_REQUIRE(isfinite(from->gain + from->label + from->shift), RC_BAD_INPUT,
             "the gain, the label and the shift must be finite");
  RC_SCOPED(rc_reservoir_release) rc_reservoir *made = NULL;
  RC_ALLOCATE(made, 1);
  RC_ALLOCATE(made->state, nodes);
  rc_network *network = &made->network;
  RC_TRY(rc_network_create(nodes, inputs, from->leak, network));
  RC_TRY(rc_units_create(inputs, from->shift, &made->units));
  RC_TRY(copy_units(from->scale, from->offset, inputs, &made->units));
  if (from->target_scale) {
    RC_TRY(rc_reservoir_take_targets(made, outputs, from->shift));
    RC_TRY(copy_units(from->target_scale, from->target_offset, outputs, &made->target_units));
  }
  RC_TRY(copy("input_weights", from->input_weights, inputs, nodes, network->input_weights));
  RC_TRY(copy("label_weights", from->label_weights, 1, nodes, network->label_weights));
  RC_TRY(copy("readout", from->readout, outputs, nodes, network->readout));
  RC_TRY(rc_reservoir_set_state(made, from->state));
  network->gain = from->gain;
  rc_network_set_label(network, made->label = from->label);
  made->matrix = (rc_matrix_spec){.nodes = nodes,
                                  .density = from->density,
                                  .symmetric = from->symmetric,
                                  .weights = from->int8 ? RC_WEIGHTS_INT8 : RC_WEIGHTS_FLOAT64};
  RC_TRY(copy_matrix(from->matrix, made));
  *reservoir = made;
  made = NULL;
  return RC_OK;
}
