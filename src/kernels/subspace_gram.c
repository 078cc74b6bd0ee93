#include "kernels/subspace_gram.h"

#include <cblas.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/vectors.h"
#include "kernels/subspace.h"

enum { EDGE = RC_GRAM_EDGE, RANK = RC_RANK, PROBES = 512 };
enum { FEWEST_ROWS = 1200, DEPTH_TO_REPAY = 1024 /* a basis */ };
enum { STRIP = 256 /* columns of the sums, between polls */, MOST_MISFITS = RC_GRAM_DEPTH };
/* The columns of E and C are summed in layers. A layer's products fit 32 bits if each row's sum of
 * squares does, so it ends before that would fail. Columns beyond REACH would make it too thin. */
enum { REACH = 1 << 14, THICKEST_LAYER = 256, MOST_COLUMNS = 2 * (RC_PAIRS_STRIDE - 1) };
/* A column that fits earns one credit. The basis is given up when the credit is spent. */
enum { FIRST_CREDIT = 256, MOST_CREDIT = 512, MISFIT_COST = 2, LAYER_COST = 12 };
/* A later basis also learns from the last one's misfits, and from some columns that fitted. */
enum { NOTE_FITS_EVERY = 8, FRESH_SAMPLES = RC_SUBSPACE_SAMPLES / 2 };

struct rc_subspace_gram {
  rc_subspace subspace;
  int rows, padded; /* E has the padded rows, and C lies below it */
  double unit;
  int depth_left, credit;
  int wait, patience; /* slices before the next basis is sought, and how that grows */
  bool has_basis;
  double *column, *parts;            /* x; then e and c */
  rc_pairs *layers;                  /* of E and C, RC_PAIRS_STRIDE for each stripe */
  int filled;                        /* columns of the layers */
  int starts[RC_PAIRS_STRIDE], last; /* each layer's first pair; the one that is being filled */
  float *squares;                    /* each row's sum in that layer */
  double *overlaps;                  /* E C' above C C' */
  double *misfits;                   /* columns of the factor, as they came */
  int misfit_count;
  double *sums; /* and below: as in the current call */
  size_t stride;
  const rc_poll *poll;
};

bool rc_subspace_gram_suits(int rows, int depth) {
  return rows >= FEWEST_ROWS && depth >= DEPTH_TO_REPAY;
}

size_t rc_subspace_gram_bytes(int rows) {
  const size_t height = rows + EDGE + RANK;
  return rc_subspace_bytes(rows, PROBES) + height / RC_TILE * RC_PAIRS_STRIDE * sizeof(rc_pairs) +
         height * (4 * RANK + MOST_MISFITS + 3) * sizeof(double);
}

rc_status rc_subspace_gram_create(int rows, int depth, int bits, rc_subspace_gram **result) {
  RC_SCOPED(rc_subspace_gram_release) rc_subspace_gram *gram = NULL;
  RC_ALLOCATE(gram, 1);
  *gram = (rc_subspace_gram){.rows = rows,
                             .padded = (rows + EDGE - 1) / EDGE * EDGE,
                             .unit = ldexp(1, -bits),
                             .depth_left = depth};
  const size_t height = gram->padded + RANK;
  RC_TRY(rc_subspace_create(rc_kernels_chosen(), rows, PROBES, &gram->subspace));
  RC_ALLOCATE(gram->column, gram->padded);
  RC_ALLOCATE(gram->parts, height);
  RC_ALLOCATE(gram->layers, height / RC_TILE * RC_PAIRS_STRIDE);
  RC_ALLOCATE(gram->squares, height);
  RC_ALLOCATE(gram->overlaps, height * RANK);
  RC_ALLOCATE(gram->misfits, (size_t)rows * MOST_MISFITS);
  *result = gram;
  gram = NULL;
  return RC_OK;
}

void rc_subspace_gram_release(rc_subspace_gram **gram) {
  rc_subspace_gram *held = *gram;
  if (!held) return;
  rc_subspace_release(&held->subspace);
  free(held->column);
  free(held->parts);
  free(held->layers);
  free(held->squares);
  free(held->overlaps);
  free(held->misfits);
  free(held);
  *gram = NULL;
}

RC_WIDEST_VECTORS static void load_column(rc_subspace_gram *gram, const rc_gram_factor *slice,
                                          int column) {
  const double *values = slice->values + column * slice->depth_step, scale = 1 / gram->unit;
  double *restrict x = gram->column;
  if (slice->row_step == 1)
    for (int i = 0; i < slice->rows; i++) x[i] = values[i] * scale;
  else
    for (int i = 0; i < slice->rows; i++) x[i] = values[i * slice->row_step] * scale;
}

static void end_layer(rc_subspace_gram *gram) {
  gram->filled += gram->filled % 2;
  gram->starts[++gram->last] = gram->filled / 2;
  gram->credit -= LAYER_COST;
  memset(gram->squares, 0, (gram->padded + RANK) * sizeof *gram->squares);
}

RC_WIDEST_VECTORS static bool append_parts(rc_subspace_gram *gram) {
  const int height = gram->padded + RANK;
  const double *parts = gram->parts;
  float *squares = gram->squares;
  int beyond_reach = 0, full = gram->filled - 2 * gram->starts[gram->last] == THICKEST_LAYER;
  for (int i = 0; i < height; i++) {
    const float part = (float)parts[i];
    beyond_reach |= fabsf(part) > REACH;
    full |= squares[i] + part * part > 0.999f * 0x1p31f;
  }
  if (beyond_reach) return false;
  if (full) end_layer(gram);
  for (int i = 0; i < height; i++) squares[i] += (float)parts[i] * (float)parts[i];
  const int odd = gram->filled % 2;
  rc_pairs *pairs = gram->layers + gram->filled++ / 2;
  const uint32_t kept = odd ? UINT16_MAX : 0;
  for (int s = height / RC_TILE; s > 0; s--, pairs += RC_PAIRS_STRIDE, parts += RC_TILE)
#pragma GCC unroll 1
    for (int i = 0; i < RC_TILE; i++)
      pairs->words[i] = (int32_t)((pairs->words[i] & kept) |
                                  ((uint32_t)(int32_t)parts[i] & UINT16_MAX) << 16 * odd);
  return true;
}

/* The square of products whose corner is (top, left), as far as it lies within `end`. */
RC_WIDEST_VECTORS static void add_square(const rc_subspace_gram *gram, int top, int left, int end,
                                         double scale, double *corner, size_t stride) {
  _Alignas(64) double products[EDGE][EDGE] = {0};
  const int rows = RC_MIN(EDGE, end - top), columns = RC_MIN(EDGE, end - left);
  for (int c = 0; c < columns; c++)
    for (int r = 0; r < rows; r += 8) __builtin_prefetch(corner + c * stride + r, 1, 2);
  for (const int *start = gram->starts; start < gram->starts + gram->last; start++)
    gram->subspace.kernels->pairs_multiply(gram->layers + top / RC_TILE * RC_PAIRS_STRIDE + *start,
                                           gram->layers + left / RC_TILE * RC_PAIRS_STRIDE + *start,
                                           start[1] - start[0], products);
  for (int c = 0; c < columns; c++)
    for (int r = 0; r < rows; r++) corner[c * stride + r] += scale * products[c][r];
}

static rc_status add_layers(rc_subspace_gram *gram) {
  enum { WIDTH = STRIP / 2 /* whose layers stay in the second cache */ };
  const int height = gram->padded + RANK;
  end_layer(gram);
  for (int first = 0; first < gram->rows; first += WIDTH) {
    for (int top = first; top < gram->rows; top += EDGE)
      for (int left = first; left < first + WIDTH && left <= top; left += EDGE)
        add_square(gram, top, left, gram->rows, gram->unit * gram->unit,
                   gram->sums + left * gram->stride + top, gram->stride);
    RC_TRY(rc_poll_call(gram->poll));
  }
  for (int top = 0; top < height; top += EDGE)
    for (int k = 0; k < RANK; k += EDGE)
      add_square(gram, top, gram->padded + k, height, 1, gram->overlaps + k * height + top, height);
  gram->filled = gram->last = 0;
  return RC_OK;
}

/* The sums gain A B'. */
static rc_status add_by_blas(const rc_subspace_gram *gram, int depth, double scale, const double *a,
                             const double *b) {
  const int rows = gram->rows;
  for (int first = 0; depth > 0 && first < rows; first += STRIP) {
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasTrans, rows - first, RC_MIN(STRIP, rows - first),
                depth, scale, a + first, rows, b + first, rows, 1,
                gram->sums + first * (gram->stride + 1), (int)gram->stride);
    RC_TRY(rc_poll_call(gram->poll));
  }
  return RC_OK;
}

/* Their sums are exact by either way. */
static rc_status add_misfits(rc_subspace_gram *gram) {
  const int rows = gram->rows, count = gram->misfit_count;
  gram->misfit_count = 0;
  if (!rc_gram_is_offered() || count < MOST_MISFITS * 3 / 4)
    return add_by_blas(gram, count, 1, gram->misfits, gram->misfits);
  RC_AUTO char *packed = NULL;
  RC_ALLOCATE(packed, rc_gram_packed_bytes(rows, count));
  const rc_gram_factor factor = {rows, count, gram->misfits, 1, rows, packed};
  rc_gram_pack(&factor);
  for (int first = 0; first < rows; first += STRIP) {
    rc_gram_add(&factor, (rc_span){first, RC_MIN(STRIP, rows - first)},
                gram->sums + first * gram->stride, gram->stride);
    RC_TRY(rc_poll_call(gram->poll));
  }
  return RC_OK;
}

/* Adds all that is owed under this basis, and drops it. V H' + H V' is [V H] [H V]'. */
static rc_status settle(rc_subspace_gram *gram) {
  const int rows = gram->rows, height = gram->padded + RANK;
  const size_t size = (size_t)rows * RANK;
  gram->has_basis = false;
  if (gram->filled) RC_TRY(add_layers(gram));
  RC_AUTO double *v = NULL;
  RC_ALLOCATE(v, 3 * size);
  double *h = v + size;
  for (int k = 0; k < RANK; k++)
    for (int i = 0; i < rows; i++) {
      v[k * rows + i] = h[size + k * rows + i] = *rc_basis_entry(gram->subspace.basis, i, k);
      h[k * rows + i] = gram->overlaps[k * height + i];
    }
  cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, rows, RANK, RANK, 0.5, v, rows,
              gram->overlaps + gram->padded, height, 1, h, rows);
  memset(gram->overlaps, 0, (size_t)height * RANK * sizeof *gram->overlaps);
  return add_by_blas(gram, 2 * RANK, gram->unit * gram->unit, v, h);
}

static rc_status seek_basis(rc_subspace_gram *gram, const rc_gram_factor *slice) {
  if (gram->depth_left < DEPTH_TO_REPAY || gram->wait-- > 0) return RC_OK;
  gram->wait = gram->patience / 2;
  gram->patience = 2 * gram->patience + 1;
  gram->credit = FIRST_CREDIT;
  const int samples = gram->subspace.noted ? FRESH_SAMPLES : RC_SUBSPACE_SAMPLES;
  for (int i = 0; i < samples; i++) {
    load_column(gram, slice, i * slice->depth / samples);
    rc_subspace_note(&gram->subspace, gram->column);
  }
  return rc_subspace_learn(&gram->subspace, REACH, &gram->has_basis);
}

static bool append_column(rc_subspace_gram *gram) {
  rc_coordinates c;
  if (!rc_subspace_split(&gram->subspace, gram->column, &c, gram->parts)) return false;
  for (int k = 0; k < RANK; k++) gram->parts[gram->padded + k] = c.each[k];
  return append_parts(gram);
}

static rc_status take_column(rc_subspace_gram *gram) {
  const bool fits = append_column(gram);
  if (!fits || gram->filled % NOTE_FITS_EVERY == 0) rc_subspace_note(&gram->subspace, gram->column);
  if (fits) {
    gram->credit = RC_MIN(gram->credit + 1, MOST_CREDIT);
    if (gram->filled < MOST_COLUMNS - 1) return RC_OK;
    gram->wait = gram->patience = 0; /* this basis has repaid its cost */
    return add_layers(gram);
  }
  double *misfit = gram->misfits + (size_t)gram->misfit_count++ * gram->rows;
  for (int i = 0; i < gram->rows; i++) misfit[i] = gram->column[i] * gram->unit;
  if (gram->misfit_count == MOST_MISFITS) RC_TRY(add_misfits(gram));
  gram->credit -= MISFIT_COST;
  return RC_OK;
}

rc_status rc_subspace_gram_add(rc_subspace_gram *gram, const rc_gram_factor *slice, double *sums,
                               size_t stride, const rc_poll *poll, int *taken) {
  gram->sums = sums;
  gram->stride = stride;
  gram->poll = poll;
  if (!gram->has_basis) RC_TRY(seek_basis(gram, slice));
  for (*taken = 0; gram->has_basis && *taken < slice->depth; ++*taken) {
    load_column(gram, slice, *taken);
    RC_TRY(take_column(gram));
    if (gram->credit < 0) RC_TRY(settle(gram));
  }
  gram->depth_left -= slice->depth;
  if (gram->depth_left > 0) return RC_OK;
  if (gram->has_basis) RC_TRY(settle(gram));
  return add_misfits(gram);
}
