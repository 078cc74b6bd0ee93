/* Folding a reservoir's matrix into the compact forms, and back. */
#include "dde/compact.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "kernels/kernel_table.h"
#include "matrix/source.h"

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

/* Most of a sparse row is zero, so it is searched a word at a time. The last word may reach past
 * the row. Returns `columns` or more if no link is left. */
static inline int next_link(const char *row, size_t weight_bytes, int from, int columns) {
  for (size_t byte = from * weight_bytes; byte < columns * weight_bytes; byte += sizeof(uint64_t)) {
    uint64_t word;
    memcpy(&word, row + byte, sizeof word);
    if (word) return weight_bytes == 1 ? (int)byte + __builtin_ctzll(word) / 8 : (int)(byte / 8);
  }
  return columns;
}

static inline void add_link(int64_t *cursor, rc_modulation *taps, int slot, double height) {
  const int64_t entry = (*cursor)++;
  if (!taps) return;
  taps->slot[entry] = (uint16_t)slot;
  taps->height[entry] = height;
}

/* Advances cursor[n - 1] for each link of delay n, and stores the link there if `taps` is given. */
static void visit_links(const rc_matrix_spec *spec, rc_span rows, const char *panel,
                        int64_t *cursor, rc_modulation *taps) {
  const int nodes = spec->nodes;
  const size_t bytes = rc_weight_bytes(spec);
  for (int i = rows.first; i < rows.first + rows.count; i++) {
    const char *row = panel + bytes * (i - rows.first) * nodes;
    const int columns = spec->symmetric ? i + 1 : nodes;
    for (int j = -1; (j = next_link(row, bytes, j + 1, columns)) < columns;) {
      const double height = rc_weight_at(spec, row, j);
      add_link(&cursor[nodes + i - j - 1], taps, i, height);
      if (spec->symmetric && j < i) add_link(&cursor[nodes + j - i - 1], taps, j, height);
    }
  }
}

/* Of a symmetric matrix, little more than the lower triangle. */
static void draw_panel(const rc_matrix_spec *spec, rc_span rows, char *panel) {
  for (int top = rows.first, end; top < rows.first + rows.count; top = end) {
    end = RC_MIN((top / RC_DRAW_EDGE + 1) * RC_DRAW_EDGE, rows.first + rows.count);
    rc_region_fill(spec, (rc_span){top, end - top}, spec->symmetric ? end : spec->nodes,
                   spec->nodes, panel + rc_weight_bytes(spec) * (top - rows.first) * spec->nodes);
  }
}

/* One pass counts the links, and one with `taps` stores them. A single panel is drawn once. */
static void pass_over(const rc_matrix_spec *spec, rc_span rows, char *panel, int64_t *cursor,
                      rc_modulation *taps) {
  const int most = rc_panel_rows(spec);
  for (int done = 0; done < rows.count; done += most) {
    const rc_span part = {rows.first + done, RC_MIN(most, rows.count - done)};
    if (!taps || rows.count > most) draw_panel(spec, part, panel);
    visit_links(spec, part, panel, cursor, taps);
  }
}

rc_status rc_taps_begin(int nodes, rc_modulation *taps) {
  *taps = (rc_modulation){.nodes = nodes, .delay_count = 2 * nodes - 1};
  RC_ALLOCATE(taps->delay_steps, taps->delay_count);
  RC_ALLOCATE(taps->delay_ptr, taps->delay_count + 1);
  for (int d = 0; d < taps->delay_count; d++) taps->delay_steps[d] = d + 1;
  return RC_OK;
}

rc_status rc_taps_fold(const rc_matrix_spec *spec, rc_span rows, rc_modulation *taps) {
  const int delays = 2 * spec->nodes - 1;
  RC_AUTO char *panel = NULL;
  RC_AUTO int64_t *cursor = NULL;
  RC_ALLOCATE(panel, rc_weight_bytes(spec) * rc_panel_rows(spec) * spec->nodes + sizeof(uint64_t));
  RC_ALLOCATE(cursor, delays);
  RC_TRY(rc_taps_begin(spec->nodes, taps));
  pass_over(spec, rows, panel, cursor, NULL);
  for (int d = 0; d < delays; d++) taps->delay_ptr[d + 1] = taps->delay_ptr[d] + cursor[d];
  RC_ALLOCATE(taps->slot, taps->delay_ptr[delays]);
  RC_ALLOCATE(taps->height, taps->delay_ptr[delays]);
  memcpy(cursor, taps->delay_ptr, delays * sizeof *cursor);
  pass_over(spec, rows, panel, cursor, taps);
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
