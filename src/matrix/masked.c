/* Float64 links, with a bit for each position; half of them if the matrix is symmetric. */
#include <stdlib.h>

#include "base/memory.h"
#include "matrix/layout.h"

enum { MASKS_IN_TILE = RC_TILE_AREA / (RC_MASK_ROWS * RC_MASK_COLUMNS) };

typedef struct {
  const rc_part *part;
  uint32_t *masks;
  double *weights;
  size_t mask_count, weight_count;
} masked;

/* Packing and the kernels both reach a little past the last link. */
static size_t weight_room(const rc_part *part) {
  return rc_part_link_bound(part) + RC_TILE * RC_TILE * rc_stripe_count(&part->spec) +
         RC_MASKED_AHEAD;
}

static bool suits(const rc_matrix_spec *spec) {
  return spec->weights == RC_WEIGHTS_FLOAT64;
}

static size_t bytes(const rc_part *part) {
  return rc_part_tiles(part) * sizeof(uint32_t[MASKS_IN_TILE]) + weight_room(part) * sizeof(double);
}

static rc_status pack_stripe(void *context, const rc_stripe *stripe) {
  masked *store = context;
  size_t count = store->weight_count;
  for (int top = 0; top < RC_TILE; top += RC_MASK_ROWS)
    for (int left = 0; left < stripe->tiles * RC_TILE; left += RC_MASK_COLUMNS) {
      uint32_t mask = 0;
      for (int r = 0; r < RC_MASK_ROWS; r++)
        for (int c = 0; c < RC_MASK_COLUMNS; c++) {
          const double weight =
              ((const double *)stripe->weights)[(top + r) * stripe->stride + left + c];
          store->weights[count] = weight;
          count += weight != 0;
          mask |= (uint32_t)(weight != 0) << (r * RC_MASK_COLUMNS + c);
        }
      store->masks[store->mask_count++] = mask;
    }
  store->weight_count = count;
  return rc_part_check_links(store->part, count);
}

static rc_status pack(const rc_part *part, rc_part_summary *summary, void **result) {
  masked *store;
  RC_ALLOCATE(store, 1);
  *result = store;
  store->part = part;
  RC_ALLOCATE(store->masks, rc_part_tiles(part) * MASKS_IN_TILE);
  RC_ALLOCATE(store->weights, weight_room(part));
  return rc_part_walk(part, pack_stripe, store, summary);
}

/* Always forwards: the order of these sums shows in their last bits. */
static void multiply(void *context, const double *x, double *y) {
  const masked *store = context;
  const rc_part *part = store->part;
  rc_masked_run run = {.masks = store->masks,
                       .weights = store->weights,
                       .column_state = x,
                       .column_sums = part->mirrored ? y : NULL};
  const int end = (part->stripes.first + part->stripes.count) * RC_TILE;
  for (int top = part->stripes.first * RC_TILE; top < end; top += RC_MASK_ROWS) {
    double sums[RC_MASK_ROWS][RC_MASK_COLUMNS];
    run.count = rc_part_stripe_tiles(part, top / RC_TILE) * (RC_TILE / RC_MASK_COLUMNS);
    run.row_state = x + top;
    run.weights = part->kernels->masked_multiply(&run, sums);
    run.masks += run.count;
    for (int r = 0; r < RC_MASK_ROWS; r++) y[top + r] += rc_join_strands(sums[r], 1);
  }
}

static void release(void *context) {
  masked *store = context;
  free(store->masks);
  free(store->weights);
  free(store);
}

const rc_layout rc_layout_masked = {"masked", true,    suits, bytes, pack,
                                    multiply, release, NULL,  NULL};
