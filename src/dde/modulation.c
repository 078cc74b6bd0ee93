/* Between a weight matrix and the step heights on its diagonals. */
#include <cblas.h>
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
  free(modulation->unfolded);
  *modulation = (rc_modulation){0};
}

int64_t rc_modulation_entries(const rc_modulation *modulation) {
  return modulation->delay_ptr[modulation->delay_count];
}

static int compare_slots(const void *a, const void *b) {
  return *(const uint16_t *)a - *(const uint16_t *)b;
}

double rc_modulation_height(const rc_modulation *modulation, int32_t delay_steps, int slot) {
  const int32_t *delay = bsearch(&delay_steps, modulation->delay_steps, modulation->delay_count,
                                 sizeof *delay, rc_compare_delays);
  if (!delay) return 0;
  const int64_t *range = modulation->delay_ptr + (delay - modulation->delay_steps);
  const uint16_t *entry = bsearch(&(uint16_t){slot}, modulation->slot + range[0],
                                  range[1] - range[0], sizeof *entry, compare_slots);
  return entry ? modulation->height[entry - modulation->slot] : 0;
}

rc_status rc_dde_fold(int nodes, int rows, int columns, const double *weights,
                      rc_modulation *modulation) {
  RC_AUTO int64_t *next = NULL; /* by delay: first its count, then its next free entry */
  RC_ALLOCATE(next, 2 * nodes);
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++) next[nodes + i - j] += weights[(size_t)i * columns + j] != 0;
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
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++) {
      const double weight = weights[(size_t)i * columns + j];
      if (weight == 0) continue;
      const int64_t entry = next[nodes + i - j]++;
      modulation->slot[entry] = (uint16_t)i;
      modulation->height[entry] = weight;
    }
  return RC_OK;
}

void rc_dde_unfold(const rc_modulation *modulation, int rows, int columns, double *weights) {
  memset(weights, 0, (size_t)rows * columns * sizeof *weights);
  for (int d = 0; d < modulation->delay_count; d++) {
    const int shift = modulation->nodes - modulation->delay_steps[d];
    for (int64_t k = modulation->delay_ptr[d]; k < modulation->delay_ptr[d + 1]; k++) {
      const size_t i = modulation->slot[k];
      weights[i * columns + i + shift] = modulation->height[k];
    }
  }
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

static bool is_symmetric(size_t nodes, const double *weights) {
  for (size_t i = 0; i < nodes; i++)
    for (size_t j = 0; j < i; j++)
      if (weights[i * nodes + j] != weights[j * nodes + i]) return false;
  return true;
}

rc_status rc_modulation_prepare(rc_modulation *modulation) {
  const int64_t nodes = modulation->nodes;
  if (modulation->unfolded || 8 * rc_modulation_entries(modulation) < nodes * nodes) return RC_OK;
  RC_ALLOCATE(modulation->unfolded, nodes * nodes);
  rc_dde_unfold(modulation, modulation->nodes, modulation->nodes, modulation->unfolded);
  modulation->symmetric = is_symmetric(nodes, modulation->unfolded);
  return RC_OK;
}

/* The longest delay comes first, which sums each row in the order of its columns. */
static void add_delay_by_delay(const rc_modulation *modulation, int width, const double *restrict x,
                               double *restrict sums) {
  const uint16_t *slot = modulation->slot;
  const double *height = modulation->height;
  for (int d = modulation->delay_count - 1; d >= 0; d--) {
    const ptrdiff_t shift = modulation->nodes - modulation->delay_steps[d];
    const int64_t first = modulation->delay_ptr[d], end = modulation->delay_ptr[d + 1];
    if (width == 1) {
#pragma GCC unroll 4
      for (int64_t k = first; k < end; k++) sums[slot[k]] += height[k] * x[slot[k] + shift];
      continue;
    }
    for (int64_t k = first; k < end; k++) {
      const ptrdiff_t target = (ptrdiff_t)slot[k] * width, source = target + shift * width;
      for (int b = 0; b < width; b++) sums[target + b] += height[k] * x[source + b];
    }
  }
}

void rc_modulation_add_taps(const rc_modulation *modulation, int width, const double *x,
                            double *sums) {
  const int nodes = modulation->nodes;
  if (!modulation->unfolded)
    add_delay_by_delay(modulation, width, x, sums);
  else if (width == 1 && modulation->symmetric)
    cblas_dsymv(CblasRowMajor, CblasUpper, nodes, 1, modulation->unfolded, nodes, x, 1, 1, sums, 1);
  else if (width == 1)
    cblas_dgemv(CblasRowMajor, CblasNoTrans, nodes, nodes, 1, modulation->unfolded, nodes, x, 1, 1,
                sums, 1);
  else
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, nodes, width, nodes, 1,
                modulation->unfolded, nodes, x, width, 1, sums, width);
}
