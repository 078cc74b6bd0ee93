/* Every int8 weight, zero or not, in tiles of 16 x 16; half of them if the matrix is symmetric. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "matrix/layout.h"

/* The columns are cut into panels, whose vectors stay in the first cache while all stripes pass. */
enum { PANEL_TILES = 64 };

typedef struct {
  const rc_part *part;
  int8_t *weights; /* one stream: panel after panel, and within each, stripe after stripe */
  size_t *start;   /* of each stripe in each panel, in tiles; then the end */
  int panels;
  rc_tile_state *state;
  rc_tile_sums *column_sums;
  bool backwards;
} tiles;

static int panel_count(const rc_part *part) {
  if (part->stripes.count == 0) return 0;
  return (rc_part_stripe_tiles(part, part->stripes.first + part->stripes.count - 1) + PANEL_TILES -
          1) /
         PANEL_TILES;
}

static bool suits(const rc_matrix_spec *spec) {
  return spec->weights == RC_WEIGHTS_INT8;
}

static size_t bytes(const rc_part *part) {
  return rc_part_tiles(part) * RC_TILE_AREA + PANEL_TILES * sizeof(rc_tile_sums) +
         rc_stripe_count(&part->spec) * sizeof(rc_tile_state) +
         panel_count(part) * part->stripes.count * sizeof(size_t);
}

static void lay_out(tiles *store) {
  const rc_span stripes = store->part->stripes;
  size_t *start = store->start;
  start[0] = RC_TILES_AHEAD;
  for (int panel = 0; panel < store->panels; panel++)
    for (int s = 0; s < stripes.count; s++, start++) {
      const int remaining =
          rc_part_stripe_tiles(store->part, stripes.first + s) - panel * PANEL_TILES;
      start[1] = start[0] + RC_MAX(0, RC_MIN(remaining, PANEL_TILES));
    }
}

static int8_t *tile_at(const tiles *store, int stripe, int t) {
  const rc_span stripes = store->part->stripes;
  const size_t start = store->start[t / PANEL_TILES * stripes.count + stripe - stripes.first];
  return store->weights + (start + t % PANEL_TILES) * RC_TILE_AREA;
}

static rc_status pack_stripe(void *context, const rc_stripe *stripe) {
  const size_t stride = stripe->stride;
  for (int t = 0; t < stripe->tiles; t++) {
    int8_t *tile = tile_at(context, stripe->index, t);
    const int8_t *source = (const int8_t *)stripe->weights + t * RC_TILE;
    for (int r = 0; r < RC_TILE; r++)
      for (int c = 0; c < RC_TILE; c += 4)
        memcpy(tile + rc_tile_index(r, c), source + r * stride + c, 4);
  }
  return RC_OK;
}

static void multiply_panel(tiles *store, int panel, bool narrow, double *y) {
  const rc_part *part = store->part;
  const int left = panel * PANEL_TILES, stripes = part->stripes.count;
  const size_t *start = store->start + panel * stripes;
  const int width = (int)(start[stripes] - start[stripes - 1]);
  const int depth = narrow ? part->kernels->narrow_depth : RC_TILE_DEPTH;
  const int blocks = (stripes + depth - 1) / depth;
  for (int i = 0; i < blocks; i++) {
    const int s = rc_in_turn(store->backwards, i, blocks) * depth, stripe = part->stripes.first + s;
    const rc_tile_block block = {.weights = store->weights,
                                 .start = start + s,
                                 .stripes = RC_MIN(depth, stripes - s),
                                 .step = store->backwards ? -1 : 1,
                                 .narrow = narrow,
                                 .column_state = store->state + left,
                                 .row_state = store->state + stripe,
                                 .column_sums = part->mirrored ? store->column_sums : NULL};
    if (start[s + block.stripes] == start[s]) continue;
    part->kernels->tiles_multiply(&block, y + stripe * RC_TILE);
    if (part->mirrored)
      part->kernels->tiles_collect(width, narrow, store->column_sums, y + left * RC_TILE);
  }
}

static void multiply_panels(tiles *store, const double *x, bool narrow, double *y) {
  store->part->kernels->tiles_prepare(rc_stripe_count(&store->part->spec), x, narrow, store->state);
  for (int i = 0; i < store->panels; i++)
    multiply_panel(store, rc_in_turn(store->backwards, i, store->panels), narrow, y);
  store->backwards = !store->backwards;
}

static void multiply(void *store, const double *x, double *y) {
  multiply_panels(store, x, false, y);
}

static void multiply_narrow(void *store, const double *x, double *y) {
  multiply_panels(store, x, true, y);
}

static void add_column(const void *context, int column, double factor, double *y) {
  const tiles *store = context;
  const bool mirrored = store->part->mirrored;
  const int own = column / RC_TILE, place = column % RC_TILE;
  for (int s = mirrored ? own : 0; s < store->part->stripes.count; s++) {
    const int8_t *first = tile_at(store, s, own) + rc_tile_index(0, place);
    for (int r = 0; r < RC_TILE; r++) y[s * RC_TILE + r] += factor * first[rc_tile_index(r, 0)];
  }
  for (int t = 0; mirrored && t <= own; t++) {
    const int8_t *first = tile_at(store, own, t) + rc_tile_index(place, 0);
    for (int c = 0; c < RC_TILE; c++) y[t * RC_TILE + c] += factor * first[rc_tile_index(0, c)];
  }
}

static rc_status pack(const rc_part *part, rc_part_summary *summary, void **result) {
  tiles *store;
  RC_ALLOCATE(store, 1);
  *result = store;
  store->part = part;
  RC_ALLOCATE(store->weights, (rc_part_tiles(part) + 2 * RC_TILES_AHEAD) * RC_TILE_AREA);
  RC_ALLOCATE(store->state, rc_stripe_count(&part->spec));
  RC_ALLOCATE(store->column_sums, PANEL_TILES);
  store->panels = panel_count(part);
  RC_ALLOCATE(store->start, store->panels * part->stripes.count + 1);
  lay_out(store);
  return rc_part_walk(part, pack_stripe, store, summary);
}

static void release(void *context) {
  tiles *store = context;
  free(store->weights);
  free(store->start);
  free(store->state);
  free(store->column_sums);
  free(store);
}

const rc_layout rc_layout_tiles = {"tiles",  true,    suits,           bytes,     pack,
                                   multiply, release, multiply_narrow, add_column};
