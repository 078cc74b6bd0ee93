/* Only the links, of either type. Rows of similar length are multiplied side by side, which keeps
 * several sums in flight and leaves few loop ends to mispredict. Plain loads are as fast as the
 * processors' gather instructions, so all kernels share this code. */
#include <stdlib.h>

#include "base/memory.h"
#include "matrix/part_links.h"

enum { SIDE_BY_SIDE = 8 };

typedef struct {
  int row, links;
} row_length;

typedef struct {
  const rc_part *part;
  row_length *rows; /* longest first; a slice of 8 is padded with zeros to its first */
  uint16_t *columns;
  char *weights;
  int32_t *integer_x;
} sparse;

static bool suits(const rc_matrix_spec *spec) {
  (void)spec;
  return true;
}

static size_t bytes(const rc_part *part) {
  const size_t padded = rc_stripe_count(&part->spec) * RC_TILE;
  return rc_links_bytes(part) + padded * (sizeof(row_length) + sizeof(int32_t)) +
         (rc_part_link_bound(part) + SIDE_BY_SIDE * padded) *
             (sizeof(uint16_t) + rc_weight_bytes(&part->spec));
}

static int longest_first(const void *a, const void *b) {
  const row_length *left = a, *right = b;
  return left->links != right->links ? right->links - left->links : left->row - right->row;
}

static void interleave(sparse *store, const rc_links *links) {
  size_t slice = 0;
  for (int i = 0; i < links->rows; i += SIDE_BY_SIDE) {
    for (int r = 0; r < SIDE_BY_SIDE; r++)
      for (int k = 0; k < store->rows[i + r].links; k++) {
        const size_t from = links->start[store->rows[i + r].row] + k,
                     to = slice + k * SIDE_BY_SIDE + r;
        store->columns[to] = links->columns[from];
        if (store->part->spec.weights == RC_WEIGHTS_INT8)
          ((int8_t *)store->weights)[to] = (int8_t)links->weights[from];
        else
          ((double *)store->weights)[to] = links->weights[from];
      }
    slice += store->rows[i].links * SIDE_BY_SIDE;
  }
}

static rc_status pack(const rc_part *part, rc_part_summary *summary, void **result) {
  sparse *store;
  RC_ALLOCATE(store, 1);
  *result = store;
  store->part = part;
  RC_SCOPED(rc_links_release) rc_links links = {0};
  RC_TRY(rc_links_create(part, summary, &links));
  RC_ALLOCATE(store->rows, links.rows);
  for (int i = 0; i < links.rows; i++)
    store->rows[i] = (row_length){i, (int)(links.start[i + 1] - links.start[i])};
  qsort(store->rows, links.rows, sizeof *store->rows, longest_first);
  size_t slots = 0;
  for (int i = 0; i < links.rows; i += SIDE_BY_SIDE) slots += store->rows[i].links * SIDE_BY_SIDE;
  RC_ALLOCATE(store->columns, slots);
  RC_ALLOCATE(store->weights, slots * rc_weight_bytes(&part->spec));
  RC_ALLOCATE(store->integer_x, part->spec.nodes);
  interleave(store, &links);
  return RC_OK;
}

static void multiply_int8(const sparse *store, const double *rounded, double *y) {
  const uint16_t *columns = store->columns;
  const int8_t *weights = (const int8_t *)store->weights;
  int32_t *x = store->integer_x;
  for (int i = 0, nodes = store->part->spec.nodes; i < nodes; i++) x[i] = (int32_t)rounded[i];
  for (int i = 0; i < store->part->stripes.count * RC_TILE; i += SIDE_BY_SIDE) {
    int64_t sums[SIDE_BY_SIDE] = {0};
    for (int k = store->rows[i].links; k > 0; k--)
      for (int r = 0; r < SIDE_BY_SIDE; r++) sums[r] += (int64_t)*weights++ * x[*columns++];
    for (int r = 0; r < SIDE_BY_SIDE; r++) y[store->rows[i + r].row] += (double)sums[r];
  }
}

static void multiply_float64(const sparse *store, const double *x, double *y) {
  const uint16_t *columns = store->columns;
  const double *weights = (const double *)store->weights;
  for (int i = 0; i < store->part->stripes.count * RC_TILE; i += SIDE_BY_SIDE) {
    double sums[SIDE_BY_SIDE] = {0};
    for (int k = store->rows[i].links; k > 0; k--)
      for (int r = 0; r < SIDE_BY_SIDE; r++) sums[r] += *weights++ * x[*columns++];
    for (int r = 0; r < SIDE_BY_SIDE; r++) y[store->rows[i + r].row] += sums[r];
  }
}

static void multiply(void *context, const double *x, double *y) {
  const sparse *store = context;
  y += store->part->stripes.first * RC_TILE;
  if (store->part->spec.weights == RC_WEIGHTS_INT8)
    multiply_int8(store, x, y);
  else
    multiply_float64(store, x, y);
}

static void release(void *context) {
  sparse *store = context;
  free(store->rows);
  free(store->columns);
  free(store->weights);
  free(store->integer_x);
  free(store);
}

const rc_layout rc_layout_sparse = {"sparse", false, suits, bytes, pack, multiply, release, NULL};
