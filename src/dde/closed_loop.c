/* A reservoir's feedback, W_in W_out, as further taps. */
#include <string.h>

#include "base/memory.h"
#include "dde/run.h"

rc_status rc_dde_require_loop(const rc_dde_network *network) {
  RC_REQUIRE(network->regime == RC_DDE_RESERVOIR, RC_BAD_INPUT,
             "only a reservoir has a closed loop, and this network is %s",
             rc_dde_regime_names[network->regime]);
  RC_REQUIRE(network->outputs == network->inputs, RC_BAD_INPUT,
             "the loop cannot be closed: the reservoir has %d outputs but %d inputs",
             network->outputs, network->inputs);
  return RC_OK;
}

/* Adds the columns of W_in W_out whose nodes are squared, or those whose nodes are not. */
static void add_feedback(const rc_dde_network *network, bool squared, double *weights) {
  const size_t nodes = network->nodes, width = network->inputs;
  for (size_t i = 0; i < nodes; i++)
    for (size_t d = 0; d < width; d++) {
      const double into = network->input_weights ? network->input_weights[i * width + d] : i == d;
      for (size_t j = 0; into != 0 && j < nodes; j++)
        if ((network->squared[j] != 0) == squared)
          weights[i * nodes + j] +=
              into * (network->output_weights ? network->output_weights[d * nodes + j] : d == j);
    }
}

rc_status rc_dde_fold_closed_loop(const rc_dde_network *network, rc_modulation *linear,
                                  rc_modulation *quadratic) {
  const int nodes = network->nodes;
  const size_t size = (size_t)nodes * nodes;
  RC_TRY(rc_dde_require_loop(network));
  RC_REQUIRE(network->input_activation == RC_DDE_IDENTITY && !network->softmax, RC_BAD_INPUT,
             "a loop through an input activation or a softmax is no sum of taps");
  RC_REQUIRE(size <= RC_DDE_MAX_VALUES, RC_BAD_INPUT,
             "the closed loop has %zu links, and the limit is %d", size, RC_DDE_MAX_VALUES);
  RC_AUTO double *weights = NULL;
  RC_ALLOCATE(weights, size);
  rc_dde_unfold(&network->modulations[0], nodes, nodes, weights);
  add_feedback(network, false, weights);
  RC_TRY(rc_dde_fold(nodes, nodes, nodes, weights, linear));
  memset(weights, 0, size * sizeof *weights);
  add_feedback(network, true, weights);
  return rc_dde_fold(nodes, nodes, nodes, weights, quadratic);
}
