/* A sketch B of the states X: each of its few rows sums several of theirs, with random signs. If
 * only d directions of X stand out against the ridge, 2 d rows make B' B + ridge I so near to
 * X' X + ridge I that conjugate gradients, preconditioned by it, gain a digit in four rounds. */
#pragma once

#include "base/group.h"
#include "reservoir/ridge_rows.h"

typedef struct {
  rc_ridge_rows rows;
  char *room; /* of the rows */
  double ridge;
  int *order;       /* the states' rows, shuffled; the sketch's rows take them in turn */
  double *signs;    /* in that order */
  double *factor;   /* Cholesky's, of B B' + ridge I */
  bool definite;    /* whether that was found */
  double *products; /* RC_ROW_VECTORS for each row */
} rc_sketch;

/* The rows that a sketch of these states needs, judged from a small one; it may be infinite. */
rc_status rc_sketch_height(const rc_ridge_rows *states, double ridge, double *height);

rc_status rc_sketch_create(const rc_ridge_rows *states, double ridge, int height,
                           const rc_poll *poll, rc_sketch *sketch);
void rc_sketch_release(rc_sketch *sketch);
size_t rc_sketch_bytes(int height, int features);

/* Both take RC_ROW_VECTORS vectors of the rows' width. The first gives the weights that fit the
 * sketch to the targets, of which each of the states' rows has as many. */
void rc_sketch_regress(const rc_sketch *sketch, int count, const double *targets, double *weights);
/* to = (B' B + ridge I)^-1 from */
void rc_sketch_precondition(const rc_sketch *sketch, const double *from, double *to);
