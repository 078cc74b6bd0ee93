#include "dde/diagonals.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/transpose.h"
#include "kernels/kernel_table.h"
#include "matrix/source.h"

enum { PANEL = RC_DRAW_EDGE }; /* rows */

static int top_of(const rc_diagonals *self, int turn) {
  return (turn * self->group->size + self->group->member) * PANEL;
}

/* A diagonal is a column once each row is moved one further left than the row above. Where it
 * leaves the matrix it takes in other rows or the margins, and those entries are never read. */
static rc_status draw_panel(const rc_matrix_spec *spec, int top, char *rows, char **panel) {
  const size_t bytes = rc_weight_bytes(spec), nodes = spec->nodes;
  const int end = RC_MIN(top + PANEL, spec->nodes), columns = spec->symmetric ? end : spec->nodes;
  const size_t count = spec->symmetric ? (size_t)top + PANEL : nodes + PANEL - 1;
  rc_region_fill(spec, (rc_span){top, end - top}, columns, nodes, rows + bytes * (PANEL - 1));
  RC_ALLOCATE(*panel, bytes * (count + RC_TRANSPOSE_EDGE) * PANEL);
  for (size_t k = 0; k < count; k += RC_TRANSPOSE_EDGE)
    for (size_t r = 0; r < PANEL; r += RC_TRANSPOSE_EDGE)
      rc_transpose_square(bytes, rows + bytes * (r * (nodes + 1) + k), spec->nodes + 1,
                          *panel + bytes * (k * PANEL + r), PANEL);
  return RC_OK;
}

rc_status rc_diagonals_draw(const rc_matrix_spec *spec, const rc_group *group, rc_diagonals *self) {
  const size_t bytes = rc_weight_bytes(spec);
  *self = (rc_diagonals){spec, group, .turns = (spec->nodes - 1) / (PANEL * group->size) + 1};
  RC_AUTO char *rows = NULL;
  RC_ALLOCATE(rows, bytes * PANEL * (spec->nodes + 3));
  RC_ALLOCATE(self->pieces, bytes * PANEL * self->turns * group->size);
  RC_ALLOCATE(self->panels, self->turns);
  for (int turn = 0; turn < self->turns && top_of(self, turn) < spec->nodes; turn++)
    RC_TRY(draw_panel(spec, top_of(self, turn), rows, &self->panels[turn]));
  return RC_OK;
}

void rc_diagonals_release(rc_diagonals *self) {
  for (int turn = 0; self->panels && turn < self->turns; turn++) free(self->panels[turn]);
  free(self->panels);
  free(self->pieces);
  *self = (rc_diagonals){0};
}

/* All the entries matrix[i][i - below], by rising i. */
static void gather(const rc_diagonals *self, int below, char *to) {
  const rc_group *group = self->group;
  const size_t bytes = rc_weight_bytes(self->spec), piece = bytes * PANEL,
               share = piece * self->turns;
  const int first = RC_MAX(below, 0), end = self->spec->nodes + RC_MIN(below, 0);
  for (int turn = 0; turn < self->turns; turn++) {
    const int top = top_of(self, turn), last = top + PANEL - 1;
    if (last >= first && top < end)
      memcpy(self->pieces + group->member * share + turn * piece,
             self->panels[turn] + (last - below) * piece, piece);
  }
  group->exchange(group, self->pieces, group->size, share);
  for (int i = first, count; i < end; i += count) {
    const int panel = i / PANEL;
    count = RC_MIN(PANEL - i % PANEL, end - i);
    memcpy(to + bytes * (i - first),
           self->pieces + panel % group->size * share + panel / group->size * piece +
               i % PANEL * bytes,
           bytes * count);
  }
}

void rc_diagonals_cyclic_row(const rc_diagonals *self, int shift, char *heights) {
  const int above = self->spec->nodes - shift;
  if (shift > 0) gather(self, self->spec->symmetric ? above : -above, heights);
  gather(self, shift, heights + shift * rc_weight_bytes(self->spec));
}
