/* A x = A e + (A V) c, for the states of a run. See chart.h. */
#pragma once

#include "subspace/atlas.h"

/* y = A x, on padded vectors of integers. y has RC_SPARE_ROWS more. */
typedef void rc_integer_product(void *context, const double *x, bool narrow, double *y);

typedef struct {
  const rc_kernels *kernels;
  int nodes;
  rc_integer_product *multiply;
  void (*add_column)(void *context, int column, double factor, double *y);
  void *context;

  rc_atlas *atlas;  /* and all below: made for the first long run */
  rc_pairs *images; /* A V for each chart, in a low and a high digit */
  double *residual;
  int steps_left;
  int misses, patience; /* a new atlas is made when the first reaches the second */
} rc_subspace_product;

size_t rc_subspace_product_bytes(int nodes);
void rc_subspace_product_release(rc_subspace_product *product);

/* A run of so many steps begins. */
void rc_subspace_product_expect(rc_subspace_product *product, int steps);
/* As product->multiply gives it. */
void rc_subspace_product_step(rc_subspace_product *product, const double *x, double *y);
