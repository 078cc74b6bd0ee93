/* Between a weight matrix and the step heights on its diagonals. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "dde/network.h"

rc_status rc_modulation_create(int nodes, int delay_count, int64_t entries,
                               rc_modulation *modulation) {
  *modulation = (rc_modulation){.nodes = nodes, .delay_count = delay_count};
  RC_REQUIRE(entries <= RC_DDE_MAX_VALUES, RC_BAD_INPUT,
             "a layer has %lld links, and the limit is %d", (long long)entries, RC_DDE_MAX_VALUES);
  RC_ALLOCATE(modulation->delay_steps, delay_count);
  RC_ALLOCATE(modulation->delay_ptr, delay_count + 1);
  RC_ALLOCATE(modulation->slot, entries);
  RC_ALLOCATE(modulation->height, entries);
  return RC_OK;
}

void rc_modulation_release(rc_modulation *modulation) {
  free(modulation->delay_steps);
  free(modulation->delay_ptr);
  free(modulation->slot);
  free(modulation->height);
  rc_modulation_unprepare(modulation);
  *modulation = (rc_modulation){0};
}

int64_t rc_modulation_entries(const rc_modulation *modulation) {
  return modulation->delay_ptr[modulation->delay_count];
}

/* The first entry of delay `d` whose slot is not before this one. */
static int64_t entry_from(const rc_modulation *modulation, int d, int slot) {
  int64_t low = modulation->delay_ptr[d], high = modulation->delay_ptr[d + 1];
  while (low < high) {
    const int64_t middle = (low + high) / 2;
    if (modulation->slot[middle] < slot)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

double rc_modulation_height(const rc_modulation *modulation, int32_t delay_steps, int slot) {
  const int32_t *delay = bsearch(&delay_steps, modulation->delay_steps, modulation->delay_count,
                                 sizeof *delay, rc_compare_delays);
  if (!delay) return 0;
  const int d = (int)(delay - modulation->delay_steps);
  const int64_t k = entry_from(modulation, d, slot);
  return k < modulation->delay_ptr[d + 1] && modulation->slot[k] == slot ? modulation->height[k]
                                                                         : 0;
}

/* Rows in strips, so that those that a diagonal crosses stay in the cache. */
enum { STRIP = 64 };

/* Turns the count of each delay's entries into the place of its first. */
static rc_status lay_out(int nodes, int64_t *next, rc_modulation *modulation) {
  int delay_count = 0;
  int64_t entries = 0;
  for (int n = 1; n < 2 * nodes; n++) {
    delay_count += next[n] > 0;
    entries += next[n];
  }
  RC_TRY(rc_modulation_create(nodes, delay_count, entries, modulation));
  for (int n = 1, d = 0; n < 2 * nodes; n++) {
    if (!next[n]) continue;
    modulation->delay_steps[d] = n;
    modulation->delay_ptr[d + 1] = modulation->delay_ptr[d] + next[n];
    next[n] = modulation->delay_ptr[d++];
  }
  return RC_OK;
}

static rc_status fold(const rc_matrix_spec spec, int rows, int columns, double gain,
                      rc_modulation *modulation) {
  const int nodes = spec.nodes;
  RC_AUTO int64_t *next = NULL; /* by delay: first its count, then its next free entry */
  RC_ALLOCATE(next, 2 * nodes);
  for (int i = 0; gain != 0 && i < rows; i++)
    for (int j = 0; j < columns; j++)
      next[nodes + i - j] += rc_weight_at(&spec, spec.given, (size_t)i * columns + j) != 0;
  RC_TRY(lay_out(nodes, next, modulation));
  for (int strip = 0; strip < rows; strip += STRIP)
    for (int d = 0; d < modulation->delay_count; d++) {
      const int n = modulation->delay_steps[d], shift = nodes - n;
      const int end = RC_MIN(RC_MIN(strip + STRIP, rows), columns - shift);
      const int64_t full = modulation->delay_ptr[d + 1];
      int64_t k = next[n];
      /* A zero is written and then overwritten: no processor could predict a test for it. */
      for (int i = RC_MAX(strip, -shift); i < end && k < full; i++) {
        const double weight = rc_weight_at(&spec, spec.given, (size_t)i * columns + i + shift);
        modulation->slot[k] = (uint16_t)i;
        modulation->height[k] = gain * weight;
        k += weight != 0;
      }
      next[n] = k;
    }
  return RC_OK;
}

rc_status rc_dde_fold(int nodes, int rows, int columns, const double *weights,
                      rc_modulation *modulation) {
  const rc_matrix_spec spec = {.nodes = nodes, .weights = RC_WEIGHTS_FLOAT64, .given = weights};
  return fold(spec, rows, columns, 1, modulation);
}

rc_status rc_dde_fold_scaled(const rc_matrix_spec *spec, double gain, rc_modulation *modulation) {
  return fold(*spec, spec->nodes, spec->nodes, gain, modulation);
}

rc_status rc_unfolding_begin(const rc_modulation *modulation, rc_unfolding *unfolding) {
  *unfolding = (rc_unfolding){.modulation = modulation};
  RC_ALLOCATE(unfolding->next, modulation->delay_count);
  for (int d = 0; d < modulation->delay_count; d++) unfolding->next[d] = modulation->delay_ptr[d];
  return RC_OK;
}

void rc_unfolding_release(rc_unfolding *unfolding) {
  free(unfolding->next);
  *unfolding = (rc_unfolding){0};
}

void rc_unfolding_next(rc_unfolding *unfolding, int rows, int columns, double *weights) {
  enum { AHEAD = 16 }; /* delays, whose entries lie too far apart for the processor to foresee */
  const rc_modulation m = *unfolding->modulation;
  const int first = unfolding->rows_done;
  int64_t *next = unfolding->next;
  memset(weights, 0, (size_t)rows * columns * sizeof *weights);
  for (int d = 0; d < m.delay_count; d++) {
    const int64_t coming = next[RC_MIN(d + AHEAD, m.delay_count - 1)];
    __builtin_prefetch(m.slot + coming);
    __builtin_prefetch(m.height + coming);
    const int shift = m.nodes - m.delay_steps[d];
    int64_t k = next[d];
    for (; k < m.delay_ptr[d + 1] && m.slot[k] < first + rows; k++)
      weights[(size_t)(m.slot[k] - first) * columns + m.slot[k] + shift] = m.height[k];
    next[d] = k;
  }
  unfolding->rows_done += rows;
}

rc_status rc_dde_unfold(const rc_modulation *modulation, int rows, int columns, double *weights) {
  RC_SCOPED(rc_unfolding_release) rc_unfolding unfolding = {0};
  RC_TRY(rc_unfolding_begin(modulation, &unfolding));
  for (int first = 0; first < rows; first += STRIP)
    rc_unfolding_next(&unfolding, RC_MIN(STRIP, rows - first), columns,
                      weights + (size_t)first * columns);
  return RC_OK;
}

static rc_status check_delay(const rc_modulation *modulation, int d, int rows, int columns) {
  const int n = modulation->delay_steps[d];
  for (int64_t k = modulation->delay_ptr[d]; k < modulation->delay_ptr[d + 1]; k++) {
    const int slot = modulation->slot[k], source = slot + modulation->nodes - n;
    RC_REQUIRE(slot < rows, RC_BAD_INPUT,
               "Property II is broken: delay %d has a height on slot %d, but the last slot is %d",
               n, slot, rows - 1);
    RC_REQUIRE(k == modulation->delay_ptr[d] || slot > modulation->slot[k - 1], RC_BAD_INPUT,
               "Property II is broken: delay %d lists slot %d twice or out of order", n, slot);
    RC_REQUIRE(isfinite(modulation->height[k]), RC_BAD_INPUT,
               "Property II is broken: the height of delay %d on slot %d is not finite", n, slot);
    RC_REQUIRE(source >= 0 && source < columns, RC_BAD_INPUT,
               "Property III is broken: on slot %d, delay %d reads no node of the previous cycle",
               slot, n);
  }
  return RC_OK;
}

rc_status rc_modulation_check(const rc_modulation *modulation, int rows, int columns) {
  for (int d = 0; d < modulation->delay_count; d++) {
    const int n = modulation->delay_steps[d];
    RC_REQUIRE(n > 0 && n < 2 * modulation->nodes, RC_BAD_INPUT,
               "Property I is broken: the delay of %d slots is not from 1 to 2N - 1 = %d", n,
               2 * modulation->nodes - 1);
    RC_REQUIRE(d == 0 || n > modulation->delay_steps[d - 1], RC_BAD_INPUT,
               "Property I is broken: delay %d is listed twice or out of order", n);
    RC_REQUIRE(modulation->delay_ptr[0] == 0 &&
                   modulation->delay_ptr[d] <= modulation->delay_ptr[d + 1],
               RC_BAD_INPUT, "delay_ptr must start at 0 and never fall");
  }
  for (int d = 0; d < modulation->delay_count; d++)
    RC_TRY(check_delay(modulation, d, rows, columns));
  return RC_OK;
}
