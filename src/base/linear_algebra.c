#include "base/linear_algebra.h"

#include <cblas.h>
#include <lapacke.h>

#include "base/memory.h"

int rc_columns_held(int columns, int group_size, int member) {
  const int round = RC_COLUMN_BLOCK * group_size;
  const int rest = columns % round - member * RC_COLUMN_BLOCK;
  return columns / round * RC_COLUMN_BLOCK + RC_MAX(0, RC_MIN(rest, RC_COLUMN_BLOCK));
}

int rc_column_owner(int column, int group_size) {
  return column / RC_COLUMN_BLOCK % group_size;
}

int rc_column_at(int held, int group_size, int member) {
  return (held / RC_COLUMN_BLOCK * group_size + member) * RC_COLUMN_BLOCK + held % RC_COLUMN_BLOCK;
}

static double *corner(rc_dense matrix) {
  return matrix.values + (size_t)matrix.column * matrix.stride + matrix.row;
}

static enum CBLAS_TRANSPOSE transpose_if(bool transposed) {
  return transposed ? CblasTrans : CblasNoTrans;
}

static void add_square(const rc_group *group, rc_form form, int n, int k, double scale, rc_dense a,
                       rc_dense c) {
  (void)group;
  cblas_dsyrk(CblasColMajor, CblasLower, transpose_if(form == RC_TRANSPOSED), n, k, scale,
              corner(a), a.stride, 1, corner(c), c.stride);
}

static void add_product(const rc_group *group, int m, int n, int k, double scale, rc_dense a,
                        rc_dense b, rc_dense c) {
  (void)group;
  cblas_dgemm(CblasColMajor, CblasNoTrans, CblasTrans, m, n, k, scale, corner(a), a.stride,
              corner(b), b.stride, 1, corner(c), c.stride);
}

static bool cholesky(const rc_group *group, int n, rc_dense a) {
  (void)group;
  return LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', n, corner(a), a.stride) == 0;
}

static void divide(const rc_group *group, rc_form form, int m, int n, rc_dense l, rc_dense b) {
  (void)group;
  cblas_dtrsm(CblasColMajor, CblasRight, CblasLower, transpose_if(form == RC_TRANSPOSED),
              CblasNonUnit, m, n, 1, corner(l), l.stride, corner(b), b.stride);
}

static rc_status eigenvalues(const rc_group *group, int n, rc_dense a, double *values) {
  (void)group;
  const int info = LAPACKE_dsyev(LAPACK_COL_MAJOR, 'N', 'L', n, corner(a), a.stride, values);
  RC_REQUIRE(info == 0, RC_FAILED, "LAPACK's dsyev failed with code %d", info);
  return RC_OK;
}

const rc_linear_algebra *rc_group_algebra(const rc_group *group) {
  static const rc_linear_algebra blas = {add_square, add_product, cholesky, divide, eigenvalues};
  return group->algebra ? group->algebra : &blas;
}
