/* Dense matrices divided among a group, and the few operators that work on them: BLAS and LAPACK
 * for one member, ScaLAPACK for several. The operators are collective. */
#pragma once

#include <stdbool.h>

#include "base/group.h"

/* Columns are dealt to the members in turn, this many at a time. */
enum { RC_COLUMN_BLOCK = 64 };

/* How many of the first `columns` columns a member holds. Member 0 holds the most. */
int rc_columns_held(int columns, int group_size, int member);
int rc_column_owner(int column, int group_size);
/* The column that a member holds in place `held`. */
int rc_column_at(int held, int group_size, int member);

/* A column-major matrix, seen from the entry (row, column) on. */
typedef struct {
  double *values; /* the columns that this member holds, `stride` apart */
  int stride, columns;
  int row, column;
} rc_dense;

static inline rc_dense rc_dense_from(rc_dense matrix, int row, int column) {
  matrix.row += row;
  matrix.column += column;
  return matrix;
}

/* The factor of a product: the matrix itself, or its transpose. */
typedef enum { RC_PLAIN, RC_TRANSPOSED } rc_form;

struct rc_linear_algebra {
  /* The lower triangle of C (n x n) gains scale A A', where A is n x k in the given form. */
  void (*add_square)(const rc_group *group, rc_form form, int n, int k, double scale, rc_dense a,
                     rc_dense c);
  /* C (m x n) gains scale A B', where A is m x k and B is n x k. */
  void (*add_product)(const rc_group *group, int m, int n, int k, double scale, rc_dense a,
                      rc_dense b, rc_dense c);
  /* Replaces the lower triangle of A by L, with L L' = A. False if A is not positive definite. */
  bool (*cholesky)(const rc_group *group, int n, rc_dense a);
  /* B (m x n) becomes B L^-1, where L is a lower triangle taken in the given form. */
  void (*divide)(const rc_group *group, rc_form form, int m, int n, rc_dense l, rc_dense b);
  /* Destroys a symmetric matrix, given by its lower triangle, for its eigenvalues, rising. */
  rc_status (*eigenvalues)(const rc_group *group, int n, rc_dense a, double *eigenvalues);
};

const rc_linear_algebra *rc_group_algebra(const rc_group *group);
