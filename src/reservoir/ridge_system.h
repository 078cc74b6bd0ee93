/* The regression's linear system W (G + ridge I) = B, held as one matrix: the lower triangle of
 * the Gram matrix G, with the rows of B below it. One product then accumulates both, and the
 * factorisation does the forward substitution on its way. */
#pragma once

#include "base/linear_algebra.h"

typedef struct {
  const rc_group *group;
  const rc_poll *poll;
  int order, outputs; /* G is order x order, and B is outputs x order */
  rc_dense matrix;    /* square; the columns beyond G are scratch */
} rc_ridge_system;

/* A column length that starts every column on a cache line, and spreads them over the cache. */
int rc_ridge_stride(int rows);

/* Allocates the zeroed matrix of a system whose other fields are set. */
rc_status rc_ridge_system_allocate(rc_ridge_system *system);
size_t rc_ridge_system_bytes(int order, int outputs, int group_size);

/* The columns of a triangle of order n, gaining a product this deep, to do before the next poll. */
int rc_ridge_strip_width(const rc_group *group, int n, int depth);

/* Sets one column of B. */
void rc_ridge_system_set_side(const rc_ridge_system *system, int column, const double *values);

/* G becomes its Cholesky factor L, and B becomes B L'^-1. */
rc_status rc_ridge_system_factorise(const rc_ridge_system *system, bool *definite);

/* Gives every member W, row by row. `ridge` is raised if rounding has swamped it. */
rc_status rc_ridge_system_solve(const rc_ridge_system *system, double *ridge, double *solution,
                                bool *solved);
