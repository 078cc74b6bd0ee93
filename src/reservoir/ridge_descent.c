#include "reservoir/ridge_descent.h"

#include <cblas.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "reservoir/ridge_sketch.h"

enum { VECTORS = RC_ROW_VECTORS };
enum { LEAST_ORDER = 800, MOST_ROWS_A_FEATURE = 8 /* or they would outweigh the Gram matrix */ };
enum { USUAL_HEIGHT = 640, USUAL_ROUNDS = 13, MOST_ROUNDS = 60 };
/* What may be left to gain, as a share of the objective and of what it has gained over zero
 * weights. Rounding the features moves the solution by several times as much. */
static const double TOLERANCE = 1e-6;

struct rc_descent {
  rc_ridge_spec spec;
  const rc_poll *poll;
  rc_ridge_rows states;
  double *targets; /* for each batch of VECTORS outputs, row by row */
};

static int batch_count(const rc_ridge_spec *spec) {
  return (spec->outputs + VECTORS - 1) / VECTORS;
}

static size_t batch_size(const rc_ridge_spec *spec) {
  return (size_t)(spec->rows + RC_ROW_BLOCK) * VECTORS;
}

static double *target_at(const rc_descent *descent, int row, int output) {
  return descent->targets + output / VECTORS * batch_size(&descent->spec) + (size_t)row * VECTORS +
         output % VECTORS;
}

/* Both ways' operations, weighted by the rates that were measured on Zen 5. They must not depend on
 * the kernel, or the bits would. */
static bool is_faster(const rc_ridge_spec *spec, double height) {
  const double order = RC_MIN(spec->rows, spec->features);
  const double gram = order * (0.75 * spec->rows * spec->features + order * order / 3);
  const double round = 6.0 * VECTORS * (spec->rows + 2 * height) * spec->features;
  return height <= 0.9 * order && height * height * (spec->features + height / 3) +
                                          USUAL_ROUNDS * batch_count(spec) * round <
                                      0.9 * gram;
}

bool rc_descent_suits(const rc_ridge_spec *spec) {
  return RC_MIN(spec->rows, spec->features) >= LEAST_ORDER &&
         spec->rows <= (double)MOST_ROWS_A_FEATURE * spec->features &&
         is_faster(spec, USUAL_HEIGHT);
}

size_t rc_descent_row_bytes(const rc_ridge_spec *spec) {
  return rc_ridge_rows_bytes(spec->rows, spec->features);
}

size_t rc_descent_bytes(const rc_ridge_spec *spec, size_t later) {
  int height = USUAL_HEIGHT;
  while (is_faster(spec, height)) height += height / 16;
  return batch_count(spec) * batch_size(spec) * sizeof(double) +
         RC_MAX(rc_sketch_bytes(height, spec->features), later);
}

rc_status rc_descent_create(const rc_ridge_spec *spec, const rc_poll *poll, char *room,
                            rc_descent **result) {
  RC_ALLOCATE(*result, 1);
  rc_descent *descent = *result;
  *descent = (rc_descent){
      .spec = *spec, .poll = poll, .states = rc_ridge_rows_in(room, spec->rows, spec->features)};
  RC_ALLOCATE(descent->targets, batch_count(spec) * batch_size(spec));
  return RC_OK;
}

void rc_descent_release(rc_descent **descent) {
  if (!*descent) return;
  free((*descent)->targets);
  free(*descent);
  *descent = NULL;
}

void rc_descent_add(rc_descent *descent, int row, const double *features, const double *target) {
  rc_kernels_chosen()->round_to_floats(descent->spec.features, features,
                                       rc_ridge_row_cleared(&descent->states, row));
  for (int k = 0; k < descent->spec.outputs; k++) *target_at(descent, row, k) = target[k];
}

void rc_descent_take(const rc_descent *descent, int row, double *features, double *target) {
  const float *values = rc_ridge_row(&descent->states, row);
  for (int i = 0; i < descent->spec.features; i++) features[i] = values[i];
  for (int k = 0; k < descent->spec.outputs; k++) target[k] = *target_at(descent, row, k);
}

/* With the misses m = targets - X w, gives slopes = X' m - ridge w and objectives = m' m + ridge
 * w' w, in one reading of X. Targets that are NULL are zero. */
static void evaluate(const rc_descent *descent, const double *targets, const double *weights,
                     double *slopes, double objectives[VECTORS]) {
  const rc_kernels *kernels = rc_kernels_chosen();
  const int width = descent->states.width;
  const double ridge = descent->spec.ridge;
  for (int i = 0; i < VECTORS * width; i++) slopes[i] = -ridge * weights[i];
  for (int v = 0; v < VECTORS; v++)
    objectives[v] = ridge * cblas_ddot(width, weights + v * width, 1, weights + v * width, 1);
  for (int row = 0; row < descent->spec.rows; row += RC_ROW_BLOCK) {
    const rc_row_block block = rc_ridge_rows_block(&descent->states, row);
    double misses[RC_ROW_BLOCK * VECTORS];
    kernels->rows_multiply(block, weights, misses);
    for (int i = 0; i < RC_COUNT(misses); i++) {
      misses[i] = (targets ? targets[(size_t)row * VECTORS + i] : 0) - misses[i];
      objectives[i % VECTORS] += misses[i] * misses[i];
    }
    kernels->rows_combine(block, misses, slopes);
  }
}

/* Finds one batch's weights, which are the first of five sets of vectors in `room`. */
static rc_status descend(const rc_descent *descent, const rc_sketch *sketch, const double *targets,
                         double *room, bool *converged) {
  const int width = descent->states.width, size = VECTORS * width;
  double *weights = room, *slopes = weights + size, *guesses = slopes + size,
         *directions = guesses + size, *bends = directions + size;
  double objectives[VECTORS], curvatures[VECTORS], gains[VECTORS] = {0}, at_zero[VECTORS];
  for (int v = 0; v < VECTORS; v++)
    at_zero[v] = cblas_ddot(descent->spec.rows, targets + v, VECTORS, targets + v, VECTORS);
  rc_sketch_regress(sketch, descent->spec.rows, targets, weights);
  evaluate(descent, targets, weights, slopes, objectives);
  for (int round = 0; round < MOST_ROUNDS; round++) {
    rc_sketch_precondition(sketch, slopes, guesses);
    *converged = true;
    for (int v = 0, at = 0; v < VECTORS; v++, at += width) {
      /* About what the objective has left to gain. Rounding may spoil the preconditioner. */
      const double gain = cblas_ddot(width, slopes + at, 1, guesses + at, 1);
      if (!(gain >= 0 && isfinite(objectives[v]))) return *converged = false, RC_OK;
      const double gained = (1 - 1e-9) * at_zero[v] - objectives[v]; /* beyond rounding */
      *converged = *converged && gain <= TOLERANCE * fmin(objectives[v], gained);
      const double kept = gains[v] > 0 ? gain / gains[v] : 0;
      for (int i = at; i < at + width; i++) directions[i] = guesses[i] + kept * directions[i];
      gains[v] = gain;
    }
    if (*converged) break;
    evaluate(descent, NULL, directions, bends, curvatures);
    for (int v = 0, at = 0; v < VECTORS; v++, at += width) {
      const double step = gains[v] > 0 ? gains[v] / curvatures[v] : 0;
      cblas_daxpy(width, step, directions + at, 1, weights + at, 1);
      cblas_daxpy(width, step, bends + at, 1, slopes + at, 1);
      objectives[v] -= step * gains[v];
    }
    RC_TRY(rc_poll_call(descent->poll));
  }
  return RC_OK;
}

rc_status rc_descent_solve(rc_descent *descent, double *weights, bool *solved) {
  const rc_ridge_spec *spec = &descent->spec;
  const size_t width = descent->states.width;
  double height;
  *solved = false;
  RC_TRY(rc_sketch_height(&descent->states, spec->ridge, &height));
  if (!is_faster(spec, height)) return RC_OK;
  RC_SCOPED(rc_sketch_release) rc_sketch sketch = {0};
  RC_TRY(rc_sketch_create(&descent->states, spec->ridge, (int)height / 16 * 16, descent->poll,
                          &sketch));
  RC_AUTO double *room = NULL;
  RC_ALLOCATE(room, 5 * VECTORS * width);
  *solved = sketch.definite;
  for (int k = 0; *solved && k < spec->outputs; k++) {
    if (k % VECTORS == 0) RC_TRY(descend(descent, &sketch, target_at(descent, 0, k), room, solved));
    memcpy(weights + (size_t)k * spec->features, room + k % VECTORS * width,
           spec->features * sizeof *weights);
  }
  return RC_OK;
}
