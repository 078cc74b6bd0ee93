/* Rows of similar length are multiplied side by side, as a slice. That keeps several sums in
 * flight, and leaves few gaps to fill with zeros. A slice is 32 rows of float64 patches where those
 * pay. Otherwise it is 8 rows that load their nodes one by one. */
#include "matrix/chains.h"

#include <stdlib.h>

#include "matrix/layout.h"
#include "matrix/patch_queue.h"

enum { PLAIN_ROWS = 8, KERNEL_FROM = 8 /* links a row repay a call */ };

typedef struct {
  int row, links;
} row_length;

struct rc_chains {
  const rc_kernels *kernels;
  rc_weight_type type;
  int columns, linked_rows, slices;
  row_length *rows; /* longest first, and padded to whole patches by repeating the last */
  size_t *start;    /* each slice's first patch or link, and the end */
  uint16_t *places; /* of the patches, or the links' columns */
  void *weights;    /* patches, or links */
  rc_real_patch_state *patch_state;
  int32_t *integer_x;
  bool backwards;
};

static size_t weight_bytes(rc_weight_type type) {
  return rc_weight_bytes(&(rc_matrix_spec){.weights = type});
}

static bool may_patch(const rc_kernels *kernels, rc_weight_type type) {
  return type == RC_WEIGHTS_FLOAT64 && rc_patches_supported(kernels);
}

/* More would be slower than plain links, or outgrow the estimate of the memory. */
static size_t most_patches(int rows, int columns, size_t links) {
  /* As many plain links take a patch's time: more, once the planes crowd the first cache. */
  const int patch_cost = columns < 2500 ? 28 : 36;
  return RC_MIN(rc_patches_expected(rows, columns, links), links / patch_cost);
}

size_t rc_chains_bytes(const rc_kernels *kernels, rc_weight_type type, int rows, int columns,
                       size_t links) {
  const size_t plain = (links + PLAIN_ROWS * columns) * (sizeof(uint16_t) + weight_bytes(type)),
               patches = may_patch(kernels, type) ? most_patches(rows, columns, links) : 0;
  return rows * (sizeof(row_length) + sizeof(size_t) / PLAIN_ROWS) +
         rc_patch_steps(columns) * sizeof(rc_real_patch_state) +
         RC_MAX(plain, patches * (sizeof(uint16_t) + sizeof(rc_real_patch)));
}

static int longest_first(const void *a, const void *b) {
  const row_length *left = a, *right = b;
  return left->links != right->links ? right->links - left->links : left->row - right->row;
}

static rc_status sort_rows(rc_chains *chains, const rc_links *links) {
  RC_ALLOCATE(chains->rows, links->rows + RC_PATCH_ROWS);
  row_length *rows = chains->rows;
  for (int i = 0; i < links->rows; i++) {
    rows[i] = (row_length){i, (int)(links->start[i + 1] - links->start[i])};
    chains->linked_rows += rows[i].links > 0;
  }
  qsort(rows, links->rows, sizeof *rows, longest_first);
  for (int i = links->rows; i % RC_PATCH_ROWS; i++) rows[i] = rows[i - 1];
  return RC_OK;
}

static void cut_slices(rc_chains *chains, int height) {
  chains->slices = (chains->linked_rows + height - 1) / height;
}

/* Only counts the patches if none are given, and gives up past `most`. */
RC_INLINE size_t fill_patches(rc_chains *chains, const rc_links *links, size_t most,
                              rc_real_patch *patches) {
  size_t count = 0;
  for (int s = 0; s < chains->slices && count <= most; chains->start[++s] = count) {
    rc_patch_queue queue = {.links = links};
    for (int r = 0; r < RC_PATCH_ROWS; r++)
      rc_patch_queue_add(&queue, r, chains->rows[s * RC_PATCH_ROWS + r].row);
    for (; !rc_patch_queue_is_done(&queue); count++)
      if (patches)
        chains->places[count] = rc_patch_queue_take(&queue, NULL, patches + count);
      else
        rc_patch_queue_take(&queue, NULL, NULL);
  }
  return count;
}

static rc_status pack_patches_if_faster(rc_chains *chains, const rc_links *links) {
  const size_t most =
      most_patches(links->rows, chains->columns, rc_links_count(links) - links->start[0]);
  cut_slices(chains, RC_PATCH_ROWS);
  const size_t count = fill_patches(chains, links, most, NULL);
  if (count > most) return RC_OK;
  rc_real_patch *patches;
  RC_ALLOCATE(chains->patch_state, rc_patch_steps(chains->columns));
  RC_ALLOCATE(chains->places, count);
  RC_ALLOCATE(patches, count + RC_REAL_PATCHES_AHEAD);
  fill_patches(chains, links, most, chains->weights = patches);
  return RC_OK;
}

static rc_status pack_plainly(rc_chains *chains, const rc_links *links) {
  const rc_matrix_spec spec = {.weights = chains->type};
  cut_slices(chains, PLAIN_ROWS);
  for (int s = 0; s < chains->slices; s++)
    chains->start[s + 1] = chains->start[s] + chains->rows[s * PLAIN_ROWS].links * PLAIN_ROWS;
  char *weights;
  RC_ALLOCATE(chains->integer_x, chains->columns);
  RC_ALLOCATE(chains->places, chains->start[chains->slices]);
  RC_ALLOCATE(weights, chains->start[chains->slices] * rc_weight_bytes(&spec));
  chains->weights = weights;
  for (int i = 0; i < chains->slices * PLAIN_ROWS; i++) {
    size_t from = links->start[chains->rows[i].row],
           to = chains->start[i / PLAIN_ROWS] + i % PLAIN_ROWS;
    for (int k = chains->rows[i].links; k > 0; k--, from++, to += PLAIN_ROWS) {
      chains->places[to] = links->columns[from];
      rc_weight_set(&spec, weights, to, links->weights[from]);
    }
  }
  return RC_OK;
}

rc_status rc_chains_create(const rc_kernels *kernels, rc_weight_type type, const rc_links *links,
                           int columns, rc_chains **result) {
  RC_ALLOCATE(*result, 1);
  rc_chains *chains = *result;
  *chains = (rc_chains){.kernels = kernels, .type = type, .columns = columns};
  RC_TRY(sort_rows(chains, links));
  RC_ALLOCATE(chains->start, links->rows / PLAIN_ROWS + 2);
  if (may_patch(kernels, type)) RC_TRY(pack_patches_if_faster(chains, links));
  return chains->patch_state ? RC_OK : pack_plainly(chains, links);
}

void rc_chains_release(rc_chains **chains) {
  rc_chains *held = *chains;
  if (!held) return;
  free(held->rows);
  free(held->start);
  free(held->places);
  free(held->weights);
  free(held->patch_state);
  free(held->integer_x);
  free(held);
  *chains = NULL;
}

static void multiply_patches(const rc_chains *chains, const double *x, bool continued, double *y) {
  const rc_real_patch *patches = chains->weights;
  chains->kernels->real_patches_prepare(chains->columns, x, chains->patch_state);
  for (int i = 0; i < chains->slices; i++) {
    const int s = rc_in_turn(chains->backwards, i, chains->slices);
    const row_length *rows = chains->rows + s * RC_PATCH_ROWS;
    const size_t first = chains->start[s];
    _Alignas(64) double sums[RC_PATCH_ROWS] = {0};
    for (int r = 0; continued && r < RC_PATCH_ROWS; r++) sums[r] = y[rows[r].row];
    chains->kernels->real_patches_multiply((int)(chains->start[s + 1] - first), patches + first,
                                           chains->places + first, chains->patch_state, sums);
    for (int r = 0; r < RC_PATCH_ROWS; r++) y[rows[r].row] = sums[r];
  }
}

static void multiply_int8(const rc_chains *chains, const double *rounded, bool continued,
                          double *y) {
  const uint16_t *columns = chains->places;
  const int8_t *weights = chains->weights;
  int32_t *x = chains->integer_x;
  for (int i = 0, count = chains->columns; i < count; i++) x[i] = (int32_t)rounded[i];
  for (int s = 0; s < chains->slices; s++) {
    const row_length *rows = chains->rows + s * PLAIN_ROWS;
    int64_t sums[PLAIN_ROWS] = {0};
    for (int k = rows->links; k > 0; k--)
      for (int r = 0; r < PLAIN_ROWS; r++) sums[r] += (int64_t)*weights++ * x[*columns++];
    for (int r = 0; r < PLAIN_ROWS; r++)
      y[rows[r].row] = (continued ? y[rows[r].row] : 0) + (double)sums[r];
  }
}

/* Loads set the pace, so the weights come in twos. */
RC_INLINE void multiply_in_twos(const row_length *rows, const uint16_t *columns,
                                const double *weights, const double *x, bool continued, double *y) {
  typedef double two __attribute__((vector_size(2 * sizeof(double))));
  two sums[PLAIN_ROWS / 2] = {0};
  if (continued)
    for (int r = 0; r < PLAIN_ROWS; r += 2) sums[r / 2] = (two){y[rows[r].row], y[rows[r + 1].row]};
  for (int k = rows->links; k > 0; k--, columns += PLAIN_ROWS, weights += PLAIN_ROWS)
    for (int r = 0; r < PLAIN_ROWS; r += 2)
      sums[r / 2] += *(const two *)(weights + r) * (two){x[columns[r]], x[columns[r + 1]]};
  for (int r = 0; r < PLAIN_ROWS; r += 2)
    y[rows[r].row] = sums[r / 2][0], y[rows[r + 1].row] = sums[r / 2][1];
}

static void multiply_float64(const rc_chains *chains, const double *x, bool continued, double *y) {
  for (int i = 0; i < chains->slices; i++) {
    const int s = rc_in_turn(chains->backwards, i, chains->slices);
    const row_length *rows = chains->rows + s * PLAIN_ROWS;
    const uint16_t *columns = chains->places + chains->start[s];
    const double *weights = (const double *)chains->weights + chains->start[s];
    if (rows->links < KERNEL_FROM || !chains->kernels->real_links_multiply) {
      multiply_in_twos(rows, columns, weights, x, continued, y);
      continue;
    }
    _Alignas(64) double sums[PLAIN_ROWS] = {0};
    for (int r = 0; continued && r < PLAIN_ROWS; r++) sums[r] = y[rows[r].row];
    chains->kernels->real_links_multiply(rows->links, columns, weights, x, sums);
    for (int r = 0; r < PLAIN_ROWS; r++) y[rows[r].row] = sums[r];
  }
}

void rc_chains_multiply(rc_chains *chains, const double *x, bool continued, double *y) {
  if (chains->patch_state)
    multiply_patches(chains, x, continued, y);
  else if (chains->type == RC_WEIGHTS_INT8)
    multiply_int8(chains, x, continued, y);
  else
    multiply_float64(chains, x, continued, y);
  chains->backwards = !chains->backwards;
}
