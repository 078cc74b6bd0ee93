/* Where a matrix's weights come from. */
#pragma once

#include "matrix/matrix.h"

/* Draws the first `columns` weights of these rows; a row takes `stride` weights of room. */
void rc_draw_region(const rc_matrix_spec *spec, rc_span rows, int columns, size_t stride,
                    void *weights);
