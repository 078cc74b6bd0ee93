/* A folded network's memory, and its input and output layers. */
#include <cblas.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "dde/network.h"

const char *const rc_dde_regime_names[] = {"feed-forward", "recurrent", "reservoir", NULL};

void rc_dde_start_release(rc_dde_start *start) {
  free(start->state);
  free(start->past.values);
  *start = (rc_dde_start){0};
}

rc_dde_network rc_dde_default_network(rc_dde_regime regime) {
  /* With alpha = theta = 1, even the Euler map of a reservoir is exact. */
  const rc_dde_timing timing = regime == RC_DDE_RESERVOIR
                                   ? (rc_dde_timing){RC_DDE_MAP, .alpha = 1, .theta = 1}
                                   : (rc_dde_timing){RC_DDE_CONTINUOUS, .alpha = 1, .theta = 0.5};
  return (rc_dde_network){
      .regime = regime, .layers = 1, .timing = timing, .activation = RC_DDE_TANH, .leak = 1};
}

static rc_status check_size(int size, int most, const char *what) {
  RC_REQUIRE(size >= 1 && size <= most, RC_BAD_INPUT,
             "the network can have from 1 to %d %s, not %d", most, what, size);
  return RC_OK;
}

rc_status rc_dde_network_allocate(rc_dde_network *network) {
  const int nodes = network->nodes;
  RC_TRY(check_size(nodes, RC_DDE_MAX_NODES, "nodes"));
  RC_TRY(check_size(network->layers, network->regime == RC_DDE_FEED_FORWARD ? RC_DDE_MAX_LAYERS : 1,
                    "layers"));
  const int most_signals = RC_MAX(nodes, RC_MIN(1 << 20, RC_DDE_MAX_VALUES / nodes));
  RC_TRY(check_size(network->inputs, most_signals, "inputs"));
  RC_TRY(check_size(network->outputs, most_signals, "outputs"));
  RC_ALLOCATE(network->widths, network->layers);
  for (int l = 0; l < network->layers; l++) network->widths[l] = nodes;
  RC_ALLOCATE(network->modulations, network->layers);
  RC_ALLOCATE(network->biases, (size_t)network->layers * nodes);
  RC_ALLOCATE(network->label_weights, nodes);
  RC_ALLOCATE(network->output_bias, network->outputs);
  RC_ALLOCATE(network->squared, nodes);
  RC_ALLOCATE(network->state, nodes);
  return RC_OK;
}

void rc_dde_network_release(rc_dde_network *network) {
  for (int l = 0; network->modulations && l < network->layers; l++)
    rc_modulation_release(&network->modulations[l]);
  void *const owned[] = {network->widths,        network->modulations,   network->biases,
                         network->input_weights, network->label_weights, network->output_weights,
                         network->output_bias,   network->squared,       network->state,
                         network->classes};
  for (int i = 0; i < RC_COUNT(owned); i++) free(owned[i]);
  *network = (rc_dde_network){0};
}

int rc_dde_source_width(const rc_dde_network *network, int layer) {
  return layer > 0 ? network->widths[layer - 1] : network->nodes;
}

rc_status rc_dde_check_unfolded_size(const rc_dde_network *network, int layer) {
  const int rows = network->widths[layer], columns = rc_dde_source_width(network, layer);
  RC_REQUIRE((size_t)rows * columns <= (size_t)4 * RC_DDE_MAX_VALUES, RC_BAD_INPUT,
             "a matrix of %d x %d is larger than the limit of 8 GiB", rows, columns);
  return RC_OK;
}

rc_status rc_dde_unfold_layer(const rc_dde_network *network, int layer, double **weights) {
  const int rows = network->widths[layer], columns = rc_dde_source_width(network, layer);
  RC_TRY(rc_dde_check_unfolded_size(network, layer));
  RC_ALLOCATE(*weights, (size_t)rows * columns);
  return rc_dde_unfold(&network->modulations[layer], rows, columns, *weights);
}

void rc_dde_drive(const rc_dde_network *network, int layer, const double *input, double *drive) {
  const int nodes = network->nodes;
  memcpy(drive, network->biases + (size_t)layer * nodes, nodes * sizeof *drive);
  if (layer > 0) return;
  cblas_daxpy(nodes, network->label, network->label_weights, 1, drive, 1);
  if (network->input_weights)
    cblas_dgemv(CblasRowMajor, CblasNoTrans, nodes, network->inputs, 1, network->input_weights,
                network->inputs, input, 1, 1, drive, 1);
  else
    cblas_daxpy(network->inputs, 1, input, 1, drive, 1);
  rc_dde_activate(network->input_activation, nodes, drive, NULL);
}

static double feature(const rc_dde_network *network, const double *nodes, size_t stride, int i) {
  const double x = nodes[i * stride];
  return network->squared[i] ? x * x : x;
}

void rc_dde_output(const rc_dde_network *network, const double *nodes, int stride, double *output) {
  for (int o = 0; o < network->outputs; o++) {
    double sum = network->output_weights ? 0 : feature(network, nodes, stride, o);
    for (int i = 0; network->output_weights && i < network->nodes; i++)
      sum += network->output_weights[(size_t)o * network->nodes + i] *
             feature(network, nodes, stride, i);
    output[o] = sum + network->output_bias[o];
  }
  if (network->softmax) rc_dde_softmax(network->outputs, 1, output);
}
