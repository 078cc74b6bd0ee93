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

/* Whether all weights are drawn alike, independently and from a continuum or nearly so. */
static inline bool rc_matrix_is_random(const rc_matrix_spec *spec) {
  return !spec->given && !spec->own && spec->topology.kind == RC_TOPOLOGY_RANDOM &&
         spec->topology.strengths == RC_STRENGTHS_UNIFORM;
}
