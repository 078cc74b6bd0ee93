/* Int8 links at middle densities, for processors that permute 128 bytes at once. Each pair of
 * stripes is cut into patches. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "matrix/part_links.h"
#include "matrix/patch_queue.h"

typedef struct {
  const rc_part *part;
  rc_link_patch *patches;
  uint16_t *places;
  size_t count, room;
  size_t *start; /* each pair's first patch, and the end */
  rc_links pair; /* while packing */
  rc_patch_state *state;
  bool backwards;
} patches;

static int pair_count(const rc_part *part) {
  return (part->stripes.count + 1) / 2;
}

static size_t expected_patches(const rc_part *part) {
  return rc_patches_expected(part->stripes.count * RC_TILE, part->spec.nodes, part->links);
}

static bool suits(const rc_matrix_spec *spec) {
  return spec->weights == RC_WEIGHTS_INT8 && rc_patches_supported(rc_kernels_chosen());
}

static size_t bytes(const rc_part *part) {
  return expected_patches(part) * (sizeof(rc_link_patch) + sizeof(uint16_t)) +
         rc_patch_steps(part->spec.nodes) * sizeof(rc_patch_state);
}

static rc_status make_room(patches *store, size_t room) {
  RC_AUTO rc_link_patch *old_patches = store->patches;
  RC_AUTO uint16_t *old_places = store->places;
  store->places = NULL;
  RC_ALLOCATE(store->patches, room + RC_PATCHES_AHEAD);
  RC_ALLOCATE(store->places, room);
  store->room = room;
  if (!old_patches) return RC_OK;
  memcpy(store->patches, old_patches, store->count * sizeof *old_patches);
  memcpy(store->places, old_places, store->count * sizeof *old_places);
  return RC_OK;
}

static rc_status pack_stripe(void *context, const rc_stripe *stripe) {
  patches *store = context;
  const int s = stripe->index - store->part->stripes.first;
  if (s % 2 == 0) store->pair.rows = 0;
  rc_links_append(&store->pair, stripe);
  if (s % 2 == 0 && s + 1 < store->part->stripes.count) return RC_OK;
  rc_patch_queue queue = {.links = &store->pair};
  for (int r = 0; r < store->pair.rows; r++) rc_patch_queue_add(&queue, r, r);
  for (; !rc_patch_queue_is_done(&queue); store->count++) {
    if (store->count == store->room) RC_TRY(make_room(store, 2 * store->room));
    store->places[store->count] = rc_patch_queue_take(&queue, &store->patches[store->count], NULL);
  }
  store->start[s / 2 + 1] = store->count;
  return RC_OK;
}

static rc_status pack(const rc_part *part, rc_part_summary *summary, void **result) {
  patches *store;
  RC_ALLOCATE(store, 1);
  *result = store;
  store->part = part;
  RC_ALLOCATE(store->start, pair_count(part) + 1);
  RC_ALLOCATE(store->state, rc_patch_steps(part->spec.nodes));
  RC_TRY(make_room(store, expected_patches(part)));
  RC_TRY(rc_links_allocate(RC_PATCH_ROWS, 2 * RC_TILE_AREA * rc_stripe_count(&part->spec) + 1,
                           &store->pair));
  RC_TRY(rc_part_walk(part, pack_stripe, store, summary));
  rc_links_release(&store->pair);
  return RC_OK;
}

static void multiply(void *context, const double *x, double *y) {
  patches *store = context;
  const rc_part *part = store->part;
  part->kernels->patches_prepare(rc_stripe_count(&part->spec), x, store->state);
  y += part->stripes.first * RC_TILE;
  for (int i = 0; i < pair_count(part); i++) {
    const int pair = rc_in_turn(store->backwards, i, pair_count(part));
    const size_t first = store->start[pair];
    part->kernels->patches_multiply((int)(store->start[pair + 1] - first), store->patches + first,
                                    store->places + first, store->state, y + pair * RC_PATCH_ROWS);
  }
  store->backwards = !store->backwards;
}

static void release(void *context) {
  patches *store = context;
  rc_links_release(&store->pair);
  free(store->patches);
  free(store->places);
  free(store->start);
  free(store->state);
  free(store);
}

const rc_layout rc_layout_patches = {"patches", false, suits, bytes, pack, multiply, release, NULL};
