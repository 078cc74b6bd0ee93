/* What the tests of the kernels share. */
#pragma once

#include <stdlib.h>

#include "base/memory.h"
#include "base/random.h"
#include "check.h"
#include "kernels/kernel.h"
#include "matrix/matrix.h"

/* Chooses each kernel that this processor has, the generic one first and the best one last. */
#define FOR_EACH_KERNEL(index)                                                                     \
  for (int(index) = 0; rc_kernel_listed(index); (index)++)                                         \
    if (rc_kernel_choose(rc_kernel_listed(index)) == RC_OK)

static inline double *random_vector(size_t count, uint32_t part) {
  double *values = rc_allocate(count, sizeof *values);
  rc_random random = rc_random_stream(99, 0, RC_DRAW_STATE, part);
  for (size_t i = 0; i < count; i++) values[i] = rc_random_between(&random, -1, 1);
  return values;
}

/* The whole matrix as doubles. */
static inline double *dense_weights(const rc_matrix_spec *spec) {
  const size_t count = (size_t)spec->nodes * spec->nodes;
  double *weights = rc_allocate(count, sizeof *weights);
  rc_matrix_draw_rows(spec, (rc_span){0, spec->nodes}, weights);
  if (spec->weights == RC_WEIGHTS_INT8)
    for (size_t i = count; i-- > 0;) weights[i] = ((int8_t *)weights)[i];
  return weights;
}

/* Kinds 0 to 3 are directed and symmetric int8, then directed and symmetric float64. */
enum { MATRIX_KINDS = 4 };

static inline rc_matrix_spec spec_of(int kind, int nodes, double density, uint32_t attempt) {
  return (rc_matrix_spec){.seed = 7,
                          .attempt = attempt,
                          .nodes = nodes,
                          .density = density,
                          .symmetric = kind % 2,
                          .weights = kind < 2 ? RC_WEIGHTS_INT8 : RC_WEIGHTS_FLOAT64};
}
