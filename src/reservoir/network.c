#include "reservoir/network.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/random.h"
#include "kernels/kernel.h"

rc_status rc_network_create(int nodes, int inputs, double leak, rc_network *network) {
  *network = (rc_network){.nodes = nodes, .inputs = inputs, .outputs = inputs, .leak = leak};
  RC_ALLOCATE(network->input_weights, (size_t)inputs * nodes);
  RC_ALLOCATE(network->label_weights, nodes);
  RC_ALLOCATE(network->readout, (size_t)inputs * nodes);
  RC_ALLOCATE(network->bias, nodes);
  RC_ALLOCATE(network->activation, rc_matrix_room(nodes));
  return RC_OK;
}

rc_status rc_network_take_targets(rc_network *network, int targets) {
  network->outputs = targets;
  network->infers = true;
  free(network->readout);
  RC_ALLOCATE(network->readout, (size_t)targets * network->nodes);
  return RC_OK;
}

static void draw_weights(const rc_network_spec *spec, rc_purpose purpose, size_t count,
                         double *weights) {
  rc_random random = rc_random_stream(spec->matrix.seed, spec->matrix.attempt, purpose, 0);
  for (size_t i = 0; i < count; i++)
    weights[i] = rc_random_between(&random, -spec->input_scale, spec->input_scale);
}

/* Each input keeps the same number of its weights, and at least one. */
static void thin_inputs(const rc_network_spec *spec, double *weights) {
  const int nodes = spec->matrix.nodes;
  rc_random random =
      rc_random_stream(spec->matrix.seed, spec->matrix.attempt, RC_DRAW_INPUT_LINKS, 0);
  for (int input = 0; input < spec->inputs; input++)
    for (long left = nodes, wanted = RC_MAX(1, lround(spec->input_density * nodes)); left > 0;
         left--, weights++)
      if (rc_random_below(&random, left) < wanted)
        wanted--;
      else
        *weights = 0;
}

rc_status rc_network_draw(const rc_network_spec *spec, const rc_group *group, rc_network *network) {
  const int nodes = spec->matrix.nodes;
  RC_TRY(rc_network_create(nodes, spec->inputs, spec->leak, network));
  if (spec->targets) RC_TRY(rc_network_take_targets(network, spec->targets));
  draw_weights(spec, RC_DRAW_INPUT_WEIGHTS, (size_t)spec->inputs * nodes, network->input_weights);
  if (spec->input_density > 0 && spec->input_density < 1) thin_inputs(spec, network->input_weights);
  draw_weights(spec, RC_DRAW_LABEL_WEIGHTS, nodes, network->label_weights);
  return rc_matrix_create(&spec->matrix, group, &network->matrix);
}

rc_status rc_network_scale(rc_network *network, double spectral_radius, const rc_poll *poll) {
  double radius;
  RC_TRY(rc_matrix_radius(network->matrix, poll, &radius));
  network->gain = radius > 0 ? spectral_radius / radius : 0;
  return RC_OK;
}

void rc_network_release(rc_network *network) {
  rc_matrix_release(&network->matrix);
  free(network->input_weights);
  free(network->label_weights);
  free(network->readout);
  free(network->bias);
  free(network->activation);
  *network = (rc_network){0};
}

void rc_network_set_label(rc_network *network, double label) {
  network->label = label;
  for (int i = 0; i < network->nodes; i++) network->bias[i] = label * network->label_weights[i];
}

void rc_network_step(rc_network *network, const double *input, double *state) {
  rc_update update = {.nodes = network->nodes,
                      .inputs = network->inputs,
                      .gain = network->gain,
                      .leak = network->leak,
                      .input_weights = network->input_weights,
                      .bias = network->label != 0 ? network->bias : NULL};
  if (network->gain == 0)
    memset(network->activation, 0, network->nodes * sizeof *state);
  else
    update.unit = rc_matrix_sum_state(network->matrix, state, network->activation);
  rc_kernel_update(&update, input, network->activation, state);
}

void rc_network_output(const rc_network *network, const double *state, double *output) {
  rc_kernel_readout(network->nodes, network->outputs, network->readout, state, output);
}
