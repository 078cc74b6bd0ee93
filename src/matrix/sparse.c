/* Only the links, of either type. Each row is one chain. */
#include <stdlib.h>

#include "base/memory.h"
#include "matrix/chains.h"
#include "matrix/part_links.h"

typedef struct {
  const rc_part *part;
  rc_chains *rows;
} sparse;

static bool suits(const rc_matrix_spec *spec) {
  (void)spec;
  return true;
}

static size_t bytes(const rc_part *part) {
  return rc_links_bytes(part) + rc_chains_bytes(part->kernels, part->spec.weights,
                                                part->stripes.count * RC_TILE, part->spec.nodes,
                                                rc_part_link_bound(part));
}

static rc_status pack(const rc_part *part, rc_part_summary *summary, void **result) {
  sparse *store;
  RC_ALLOCATE(store, 1);
  *result = store;
  store->part = part;
  RC_SCOPED(rc_links_release) rc_links links = {0};
  RC_TRY(rc_links_create(part, summary, &links));
  return rc_chains_create(part->kernels, part->spec.weights, &links, part->spec.nodes,
                          &store->rows);
}

/* With no diagonal apart and no constant to take away, y arrives as zeros. */
static void multiply(void *context, const double *x, double *y) {
  const sparse *store = context;
  rc_chains_multiply(store->rows, x, false, y + store->part->stripes.first * RC_TILE);
}

static void release(void *context) {
  sparse *store = context;
  rc_chains_release(&store->rows);
  free(store);
}

const rc_layout rc_layout_sparse = {"sparse", false,   suits, bytes, pack,
                                    multiply, release, NULL,  NULL};
