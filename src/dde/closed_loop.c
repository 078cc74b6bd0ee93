/* A reservoir's feedback, W_in W_out, as further taps. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "dde/run.h"

const char *const rc_dde_loop_names[] = {"taps", "held", NULL};

rc_status rc_dde_require_loop(const rc_dde_network *network) {
  RC_REQUIRE(network->regime == RC_DDE_RESERVOIR, RC_BAD_INPUT,
             "only a reservoir has a closed loop, and this network is %s",
             rc_dde_regime_names[network->regime]);
  RC_REQUIRE(network->outputs == network->inputs, RC_BAD_INPUT,
             "the loop cannot be closed: the reservoir has %d outputs but %d inputs",
             network->outputs, network->inputs);
  return RC_OK;
}

rc_status rc_dde_require_linear_loop(const rc_dde_network *network) {
  RC_TRY(rc_dde_require_loop(network));
  RC_REQUIRE(network->input_activation == RC_DDE_IDENTITY && !network->softmax, RC_BAD_INPUT,
             "a loop through an input activation or a softmax is no sum of taps");
  return RC_OK;
}

static rc_status require_taps(const rc_dde_network *network) {
  const size_t size = (size_t)network->nodes * network->nodes;
  RC_TRY(rc_dde_require_linear_loop(network));
  RC_REQUIRE(size <= RC_DDE_MAX_VALUES, RC_BAD_INPUT,
             "the closed loop has %zu links, and the limit is %d", size, RC_DDE_MAX_VALUES);
  return RC_OK;
}

double rc_dde_input_weight(const rc_dde_network *network, size_t node, size_t input) {
  return network->input_weights ? network->input_weights[node * network->inputs + input]
                                : node == input;
}

double rc_dde_output_weight(const rc_dde_network *network, size_t output, size_t node) {
  return network->output_weights ? network->output_weights[output * network->nodes + node]
                                 : node == output;
}

/* (W_in W_out)[i, j] */
static double feedback(const rc_dde_network *network, int i, int j) {
  if (!network->input_weights) return i < network->inputs ? rc_dde_output_weight(network, i, j) : 0;
  if (!network->output_weights) return j < network->inputs ? rc_dde_input_weight(network, i, j) : 0;
  double sum = 0;
  for (int d = 0; d < network->inputs; d++)
    sum += rc_dde_input_weight(network, i, d) * rc_dde_output_weight(network, d, j);
  return sum;
}

static bool feeds_back(const rc_dde_network *network, int delay, bool squared) {
  const int nodes = network->nodes;
  for (int i = RC_MAX(0, delay - nodes); i < RC_MIN(nodes, delay); i++) {
    const int j = i + nodes - delay;
    if ((network->squared[j] != 0) == squared && feedback(network, i, j) != 0) return true;
  }
  return false;
}

rc_status rc_dde_count_loop_taps(const rc_dde_network *network, rc_dde_loop_taps *taps) {
  RC_TRY(require_taps(network));
  const rc_modulation *open = network->modulations;
  *taps = (rc_dde_loop_taps){0};
  for (int32_t n = 1; n < 2 * network->nodes; n++) {
    const bool squared = feeds_back(network, n, true);
    const bool linear =
        bsearch(&n, open->delay_steps, open->delay_count, sizeof n, rc_compare_delays) ||
        feeds_back(network, n, false);
    taps->linear += linear;
    taps->squared += squared;
    taps->delays += linear || squared || (n == network->nodes && network->leak < 1);
  }
  return RC_OK;
}

/* Adds the columns of W_in W_out whose nodes are squared, or those whose nodes are not. */
static void add_feedback(const rc_dde_network *network, bool squared, double *weights) {
  for (int i = 0; i < network->nodes; i++)
    for (int j = 0; j < network->nodes; j++, weights++)
      if ((network->squared[j] != 0) == squared) *weights += feedback(network, i, j);
}

rc_status rc_dde_fold_closed_loop(const rc_dde_network *network, rc_modulation *linear,
                                  rc_modulation *quadratic) {
  const int nodes = network->nodes;
  const size_t size = (size_t)nodes * nodes;
  RC_TRY(require_taps(network));
  RC_AUTO double *weights = NULL;
  RC_ALLOCATE(weights, size);
  RC_TRY(rc_dde_unfold(&network->modulations[0], nodes, nodes, weights));
  add_feedback(network, false, weights);
  RC_TRY(rc_dde_fold(nodes, nodes, nodes, weights, linear));
  memset(weights, 0, size * sizeof *weights);
  add_feedback(network, true, weights);
  return rc_dde_fold(nodes, nodes, nodes, weights, quadratic);
}
