/* Folding a reservoir's matrix into the compact forms, and back. */
#include "dde/compact.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/memory.h"

int rc_cyclic_rows(const rc_matrix_spec *spec) {
  return spec->symmetric ? spec->nodes / 2 + 1 : spec->nodes;
}

size_t rc_cyclic_bytes(const rc_matrix_spec *spec) {
  return rc_weight_bytes(spec) * rc_cyclic_rows(spec) * spec->nodes;
}

size_t rc_taps_bytes(const rc_matrix_spec *spec) {
  const double links = rc_matrix_density(spec) * spec->nodes * spec->nodes;
  return (size_t)links * (sizeof(uint16_t) + sizeof(double)) + 2 * sizeof(int64_t) * spec->nodes;
}

int rc_panel_rows(const rc_matrix_spec *spec) {
  return (int)RC_MIN((size_t)spec->nodes, ((size_t)32 << 20) / rc_weight_bytes(spec) / spec->nodes);
}

static inline void copy_weight(bool bytes, void *to, size_t to_index, const void *from,
                               size_t from_index) {
  if (bytes)
    ((int8_t *)to)[to_index] = ((const int8_t *)from)[from_index];
  else
    ((double *)to)[to_index] = ((const double *)from)[from_index];
}

static inline int source_of(int slot, int shift, int nodes) {
  return slot >= shift ? slot - shift : slot - shift + nodes;
}

/* Slots in strips, so that the rows that a diagonal crosses stay in the cache. */
enum { STRIP = 64 };

void rc_cyclic_fold(const rc_matrix_spec *spec, rc_span slots, const void *rows, void *heights) {
  const bool bytes = spec->weights == RC_WEIGHTS_INT8;
  const int nodes = spec->nodes, shifts = rc_cyclic_rows(spec);
  for (int strip = 0; strip < slots.count; strip += STRIP)
    for (int shift = 0; shift < shifts; shift++)
      for (int i = strip; i < RC_MIN(strip + STRIP, slots.count); i++)
        copy_weight(bytes, heights, (size_t)shift * slots.count + i, rows,
                    (size_t)i * nodes + source_of(slots.first + i, shift, nodes));
}

void rc_cyclic_unfold(const rc_matrix_spec *spec, const void *heights, void *weights) {
  const bool bytes = spec->weights == RC_WEIGHTS_INT8, symmetric = spec->symmetric;
  const int nodes = spec->nodes, shifts = rc_cyclic_rows(spec);
  for (int strip = 0; strip < nodes; strip += STRIP)
    for (int shift = 0; shift < shifts; shift++)
      for (int i = strip; i < RC_MIN(strip + STRIP, nodes); i++) {
        const size_t j = source_of(i, shift, nodes), height = (size_t)shift * nodes + i;
        copy_weight(bytes, weights, (size_t)i * nodes + j, heights, height);
        if (symmetric) copy_weight(bytes, weights, j * nodes + i, heights, height);
      }
}

/* Most of a sparse row is zero, so it is searched a word at a time. */
static int next_link(const int8_t *row, size_t weight_bytes, int from, int nodes) {
  size_t byte = from * weight_bytes;
  const size_t end = nodes * weight_bytes;
  for (uint64_t word; byte + sizeof word <= end; byte += sizeof word) {
    memcpy(&word, row + byte, sizeof word);
    if (word) break;
  }
  while (byte < end && !row[byte]) byte++;
  return (int)(byte / weight_bytes);
}

/* Advances cursor[n - 1] for each link of delay n, and stores the link there if `taps` is given. */
static void visit_links(const rc_matrix_spec *spec, rc_span slots, int8_t *panel, int64_t *cursor,
                        rc_modulation *taps) {
  const int nodes = spec->nodes, end = slots.first + slots.count, panel_rows = rc_panel_rows(spec);
  const size_t bytes = rc_weight_bytes(spec);
  for (int i = slots.first; i < end; i++) {
    const int in_panel = (i - slots.first) % panel_rows;
    if (in_panel == 0) rc_matrix_draw_rows(spec, (rc_span){i, RC_MIN(panel_rows, end - i)}, panel);
    const int8_t *row = panel + bytes * in_panel * nodes;
    for (int j = next_link(row, bytes, 0, nodes); j < nodes;
         j = next_link(row, bytes, j + 1, nodes)) {
      const int64_t entry = cursor[nodes + i - j - 1]++;
      if (!taps) continue;
      taps->slot[entry] = (uint16_t)i;
      taps->height[entry] = bytes == 1 ? row[j] : ((const double *)row)[j];
    }
  }
}

rc_status rc_taps_begin(int nodes, rc_modulation *taps) {
  *taps = (rc_modulation){.nodes = nodes, .delay_count = 2 * nodes - 1};
  RC_ALLOCATE(taps->delay_steps, taps->delay_count);
  RC_ALLOCATE(taps->delay_ptr, taps->delay_count + 1);
  for (int d = 0; d < taps->delay_count; d++) taps->delay_steps[d] = d + 1;
  return RC_OK;
}

rc_status rc_taps_fold(const rc_matrix_spec *spec, rc_span slots, rc_modulation *taps) {
  const int delays = 2 * spec->nodes - 1;
  RC_AUTO int8_t *panel = NULL;
  RC_AUTO int64_t *cursor = NULL;
  RC_ALLOCATE(panel, rc_weight_bytes(spec) * rc_panel_rows(spec) * spec->nodes);
  RC_ALLOCATE(cursor, delays);
  RC_TRY(rc_taps_begin(spec->nodes, taps));
  visit_links(spec, slots, panel, cursor, NULL);
  for (int d = 0; d < delays; d++) taps->delay_ptr[d + 1] = taps->delay_ptr[d] + cursor[d];
  RC_ALLOCATE(taps->slot, taps->delay_ptr[delays]);
  RC_ALLOCATE(taps->height, taps->delay_ptr[delays]);
  memcpy(cursor, taps->delay_ptr, delays * sizeof *cursor);
  visit_links(spec, slots, panel, cursor, taps);
  return RC_OK;
}

rc_status rc_taps_unfold(const rc_matrix_spec *spec, const rc_modulation *taps, void *weights) {
  const int nodes = spec->nodes;
  for (int delay = 1; delay < 2 * nodes; delay++)
    for (int64_t entry = taps->delay_ptr[delay - 1]; entry < taps->delay_ptr[delay]; entry++) {
      const int i = taps->slot[entry], j = i + nodes - delay;
      const double height = taps->height[entry];
      const double most = spec->weights == RC_WEIGHTS_INT8 ? INT8_MAX : DBL_MAX;
      RC_REQUIRE(i < nodes && j >= 0 && j < nodes && fabs(height) <= most, RC_BAD_INPUT,
                 "slot %d of delay %d is damaged", i, delay);
      rc_weight_set(spec, weights, (size_t)i * nodes + j, height);
    }
  return RC_OK;
}
