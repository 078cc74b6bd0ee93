/* The patterns in which links are drawn. docs/networks.md defines them. */
#pragma once

#include "matrix/spec.h"

/* Refuses a topology that these many nodes cannot have. */
rc_status rc_topology_check(const rc_topology *topology, int nodes, bool symmetric);

/* For any topology but random. Writes only the links of a region, as rc_region_fill has it. */
void rc_topology_fill(const rc_matrix_spec *spec, rc_span rows, int columns, size_t stride,
                      void *to);
/* How many links these rows expect. */
double rc_topology_links(const rc_matrix_spec *spec, rc_span rows);
