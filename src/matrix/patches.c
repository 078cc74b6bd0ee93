/* Int8 links at middle densities, for processors that permute 128 bytes at once. Each band of
 * four stripes is cut into stacks of patches. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "matrix/part_links.h"
#include "matrix/patch_queue.h"

enum { STACK = RC_PATCH_STACK, BAND_ROWS = STACK * RC_PATCH_ROWS, BAND = BAND_ROWS / RC_TILE };

typedef struct {
  const rc_part *part;
  rc_link_patch *patches;
  uint16_t *places;
  size_t count, room; /* of stacks */
  size_t *start;      /* each band's first stack, and the end */
  rc_links band;      /* while packing */
  rc_patch_state *state;
  bool backwards;
} patches;

static int band_count(const rc_part *part) {
  return (part->stripes.count + BAND - 1) / BAND;
}

/* A stack waits for the slowest of more rows than a single patch does. */
static size_t expected_stacks(const rc_part *part) {
  return rc_patches_expected(band_count(part) * BAND_ROWS, part->spec.nodes, part->links) * 8 / 7 /
         STACK;
}

static bool suits(const rc_matrix_spec *spec) {
  return spec->weights == RC_WEIGHTS_INT8 && rc_patches_supported(rc_kernels_chosen());
}

static size_t bytes(const rc_part *part) {
  return expected_stacks(part) * (STACK * sizeof(rc_link_patch) + sizeof(uint16_t)) +
         rc_patch_steps(part->spec.nodes) * sizeof(rc_patch_state);
}

static rc_status make_room(patches *store, size_t room) {
  RC_AUTO rc_link_patch *old_patches = store->patches;
  RC_AUTO uint16_t *old_places = store->places;
  store->places = NULL;
  RC_ALLOCATE(store->patches, STACK * room + RC_PATCHES_AHEAD);
  RC_ALLOCATE(store->places, room);
  store->room = room;
  if (!old_patches) return RC_OK;
  memcpy(store->patches, old_patches, STACK * store->count * sizeof *old_patches);
  memcpy(store->places, old_places, store->count * sizeof *old_places);
  return RC_OK;
}

static rc_status pack_stripe(void *context, const rc_stripe *stripe) {
  patches *store = context;
  const int s = stripe->index - store->part->stripes.first;
  if (s % BAND == 0) store->band.rows = 0;
  rc_links_append(&store->band, stripe);
  if (store->band.rows < BAND_ROWS && s + 1 < store->part->stripes.count) return RC_OK;
  rc_patch_queue queues[STACK];
  for (int i = 0; i < STACK; i++) queues[i] = (rc_patch_queue){.links = &store->band};
  for (int r = 0; r < store->band.rows; r++)
    rc_patch_queue_add(&queues[r / RC_PATCH_ROWS], r % RC_PATCH_ROWS, r);
  for (; !rc_patch_queue_is_done(queues); store->count++) {
    if (store->count == store->room) RC_TRY(make_room(store, 2 * store->room));
    int column = RC_MAX_NODES;
    for (int i = 0; i < STACK; i++) {
      store->places[store->count] =
          rc_patch_queue_take(&queues[i], &store->patches[STACK * store->count + i], NULL);
      column = RC_MIN(column, queues[i].column);
    }
    for (int i = 0; i < STACK; i++) queues[i].column = column;
  }
  store->start[s / BAND + 1] = store->count;
  return RC_OK;
}

static rc_status pack(const rc_part *part, rc_part_summary *summary, void **result) {
  patches *store;
  RC_ALLOCATE(store, 1);
  *result = store;
  store->part = part;
  RC_ALLOCATE(store->start, band_count(part) + 1);
  RC_ALLOCATE(store->state, rc_patch_steps(part->spec.nodes));
  RC_TRY(make_room(store, expected_stacks(part)));
  RC_TRY(rc_links_allocate(BAND_ROWS, BAND * RC_TILE_AREA * rc_stripe_count(&part->spec) + 1,
                           &store->band));
  RC_TRY(rc_part_walk(part, pack_stripe, store, summary));
  rc_links_release(&store->band);
  return RC_OK;
}

static void multiply(void *context, const double *x, double *y) {
  patches *store = context;
  const rc_part *part = store->part;
  part->kernels->patches_prepare(rc_stripe_count(&part->spec), x, store->state);
  y += part->stripes.first * RC_TILE;
  for (int i = 0; i < band_count(part); i++) {
    const int band = rc_in_turn(store->backwards, i, band_count(part));
    const size_t first = store->start[band];
    part->kernels->patches_multiply((int)(store->start[band + 1] - first),
                                    store->patches + STACK * first, store->places + first,
                                    store->state, y + band * BAND_ROWS);
  }
  store->backwards = !store->backwards;
}

static void release(void *context) {
  patches *store = context;
  rc_links_release(&store->band);
  free(store->patches);
  free(store->places);
  free(store->start);
  free(store->state);
  free(store);
}

const rc_layout rc_layout_patches = {"patches", false,   suits, bytes, pack,
                                     multiply,  release, NULL,  NULL};
