/* How rows are cut into patches. A patch on 128 columns slides along 32 rows, and at each stop
 * every row brings up to two of its links. */
#pragma once

#include "base/memory.h"
#include "kernels/real_patch.h"
#include "matrix/links.h"
#include "matrix/spec.h"

/* The links that are left of each row. The lists need room for one link more. */
typedef struct {
  const rc_links *links;
  size_t next[RC_PATCH_ROWS], end[RC_PATCH_ROWS];
  int column; /* none of them lies before it */
} rc_patch_queue;

static inline bool rc_patches_supported(const rc_kernels *kernels) {
  return kernels->patches_supported && kernels->patches_supported();
}

/* Fitted to random matrices, with a little to spare. */
static inline size_t rc_patches_expected(int rows, int columns, double links) {
  const double in_row = (double)columns / RC_PATCH_WIDTH + 2;
  const int slices = (rows + RC_PATCH_ROWS - 1) / RC_PATCH_ROWS;
  return (size_t)(slices * in_row + 1.25 * links / (RC_PATCH_ROWS * RC_PATCH_DEPTH));
}

/* The steps of the state that patches may read. */
static inline int rc_patch_steps(int columns) {
  return (columns + RC_PATCH_WIDTH) / RC_PATCH_STEP + 1;
}

static inline void rc_patch_queue_add(rc_patch_queue *queue, int place, int row) {
  queue->next[place] = queue->links->start[row];
  queue->end[place] = queue->links->start[row + 1];
}

static inline bool rc_patch_queue_is_done(const rc_patch_queue *queue) {
  return queue->column == RC_MAX_NODES;
}

/* Moves links into whichever patch is given, if any, and returns its place. */
RC_INLINE uint16_t rc_patch_queue_take(rc_patch_queue *queue, rc_link_patch *restrict int8,
                                       rc_real_patch *restrict real) {
  const uint16_t *columns = queue->links->columns;
  const double *weights = queue->links->weights;
  const int place = queue->column / RC_PATCH_STEP, left = place * RC_PATCH_STEP;
  int earliest = RC_MAX_NODES;
  for (int r = 0; r < RC_PATCH_ROWS; r++) {
    size_t k = queue->next[r];
    const size_t end = queue->end[r];
    for (int depth = 0; depth < RC_PATCH_DEPTH; depth++) {
      const int column = columns[k] - left, taken = (k < end) & (column < RC_PATCH_WIDTH);
      if (int8) {
        int8->columns[rc_patch_slot(r) + depth] = (uint8_t)(column & -taken);
        int8->weights[rc_patch_slot(r) + depth] = (int8_t)((int)weights[k] & -taken);
      }
      if (real) {
        real->columns[rc_real_patch_slot(r, depth)] = (uint8_t)(column & -taken);
        real->weights[depth][r] = weights[k] * taken;
      }
      k += taken;
    }
    queue->next[r] = k;
    if (k < end) earliest = RC_MIN(earliest, columns[k]);
  }
  queue->column = earliest;
  return (uint16_t)place;
}
