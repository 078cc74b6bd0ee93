/* What decides a matrix. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/group.h"

enum { RC_MAX_NODES = 65536 };

typedef enum { RC_WEIGHTS_INT8, RC_WEIGHTS_FLOAT64 } rc_weight_type;

/* Decides every weight, whatever the kernel or the group. int8 weights are uniform over the 254
 * values +-1..+-127, and float64 weights over [-1, 1]. */
typedef struct {
  uint64_t seed;
  uint32_t attempt;
  int nodes;
  double density;
  bool symmetric;
  rc_weight_type weights;
  const void *given; /* nodes x nodes weights in place of drawn ones, or NULL; borrowed */
} rc_matrix_spec;

static inline size_t rc_weight_bytes(const rc_matrix_spec *spec) {
  return spec->weights == RC_WEIGHTS_INT8 ? sizeof(int8_t) : sizeof(double);
}

static inline double rc_weight_at(const rc_matrix_spec *spec, const void *weights, size_t index) {
  return spec->weights == RC_WEIGHTS_INT8 ? ((const int8_t *)weights)[index]
                                          : ((const double *)weights)[index];
}
