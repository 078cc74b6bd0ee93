/* A x = A e + (A V) c, for the states of a run. See subspace.h. */
#pragma once

#include "kernels/subspace.h"

/* y = A x, on padded vectors of integers. y has one stripe to spare. */
typedef void rc_integer_product(void *context, const double *x, bool narrow, double *y);

typedef struct {
  const rc_kernels *kernels;
  int nodes;
  rc_integer_product *multiply;
  void *context;

  rc_subspace subspace; /* and all below: made for the first long run */
  rc_pairs *images[2];  /* A V, in low and high digits */
  double *residual;
  bool has_basis;
  int steps_left;
  int misses, patience; /* a new basis is sought when the first reaches the second */
  int streak;           /* of misses */
} rc_subspace_product;

size_t rc_subspace_product_bytes(int nodes);
void rc_subspace_product_release(rc_subspace_product *product);

/* A run of so many steps begins. */
void rc_subspace_product_expect(rc_subspace_product *product, int steps);
/* As product->multiply gives it. */
void rc_subspace_product_step(rc_subspace_product *product, const double *x, double *y);
