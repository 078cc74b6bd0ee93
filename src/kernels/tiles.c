/* Every int8 weight, zero or not, in tiles of 16 x 16; half of them if the matrix is symmetric. */
#include <stdlib.h>
#include <string.h>

#include "kernels/layout.h"
#include "rc/memory.h"

/* The product goes through patches of this many tiles squared. Their sums fit 32 bits, even at 12
 * bits a plane, and their vectors stay in the first cache. */
enum { PATCH = 128 };

typedef struct {
  const rc_part *part;
  int8_t *weights; /* stripe after stripe */
  rc_tile_state *state;
  rc_tile_sums *column_sums;
  double *offset_product; /* what RC_STATE_OFFSET adds to each sum */
  bool backwards;
} tiles;

static size_t bytes(const rc_part *part) {
  return rc_part_tiles(part) * RC_TILE_AREA + PATCH * sizeof(rc_tile_sums) +
         rc_stripe_count(&part->spec) * (sizeof(rc_tile_state) + sizeof(double[RC_TILE]));
}

static int8_t *stripe_weights(const tiles *store, int stripe) {
  return store->weights + rc_part_tiles_before(store->part, stripe) * RC_TILE_AREA;
}

static rc_status pack_stripe(void *context, const rc_stripe *stripe) {
  int8_t *tile = stripe_weights(context, stripe->index);
  const int8_t *source = stripe->weights;
  const size_t stride = stripe->stride;
  for (int t = 0; t < stripe->tiles; t++, tile += RC_TILE_AREA, source += RC_TILE)
    for (int r = 0; r < RC_TILE; r++)
      for (int c = 0; c < RC_TILE; c += 4)
        memcpy(tile + rc_tile_index(r, c), source + r * stride + c, 4);
  return RC_OK;
}

/* Every other product walks backwards, and so begins with the weights that are still cached. */
static int in_turn(const tiles *store, int index, int count) {
  return store->backwards ? count - 1 - index : index;
}

static void multiply_patch(tiles *store, rc_span stripes, int left, double *y) {
  const rc_part *part = store->part;
  const int width =
      RC_MIN(PATCH, rc_part_stripe_tiles(part, stripes.first + stripes.count - 1) - left);
  for (int i = 0; i < stripes.count; i++) {
    const int stripe = stripes.first + in_turn(store, i, stripes.count);
    const int count = RC_MIN(width, rc_part_stripe_tiles(part, stripe) - left);
    if (count <= 0) continue;
    const rc_tile_run run = {.weights = stripe_weights(store, stripe) + left * RC_TILE_AREA,
                             .tiles = count,
                             .column_state = store->state + left,
                             .row_state = store->state + stripe,
                             .column_sums = part->mirrored ? store->column_sums : NULL};
    part->kernels->tiles_multiply(&run, y + stripe * RC_TILE);
  }
  if (part->mirrored) part->kernels->tiles_collect(width, store->column_sums, y + left * RC_TILE);
}

static int patches_in(int tile_count) {
  return (tile_count + PATCH - 1) / PATCH;
}

static void multiply(void *context, const double *x, double *y) {
  tiles *store = context;
  const rc_part *part = store->part;
  const int edge = rc_stripe_count(&part->spec), down = patches_in(part->stripes.count);
  for (int i = 0; i < edge * RC_TILE; i++) y[i] -= store->offset_product[i];
  part->kernels->tiles_prepare(edge, x, store->state);
  for (int i = 0; i < down; i++) {
    const int top = in_turn(store, i, down) * PATCH;
    const rc_span stripes = {part->stripes.first + top, RC_MIN(PATCH, part->stripes.count - top)};
    const int across = patches_in(rc_part_stripe_tiles(part, stripes.first + stripes.count - 1));
    for (int j = 0; j < across; j++)
      multiply_patch(store, stripes, in_turn(store, j, across) * PATCH, y);
  }
  store->backwards = !store->backwards;
}

static rc_status pack(const rc_part *part, rc_part_summary *summary, void **result) {
  const int edge = rc_stripe_count(&part->spec), padded = edge * RC_TILE;
  tiles *store;
  RC_ALLOCATE(store, 1);
  *result = store;
  store->part = part;
  RC_ALLOCATE(store->weights, rc_part_tiles(part) * RC_TILE_AREA);
  RC_ALLOCATE(store->state, edge);
  RC_ALLOCATE(store->column_sums, PATCH);
  RC_ALLOCATE(store->offset_product, padded);
  RC_TRY(rc_part_walk(part, pack_stripe, store, summary));

  RC_AUTO double *zeros = NULL;
  RC_ALLOCATE(zeros, 2 * padded);
  multiply(store, zeros, zeros + padded);
  memcpy(store->offset_product, zeros + padded, padded * sizeof *zeros);
  return RC_OK;
}

static void release(void *context) {
  tiles *store = context;
  free(store->weights);
  free(store->state);
  free(store->column_sums);
  free(store->offset_product);
  free(store);
}

const rc_layout rc_layout_tiles = {"tiles", true, bytes, pack, multiply, release};
