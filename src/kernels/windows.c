/* Int8 links at middle densities, for processors that permute 128 bytes at once. A window on 128
 * columns slides along each stripe, and at each stop every row brings up to four of its links. */
#include <stdlib.h>
#include <string.h>

#include "kernels/links.h"
#include "rc/memory.h"

typedef struct {
  const rc_part *part;
  rc_window *windows;
  uint16_t *places;
  size_t count, room;
  size_t *start; /* each stripe's first window, and the end */
  rc_links stripe;
  rc_window_state *state;
  bool backwards;
} windows;

/* Fitted to random matrices, with a little to spare. */
static size_t expected_windows(const rc_part *part) {
  const double in_row =
      part->spec.nodes * (1.0 / RC_WINDOW_WIDTH + 1.25 * part->spec.density / RC_WINDOW_DEPTH);
  return (size_t)(part->stripes.count * (in_row + 2));
}

static int state_count(const rc_part *part) {
  return (part->spec.nodes + RC_WINDOW_WIDTH) / RC_WINDOW_STEP + 1;
}

static size_t bytes(const rc_part *part) {
  return expected_windows(part) * (sizeof(rc_window) + sizeof(uint16_t)) +
         state_count(part) * sizeof(rc_window_state);
}

static rc_status make_room(windows *store, size_t room) {
  RC_AUTO rc_window *old_windows = store->windows;
  RC_AUTO uint16_t *old_places = store->places;
  store->places = NULL;
  RC_ALLOCATE(store->windows, room);
  RC_ALLOCATE(store->places, room);
  store->room = room;
  if (!old_windows) return RC_OK;
  memcpy(store->windows, old_windows, store->count * sizeof *old_windows);
  memcpy(store->places, old_places, store->count * sizeof *old_places);
  return RC_OK;
}

/* Moves links from the rows' queues into the window. Returns the first column that is left. */
static int fill_window(const rc_links *links, size_t next[RC_TILE], int left, rc_window *window) {
  int earliest = RC_MAX_NODES;
  for (int r = 0; r < RC_TILE; r++) {
    size_t k = next[r];
    const size_t end = links->start[r + 1];
    for (int slot = r * RC_WINDOW_DEPTH; slot < (r + 1) * RC_WINDOW_DEPTH; slot++) {
      const int column = links->columns[k] - left, taken = (k < end) & (column < RC_WINDOW_WIDTH);
      window->columns[slot] = (uint8_t)(column & -taken);
      window->weights[slot] = (int8_t)((int)links->weights[k] & -taken);
      k += taken;
    }
    next[r] = k;
    if (k < end) earliest = RC_MIN(earliest, links->columns[k]);
  }
  return earliest;
}

static rc_status pack_stripe(void *context, const rc_stripe *stripe) {
  windows *store = context;
  store->stripe.rows = 0;
  rc_links_append(&store->stripe, &store->part->spec, stripe);
  size_t next[RC_TILE];
  memcpy(next, store->stripe.start, sizeof next);
  for (int column = 0; column < RC_MAX_NODES; store->count++) {
    if (store->count == store->room) RC_TRY(make_room(store, 2 * store->room));
    const int place = store->places[store->count] = column / RC_WINDOW_STEP;
    column =
        fill_window(&store->stripe, next, place * RC_WINDOW_STEP, &store->windows[store->count]);
  }
  store->start[stripe->index - store->part->stripes.first + 1] = store->count;
  return RC_OK;
}

static rc_status pack(const rc_part *part, rc_part_summary *summary, void **result) {
  windows *store;
  RC_ALLOCATE(store, 1);
  *result = store;
  store->part = part;
  RC_ALLOCATE(store->start, part->stripes.count + 1);
  RC_ALLOCATE(store->state, state_count(part));
  RC_TRY(make_room(store, expected_windows(part)));
  RC_TRY(rc_links_allocate(RC_TILE, 0, &part->spec, &store->stripe));
  RC_TRY(rc_part_walk(part, pack_stripe, store, summary));
  rc_links_release(&store->stripe);
  return RC_OK;
}

static void multiply(void *context, const double *x, double *y) {
  windows *store = context;
  const rc_part *part = store->part;
  part->kernels->windows_prepare(rc_stripe_count(&part->spec), x, store->state);
  for (int i = 0; i < part->stripes.count; i++) {
    const int s = rc_in_turn(store->backwards, i, part->stripes.count);
    const size_t first = store->start[s];
    part->kernels->windows_multiply((int)(store->start[s + 1] - first), store->windows + first,
                                    store->places + first, store->state,
                                    y + (part->stripes.first + s) * RC_TILE);
  }
  store->backwards = !store->backwards;
}

static void release(void *context) {
  windows *store = context;
  rc_links_release(&store->stripe);
  free(store->windows);
  free(store->places);
  free(store->start);
  free(store->state);
  free(store);
}

const rc_layout rc_layout_windows = {"windows", false, bytes, pack, multiply, release};
