/* The masked layout's very sums, from the links alone. There a row is eight strands, each over
 * every eighth column, which are joined at the end. A mirrored part adds its mirror images to y row
 * by row: those from the same mask before the strands, and the others after them. */
#include <stdlib.h>

#include "base/memory.h"
#include "matrix/chains.h"
#include "matrix/part_links.h"

enum { STRANDS = RC_MASK_COLUMNS, NEAR_IMAGES = STRANDS, FAR_IMAGES, SETS };

typedef struct {
  const rc_part *part;
  int top, rows, width; /* the part's rows, and a strand's columns */
  rc_chains *sets[SETS];
  double *x, *sums; /* strand by strand */
  bool backwards;
} strands;

static strands shape_of(const rc_part *part) {
  return (strands){.part = part,
                   .top = part->stripes.first * RC_TILE,
                   .rows = part->stripes.count * RC_TILE,
                   .width = rc_stripe_count(&part->spec) * RC_TILE / STRANDS};
}

/* The rows of all sets are numbered through. */
static int first_row(const strands *store, int set) {
  return set * store->rows + (set > NEAR_IMAGES ? (set - NEAR_IMAGES) * store->top : 0);
}

static bool suits(const rc_matrix_spec *spec) {
  return spec->weights == RC_WEIGHTS_FLOAT64;
}

static size_t packed_bytes(const strands *store) {
  const rc_kernels *kernels = store->part->kernels;
  const size_t links = rc_part_link_bound(store->part);
  const int rows = store->rows, reached = store->top + rows;
  const size_t own =
      STRANDS * rc_chains_bytes(kernels, RC_WEIGHTS_FLOAT64, rows, store->width, links / STRANDS);
  if (!store->part->mirrored) return own;
  return own + rc_chains_bytes(kernels, RC_WEIGHTS_FLOAT64, reached, rows, rows * RC_MASK_ROWS) +
         rc_chains_bytes(kernels, RC_WEIGHTS_FLOAT64, reached, rows, links);
}

/* The dealt links are held first beside the part's own list, and then beside the chains. */
static size_t bytes(const rc_part *part) {
  const strands shape = shape_of(part);
  const size_t dealt =
      (1 + part->mirrored) * rc_links_bytes(part) + first_row(&shape, SETS) * sizeof(size_t);
  return dealt + RC_MAX(rc_links_bytes(part), packed_bytes(&shape)) +
         STRANDS * (shape.width + shape.rows) * sizeof(double);
}

/* Counts the link for its row, or puts it there. Counts lie two places on, so that their running
 * sums, once advanced by the links that are put, are the rows' starts. */
RC_INLINE void deal(bool counting, rc_links *dealt, int row, int column, double weight) {
  const size_t at = dealt->start[row + 1 + counting]++;
  if (counting) return;
  dealt->columns[at] = (uint16_t)column;
  dealt->weights[at] = weight;
}

RC_INLINE void deal_all(bool counting, const strands *store, const rc_links *links,
                        rc_links *dealt) {
  for (int i = 0; i < links->rows; i++)
    for (size_t k = links->start[i]; k < links->start[i + 1]; k++) {
      const int j = links->columns[k];
      deal(counting, dealt, first_row(store, j % STRANDS) + i, j / STRANDS, links->weights[k]);
      if (!store->part->mirrored) continue;
      const bool near = (store->top + i) / RC_MASK_ROWS == j / RC_MASK_ROWS;
      deal(counting, dealt, first_row(store, near ? NEAR_IMAGES : FAR_IMAGES) + j, i,
           links->weights[k]);
    }
}

static rc_status list_sets(const strands *store, rc_part_summary *summary, rc_links *dealt) {
  RC_SCOPED(rc_links_release) rc_links links = {0};
  RC_TRY(rc_links_create(store->part, summary, &links));
  const int rows = first_row(store, SETS);
  RC_TRY(
      rc_links_allocate(rows + 1, (1 + store->part->mirrored) * rc_links_count(&links) + 1, dealt));
  deal_all(true, store, &links, dealt);
  for (int i = 0; i <= rows; i++) dealt->start[i + 1] += dealt->start[i];
  deal_all(false, store, &links, dealt);
  return RC_OK;
}

static rc_status pack(const rc_part *part, rc_part_summary *summary, void **result) {
  strands *store;
  RC_ALLOCATE(store, 1);
  *result = store;
  *store = shape_of(part);
  RC_ALLOCATE(store->x, STRANDS * store->width);
  RC_ALLOCATE(store->sums, STRANDS * store->rows);
  RC_SCOPED(rc_links_release) rc_links dealt = {0};
  RC_TRY(list_sets(store, summary, &dealt));
  for (int set = 0; set < (part->mirrored ? SETS : STRANDS); set++) {
    const int first = first_row(store, set);
    const rc_links own = {first_row(store, set + 1) - first, dealt.start + first, dealt.columns,
                          dealt.weights};
    RC_TRY(rc_chains_create(part->kernels, RC_WEIGHTS_FLOAT64, &own,
                            set < STRANDS ? store->width : store->rows, &store->sets[set]));
  }
  return RC_OK;
}

static void multiply(void *context, const double *x, double *restrict y) {
  strands *store = context;
  const int top = store->top, rows = store->rows, width = store->width;
  for (int j = 0; j < width; j++)
    for (int s = 0; s < STRANDS; s++) store->x[s * width + j] = x[j * STRANDS + s];
  for (int i = 0; i < STRANDS; i++) {
    const int s = rc_in_turn(store->backwards, i, STRANDS);
    rc_chains_multiply(store->sets[s], store->x + s * width, false, store->sums + s * rows);
  }
  store->backwards = !store->backwards;
  if (store->part->mirrored) rc_chains_multiply(store->sets[NEAR_IMAGES], x + top, true, y);
  for (int i = 0; i < rows; i++) y[top + i] += rc_join_strands(store->sums + i, rows);
  if (store->part->mirrored) rc_chains_multiply(store->sets[FAR_IMAGES], x + top, true, y);
}

static void release(void *context) {
  strands *store = context;
  for (int set = 0; set < SETS; set++) rc_chains_release(&store->sets[set]);
  free(store->x);
  free(store->sums);
  free(store);
}

const rc_layout rc_layout_strands = {"strands", true,    suits, bytes, pack,
                                     multiply,  release, NULL,  NULL};
