/* With states U S V' and D = S (S^2 + ridge)^-1/2, the fit's hat matrix is H = U D^2 U'. Leaving
 * out a block B turns its residuals r into (I - H_BB)^-1 r, and the fit without B is the whole fit
 * to targets from which those errors are taken away. */
#include "forecast/ridge_path.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

static const double HAT_ROUNDING = 1e-14;

rc_status rc_ridge_path_create(double *states, int rows, int features, const double *targets,
                               int outputs, rc_ridge_path *path) {
  const int rank = RC_MIN(rows, features);
  *path = (rc_ridge_path){
      .rows = rows, .features = features, .outputs = outputs, .rank = rank, .targets = targets};
  RC_ALLOCATE(path->left, (size_t)rows * rank);
  RC_ALLOCATE(path->singular, rank);
  RC_ALLOCATE(path->right, (size_t)rank * features);
  RC_ALLOCATE(path->projected, (size_t)rank * outputs);
  /* LAPACK sees the transpose, so the two sides change places. */
  const int info = LAPACKE_dgesdd(LAPACK_COL_MAJOR, 'S', features, rows, states, features,
                                  path->singular, path->right, features, path->left, rank);
  RC_REQUIRE(info == 0, RC_FAILED, "LAPACK's dgesdd failed with code %d", info);
  cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, outputs, rank, rows, 1, targets, outputs,
              path->left, rank, 0, path->projected, rank);
  return RC_OK;
}

void rc_ridge_path_trim(rc_ridge_path *path) {
  free(path->left);
  path->left = NULL;
  path->targets = NULL;
}

void rc_ridge_path_release(rc_ridge_path *path) {
  free(path->left);
  free(path->singular);
  free(path->right);
  free(path->projected);
  *path = (rc_ridge_path){0};
}

/* `fit` is Y' U D, outputs x rank, and loses the block's part. */
static rc_status leave_out(const rc_ridge_path *path, const double *damping, rc_span block,
                           double *fit, double *errors) {
  const int n = block.count, rank = path->rank, outputs = path->outputs;
  RC_AUTO double *damped = NULL, *rest = NULL;
  RC_RESIZE(damped, (size_t)n * rank);
  RC_ALLOCATE(rest, (size_t)n * n);
  for (size_t t = 0; t < (size_t)n; t++) {
    for (int k = 0; k < rank; k++)
      damped[t * rank + k] = path->left[(block.first + t) * rank + k] * damping[k];
    rest[t * n + t] = 1 + HAT_ROUNDING;
  }
  cblas_dsyrk(CblasColMajor, CblasLower, CblasTrans, n, rank, -1, damped, rank, 1, rest, n);
  memcpy(errors, path->targets + (size_t)block.first * outputs, sizeof *errors * n * outputs);
  cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, n, outputs, rank, -1, damped, rank, fit,
              rank, 1, errors, outputs);
  if (LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', n, rest, n) != 0) rest[0] = NAN;
  for (int pass = 0; pass < 2; pass++)
    cblas_dtrsm(CblasColMajor, CblasRight, CblasLower, pass ? CblasNoTrans : CblasTrans,
                CblasNonUnit, outputs, n, 1, rest, n, errors, outputs);
  cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, outputs, rank, n, -1, errors, outputs,
              damped, rank, 1, fit, rank);
  return RC_OK;
}

rc_status rc_ridge_path_solve(const rc_ridge_path *path, double ridge, const rc_span *blocks,
                              int count, double *weights, double *errors) {
  const size_t rank = path->rank, size = rank * path->outputs;
  RC_AUTO double *root = NULL, *damping = NULL, *fits = NULL;
  RC_ALLOCATE(root, rank);
  RC_ALLOCATE(damping, rank);
  RC_ALLOCATE(fits, count * size);
  for (size_t k = 0; k < rank; k++) {
    root[k] = sqrt(path->singular[k] * path->singular[k] + ridge);
    damping[k] = path->singular[k] / root[k];
  }
  for (int b = 0; b < count; b++) {
    double *fit = fits + b * size;
    for (size_t at = 0; at < size; at++) fit[at] = path->projected[at] * damping[at % rank];
    if (blocks[b].count > 0)
      RC_TRY(leave_out(path, damping, blocks[b], fit,
                       errors + (size_t)blocks[b].first * path->outputs));
    for (size_t at = 0; at < size; at++) fit[at] /= root[at % rank];
  }
  cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, count * path->outputs, path->features,
              path->rank, 1, fits, path->rank, path->right, path->features, 0, weights,
              path->features);
  return RC_OK;
}

double rc_ridge_path_leverage(const rc_ridge_path *path, double ridge, const double *features) {
  double sum = 0;
  for (size_t k = 0; k < (size_t)path->rank; k++) {
    const double along =
        cblas_ddot(path->features, path->right + k * path->features, 1, features, 1);
    sum += along * along / (path->singular[k] * path->singular[k] + ridge);
  }
  return sum;
}

double rc_ridge_path_freedom(const rc_ridge_path *path, double ridge) {
  double sum = 0;
  for (int k = 0; k < path->rank; k++)
    sum += 1 - ridge / (path->singular[k] * path->singular[k] + ridge);
  return sum;
}
