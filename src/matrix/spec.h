/* What decides a matrix. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/group.h"

enum { RC_MAX_NODES = 65536 };

typedef enum { RC_WEIGHTS_INT8, RC_WEIGHTS_FLOAT64 } rc_weight_type;

typedef enum {
  RC_TOPOLOGY_RANDOM,
  RC_TOPOLOGY_RING,
  RC_TOPOLOGY_SMALL_WORLD,
  RC_TOPOLOGY_SCALE_FREE,
  RC_TOPOLOGY_MODULAR,
  RC_TOPOLOGY_DELAYS
} rc_topology_kind;

typedef enum { RC_STRENGTHS_UNIFORM, RC_STRENGTHS_SIGNS, RC_STRENGTHS_EQUAL } rc_strengths;

/* Zeroed, it is the random topology with uniform weights. */
typedef struct {
  rc_topology_kind kind;
  rc_strengths strengths;
  double degree; /* the mean number of links into a node; 0 for the topology's own */
  double rewiring, degree_exponent, mixing;
  int modules, delays;
} rc_topology;

typedef struct rc_own_matrix rc_own_matrix;

/* Decides every weight, whatever the kernel or the group. int8 weights are uniform over the 254
 * values +-1..+-127, and float64 weights over [-1, 1]. */
typedef struct {
  uint64_t seed;
  uint32_t attempt;
  int nodes;
  double density; /* of the random topology */
  bool symmetric;
  rc_weight_type weights;
  /* The source is the first of these three that is there. The pointers are borrowed. */
  const void *given; /* nodes x nodes weights */
  const rc_own_matrix *own;
  rc_topology topology;
} rc_matrix_spec;

static inline size_t rc_weight_bytes(const rc_matrix_spec *spec) {
  return spec->weights == RC_WEIGHTS_INT8 ? sizeof(int8_t) : sizeof(double);
}

static inline double rc_weight_at(const rc_matrix_spec *spec, const void *weights, size_t index) {
  return spec->weights == RC_WEIGHTS_INT8 ? ((const int8_t *)weights)[index]
                                          : ((const double *)weights)[index];
}

static inline void rc_weight_set(const rc_matrix_spec *spec, void *weights, size_t index,
                                 double weight) {
  if (spec->weights == RC_WEIGHTS_INT8)
    ((int8_t *)weights)[index] = (int8_t)weight;
  else
    ((double *)weights)[index] = weight;
}
