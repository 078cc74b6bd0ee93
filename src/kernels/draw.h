/* Where a matrix's weights come from. */
#pragma once

#include "rc/matrix.h"

static inline size_t rc_weight_bytes(const rc_matrix_spec *spec) {
  return spec->weights == RC_WEIGHTS_INT8 ? sizeof(int8_t) : sizeof(double);
}

static inline double rc_weight_at(const rc_matrix_spec *spec, const void *weights, size_t index) {
  return spec->weights == RC_WEIGHTS_INT8 ? ((const int8_t *)weights)[index]
                                          : ((const double *)weights)[index];
}

/* Draws the first `columns` weights of these rows; a row takes `stride` weights of room. */
void rc_draw_region(const rc_matrix_spec *spec, rc_span rows, int columns, size_t stride,
                    void *weights);
