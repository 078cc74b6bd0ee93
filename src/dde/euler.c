/* The Euler map of the general equation, read tap by tap. */
#include <string.h>

#include "base/memory.h"
#include "dde/run.h"

rc_status rc_dde_euler_cycle(const rc_modulation *modulation, rc_dde_field field, double theta,
                             const double *drive, const double *previous, double *next) {
  const int nodes = modulation->nodes, delays = modulation->delay_count;
  RC_AUTO int64_t *entry = NULL;
  RC_AUTO double *taps = NULL;
  RC_ALLOCATE(entry, delays);
  RC_ALLOCATE(taps, delays);
  memcpy(entry, modulation->delay_ptr, delays * sizeof *entry);
  double x = previous[nodes - 1];
  for (int i = 0; i < nodes; i++) {
    for (int d = 0; d < delays; d++) {
      const bool on = entry[d] < modulation->delay_ptr[d + 1] && modulation->slot[entry[d]] == i;
      taps[d] =
          on ? modulation->height[entry[d]++] * previous[i + nodes - modulation->delay_steps[d]]
             : 0;
    }
    x += theta * field.call(field.context, i, x, drive[i], delays, taps);
    next[i] = x;
  }
  return RC_OK;
}
