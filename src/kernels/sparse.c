/* Only the links, of either type. */
#include <stdlib.h>

#include "kernels/links.h"
#include "rc/memory.h"

typedef struct {
  const rc_part *part;
  rc_links links;
} sparse;

static rc_status pack(const rc_part *part, rc_part_summary *summary, void **result) {
  sparse *store;
  RC_ALLOCATE(store, 1);
  *result = store;
  store->part = part;
  return rc_links_create(part, summary, &store->links);
}

static void multiply(void *context, const double *x, double *y) {
  const sparse *store = context;
  rc_links_multiply(&store->links, x, y + store->part->stripes.first * RC_TILE);
}

static void release(void *context) {
  sparse *store = context;
  rc_links_release(&store->links);
  free(store);
}

const rc_layout rc_layout_sparse = {"sparse", false, rc_links_bytes, pack, multiply, release};
