/* Choosing among the delays, which all layers share. */
#include <cblas.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "dde/network.h"

typedef struct {
  double weight; /* the root of the sum of its squared heights */
  int32_t steps;
} delay;

static int heavier_first(const void *a, const void *b) {
  const delay *x = a, *y = b;
  return x->weight != y->weight ? (x->weight < y->weight ? 1 : -1) : x->steps - y->steps;
}

static double weight_of(const rc_modulation *modulation, int d) {
  const int64_t first = modulation->delay_ptr[d];
  return cblas_dnrm2((int)(modulation->delay_ptr[d + 1] - first), modulation->height + first, 1);
}

rc_status rc_dde_heaviest_delays(const rc_dde_network *network, int most, int32_t **steps,
                                 int *count) {
  const int possible = 2 * network->nodes;
  RC_AUTO delay *delays = NULL;
  RC_ALLOCATE(delays, possible);
  for (int l = 0; l < network->layers; l++) {
    const rc_modulation *modulation = &network->modulations[l];
    for (int d = 0; d < modulation->delay_count; d++) {
      const int n = modulation->delay_steps[d];
      delays[n] = (delay){hypot(delays[n].weight, weight_of(modulation, d)), n};
    }
  }
  int used = 0;
  for (int n = 1; n < possible; n++)
    if (delays[n].steps) delays[used++] = delays[n];
  qsort(delays, used, sizeof *delays, heavier_first);
  *count = RC_MIN(most, used);
  RC_ALLOCATE(*steps, *count);
  for (int d = 0; d < *count; d++) (*steps)[d] = delays[d].steps;
  qsort(*steps, *count, sizeof **steps, rc_compare_delays);
  return RC_OK;
}

/* Adds to `loss`, whose norm stays absolute, and to the `whole` norm. */
static rc_status keep_delays(rc_modulation *m, const int32_t *kept, int kept_count,
                             rc_dde_loss *loss, double *whole) {
  RC_AUTO double *row_sums = NULL;
  RC_ALLOCATE(row_sums, m->nodes);
  int count = 0;
  int64_t entries = 0;
  for (int d = 0; d < m->delay_count; d++) {
    const bool keep =
        bsearch(&m->delay_steps[d], kept, kept_count, sizeof *kept, rc_compare_delays);
    const int64_t first = m->delay_ptr[d], end = m->delay_ptr[d + 1];
    const double weight = weight_of(m, d);
    *whole = hypot(*whole, weight);
    if (!keep) {
      loss->links += end - first;
      loss->norm = hypot(loss->norm, weight);
      for (int64_t k = first; k < end; k++) row_sums[m->slot[k]] += fabs(m->height[k]);
      continue;
    }
    memmove(m->slot + entries, m->slot + first, (end - first) * sizeof *m->slot);
    memmove(m->height + entries, m->height + first, (end - first) * sizeof *m->height);
    m->delay_steps[count] = m->delay_steps[d];
    m->delay_ptr[count++] = entries;
    entries += end - first;
  }
  m->delay_count = count;
  m->delay_ptr[count] = entries;
  rc_modulation_unprepare(m);
  for (int i = 0; i < m->nodes; i++) loss->row_sum = fmax(loss->row_sum, row_sums[i]);
  return RC_OK;
}

rc_status rc_dde_limit_delays(rc_dde_network *network, int most, rc_dde_loss *loss) {
  RC_AUTO int32_t *kept = NULL;
  int count;
  RC_TRY(rc_dde_heaviest_delays(network, most, &kept, &count));
  double whole = 0;
  *loss = (rc_dde_loss){0};
  for (int l = 0; l < network->layers; l++)
    RC_TRY(keep_delays(&network->modulations[l], kept, count, loss, &whole));
  if (whole > 0) loss->norm /= whole;
  return RC_OK;
}
