/* A reservoir as a folded network. */
#include <string.h>

#include "base/memory.h"
#include "dde/network.h"
#include "reservoir/reservoir.h"

rc_status rc_dde_fold_reservoir(rc_reservoir *reservoir, rc_dde_network *network) {
  rc_reservoir_arrays from;
  RC_TRY(rc_reservoir_to_arrays(reservoir, &from));
  const size_t nodes = from.nodes, inputs = from.inputs;
  *network = rc_dde_default_network(RC_DDE_RESERVOIR);
  network->nodes = from.nodes;
  network->inputs = from.inputs;
  network->outputs = from.outputs;
  network->leak = from.leak;
  network->label = from.label;
  RC_TRY(rc_dde_network_allocate(network));
  RC_ALLOCATE(network->input_weights, nodes * inputs);
  RC_ALLOCATE(network->output_weights, nodes * from.outputs);
  for (size_t i = 0; i < nodes; i++) {
    for (size_t d = 0; d < inputs; d++)
      network->input_weights[i * inputs + d] = from.input_weights[d * nodes + i];
    network->label_weights[i] = from.label_weights[i];
    network->state[i] = from.state[i];
    network->squared[i] = rc_is_read_squared(i);
  }
  memcpy(network->output_weights, from.readout, nodes * from.outputs * sizeof(double));
  rc_matrix_spec spec = reservoir->matrix;
  spec.given = from.matrix;
  RC_TRY(rc_dde_fold_scaled(&spec, from.gain, network->modulations));
  return rc_modulation_check(network->modulations, from.nodes, from.nodes);
}
