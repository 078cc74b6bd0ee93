/* What the kernels and their callers both name. */
#pragma once

#include <stddef.h>

typedef struct {
  int nodes, inputs;
  double unit; /* of the product */
  double gain, leak;
  const double *input_weights; /* inputs x nodes: the transpose of W_in */
  const double *bias;          /* nodes, or NULL */
} rc_update;

enum { RC_GRAM_BITS = 23, RC_GRAM_DEPTH = 128, RC_GRAM_EDGE = 32 };

/* A rounded matrix A of rows x depth, and room for it as integers. */
typedef struct {
  int rows, depth;
  const double *values;
  size_t row_step, depth_step; /* between neighbours in `values` */
  void *packed;                /* rc_gram_packed_bytes */
} rc_gram_factor;
