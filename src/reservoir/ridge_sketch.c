#include "reservoir/ridge_sketch.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/random.h"
#include "reservoir/ridge_system.h"

enum { VECTORS = RC_ROW_VECTORS, SLICE = 256 /* rows or features, between polls */ };
/* The first rows of a sketch of the usual height are the trial. */
enum { USUAL_HEIGHT = 768, TRIAL_ROWS = 192, LEAST_HEIGHT = 256 };
enum { MOST_AT_ONCE = 3072 }; /* rows that LAPACK factorises in a tenth of a second, with no poll */

void rc_sketch_release(rc_sketch *sketch) {
  free(sketch->room);
  free(sketch->order);
  free(sketch->signs);
  free(sketch->factor);
  free(sketch->products);
  *sketch = (rc_sketch){0};
}

size_t rc_sketch_bytes(int height, int features) {
  return rc_ridge_rows_bytes(height, features) + sizeof(double) * height * (height + SLICE);
}

static rc_status shuffle(int count, rc_sketch *sketch) {
  RC_ALLOCATE(sketch->order, count);
  RC_ALLOCATE(sketch->signs, count);
  rc_random random = rc_random_stream(0, 0, RC_DRAW_SKETCH, 0);
  for (int i = 0; i < count; i++) {
    const int other = (int)rc_random_below(&random, i + 1);
    sketch->order[i] = sketch->order[other];
    sketch->order[other] = i;
    sketch->signs[i] = rc_random_bits(&random) % 2 ? 1 : -1;
  }
  return RC_OK;
}

static rc_status sum_rows(const rc_ridge_rows *states, int height, const rc_poll *poll,
                          rc_sketch *sketch) {
  for (int row = 0; row < sketch->rows.count; row++) {
    float *sum = rc_ridge_row_cleared(&sketch->rows, row);
    for (int i = row; i < states->count; i += height)
      cblas_saxpy(states->length, (float)sketch->signs[i], rc_ridge_row(states, sketch->order[i]),
                  1, sum, 1);
    if ((row + 1) % SLICE == 0) RC_TRY(rc_poll_call(poll));
  }
  return RC_OK;
}

static rc_status factorise(rc_sketch *sketch, const rc_poll *poll) {
  const int order = sketch->rows.count, length = sketch->rows.length;
  RC_AUTO double *slice = NULL;
  RC_ALLOCATE(slice, (size_t)order * SLICE);
  RC_ALLOCATE(sketch->factor, (size_t)order * order);
  for (int left = 0; left < length; left += SLICE) {
    const int depth = RC_MIN(SLICE, length - left);
    for (int row = 0; row < order; row++) {
      const float *values = rc_ridge_row(&sketch->rows, row) + left;
      for (int i = 0; i < depth; i++) slice[row * SLICE + i] = values[i];
    }
    cblas_dsyrk(CblasColMajor, CblasLower, CblasTrans, order, depth, 1, slice, SLICE, 1,
                sketch->factor, order);
    RC_TRY(rc_poll_call(poll));
  }
  for (size_t i = 0; i < (size_t)order; i++) sketch->factor[i * order + i] += sketch->ridge;
  const rc_ridge_system system = {
      rc_group_alone(), poll, order,
      .matrix = {.values = sketch->factor, .stride = order, .columns = order}};
  if (order > MOST_AT_ONCE) return rc_ridge_system_factorise(&system, &sketch->definite);
  sketch->definite = !LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', order, sketch->factor, order);
  return RC_OK;
}

static rc_status create_first_rows(const rc_ridge_rows *states, double ridge, int height, int rows,
                                   const rc_poll *poll, rc_sketch *sketch) {
  *sketch = (rc_sketch){.ridge = ridge};
  RC_TRY(shuffle(states->count, sketch));
  RC_RESIZE(sketch->room, rc_ridge_rows_bytes(rows, states->length));
  sketch->rows = rc_ridge_rows_in(sketch->room, rows, states->length);
  RC_ALLOCATE(sketch->products, (rows + RC_ROW_BLOCK) * VECTORS);
  RC_TRY(sum_rows(states, height, poll, sketch));
  return factorise(sketch, poll);
}

rc_status rc_sketch_create(const rc_ridge_rows *states, double ridge, int height,
                           const rc_poll *poll, rc_sketch *sketch) {
  return create_first_rows(states, ridge, height, height, poll, sketch);
}

/* How far the pivots before row `end` lie above the ridge, as a logarithm. */
static double pivot_level(const rc_sketch *trial, int end) {
  const int count = end / 4;
  double sum = 0;
  for (int i = end - count; i < end; i++)
    sum += log(pow(trial->factor[i * TRIAL_ROWS + i], 2) / trial->ridge);
  return sum / count;
}

/* A pivot is what a row adds to those before it, and falls as a power of their number. Where that
 * power law meets the ridge is about the number of directions that stand out. */
rc_status rc_sketch_height(const rc_ridge_rows *states, double ridge, double *height) {
  RC_SCOPED(rc_sketch_release) rc_sketch trial = {0};
  RC_TRY(create_first_rows(states, ridge, USUAL_HEIGHT, TRIAL_ROWS, NULL, &trial));
  *height = INFINITY;
  if (!trial.definite) return RC_OK;
  const double level = pivot_level(&trial, TRIAL_ROWS),
               fall = fmax(pivot_level(&trial, TRIAL_ROWS / 2) - level, 0.5);
  *height = fmax(LEAST_HEIGHT, 2 * (TRIAL_ROWS * 7.0 / 8) * exp2(level / fall));
  return RC_OK;
}

/* The vectors gain B' (B B' + ridge I)^-1 products. */
static void add_solution(const rc_sketch *sketch, double *vectors) {
  const int order = sketch->rows.count;
  for (int v = 0; v < VECTORS; v++)
    for (int back = 0; back < 2; back++)
      cblas_dtrsv(CblasColMajor, CblasLower, back ? CblasTrans : CblasNoTrans, CblasNonUnit, order,
                  sketch->factor, order, sketch->products + v, VECTORS);
  for (int row = 0; row < order; row += RC_ROW_BLOCK)
    rc_kernels_chosen()->rows_combine(rc_ridge_rows_block(&sketch->rows, row),
                                      sketch->products + row * VECTORS, vectors);
}

void rc_sketch_regress(const rc_sketch *sketch, int count, const double *targets, double *weights) {
  const int height = sketch->rows.count;
  memset(sketch->products, 0, height * sizeof(double[VECTORS]));
  for (int i = 0; i < count; i++)
    for (int v = 0; v < VECTORS; v++)
      sketch->products[i % height * VECTORS + v] +=
          sketch->signs[i] * targets[(size_t)sketch->order[i] * VECTORS + v];
  memset(weights, 0, sketch->rows.width * sizeof(double[VECTORS]));
  add_solution(sketch, weights);
}

/* By Woodbury's identity. */
void rc_sketch_precondition(const rc_sketch *sketch, const double *from, double *to) {
  const int size = VECTORS * sketch->rows.width;
  for (int row = 0; row < sketch->rows.count; row += RC_ROW_BLOCK)
    rc_kernels_chosen()->rows_multiply(rc_ridge_rows_block(&sketch->rows, row), from,
                                       sketch->products + row * VECTORS);
  for (int i = 0; i < size; i++) to[i] = -from[i];
  add_solution(sketch, to);
  cblas_dscal(size, -1 / sketch->ridge, to, 1);
}
