/* Small random networks for the tests of the delay equation. */
#pragma once

#include "base/memory.h"
#include "base/random.h"
#include "check.h"
#include "dde/network.h"

static inline rc_random test_stream(uint32_t part) {
  return rc_random_stream(2024, 0, RC_DRAW_DDE, part);
}

static inline void fill(rc_random *random, size_t count, double radius, double density,
                        double *values) {
  for (size_t k = 0; k < count; k++)
    values[k] =
        rc_random_uniform(random) < density ? rc_random_between(random, -radius, radius) : 0;
}

/* Input i feeds node i, and node i is output i. */
static inline rc_dde_network blank_network(rc_dde_regime regime, int nodes, int layers) {
  rc_dde_network network = rc_dde_default_network(regime);
  network.nodes = network.inputs = network.outputs = nodes;
  network.layers = layers;
  assert_ok(rc_dde_network_allocate(&network));
  return network;
}

static inline rc_dde_network random_network(rc_random *random, rc_dde_regime regime, int nodes,
                                            int layers, double radius, double density) {
  rc_dde_network network = blank_network(regime, nodes, layers);
  RC_AUTO double *weights = rc_allocate(nodes * nodes, sizeof(double));
  for (int l = 0; l < layers; l++) {
    const bool empty = regime == RC_DDE_FEED_FORWARD && l == 0;
    fill(random, nodes * nodes, radius, empty ? 0 : density, weights);
    assert_ok(rc_dde_fold(nodes, nodes, nodes, weights, &network.modulations[l]));
  }
  fill(random, layers * nodes, 1, 1, network.biases);
  fill(random, nodes, 0.5, 1, network.state);
  if (regime == RC_DDE_RESERVOIR) network.leak = rc_random_between(random, 0.1, 1);
  return network;
}
