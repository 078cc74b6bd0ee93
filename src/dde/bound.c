/* How far a finite theta can take the nodes from the target network; docs/dde.md has the formulas.
 */
#include <math.h>

#include "base/memory.h"
#include "dde/run.h"

static const struct {
  double largest, steepest;
} LIMITS[] = {
    [RC_DDE_IDENTITY] = {NAN, 1}, [RC_DDE_TANH] = {1, 1},
    [RC_DDE_SIN] = {1, 1},        [RC_DDE_RELU] = {NAN, 1},
    [RC_DDE_SIGMOID] = {1, 0.25}, [RC_DDE_HALF_PI_TANH] = {M_PI_2, M_PI_2},
};

static rc_status largest_row_sum(const rc_dde_network *network, double *largest) {
  *largest = 0;
  for (int l = 0; l < network->layers; l++) {
    const rc_modulation *modulation = &network->modulations[l];
    RC_AUTO double *sums = NULL;
    RC_ALLOCATE(sums, network->nodes);
    for (int64_t k = 0, end = rc_modulation_entries(modulation); k < end; k++)
      sums[modulation->slot[k]] += fabs(modulation->height[k]);
    for (int i = 0; i < network->nodes; i++) *largest = fmax(*largest, sums[i]);
  }
  return RC_OK;
}

rc_status rc_dde_bound(const rc_dde_network *network, const rc_dde_timing *timing, int cycles,
                       double *bound) {
  const bool exact = timing->scheme == RC_DDE_RAMP || rc_dde_is_target(network, timing->scheme);
  *bound = exact ? 0 : NAN;
  double size = LIMITS[network->activation].largest, gain;
  if (exact || timing->scheme == RC_DDE_EULER || isnan(size)) return RC_OK;
  RC_TRY(largest_row_sum(network, &gain));
  gain *= LIMITS[network->activation].steepest;
  if (network->regime == RC_DDE_RESERVOIR) {
    gain = 1 - network->leak + network->leak * gain;
  } else {
    size /= timing->alpha;
    gain /= timing->alpha;
  }
  for (int i = 0; i < network->nodes; i++) size = fmax(size, fabs(network->state[i]));
  const double lag = timing->alpha * timing->theta;
  double log_term = log(2 * size) - lag; /* exp(-lag) alone may underflow */
  *bound = 0;
  for (int n = 1; n <= cycles; n++) {
    *bound += exp(log_term);
    log_term += log(timing->scheme == RC_DDE_MAP ? gain : gain * lag / n);
  }
  return RC_OK;
}
