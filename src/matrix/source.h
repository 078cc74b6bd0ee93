/* The seam between where a matrix's weights come from and all that stores or uses them. */
#pragma once

#include "matrix/spec.h"

/* Writes the first `columns` weights of these rows; a row takes `stride` weights of room. */
void rc_region_fill(const rc_matrix_spec *spec, rc_span rows, int columns, size_t stride, void *to);
/* The share of these positions that are links, or its expectation. It may err on the high side. */
double rc_region_density(const rc_matrix_spec *spec, rc_span rows, int columns);

int rc_count_links(const rc_matrix_spec *spec, const void *row, int columns);

/* The source behind the seam that links each pair by the same chance. */
void rc_random_fill(const rc_matrix_spec *spec, rc_span rows, int columns, size_t stride, void *to);
