#include "matrix/source.h"

#include <math.h>
#include <string.h>

#include "matrix/own_matrix.h"
#include "matrix/topology.h"

static const char *given_row(const rc_matrix_spec *spec, size_t row) {
  return (const char *)spec->given + row * spec->nodes * rc_weight_bytes(spec);
}

static void fill_own(const rc_matrix_spec *spec, rc_span rows, int columns, size_t stride,
                     void *to) {
  const rc_links *links = &spec->own->links;
  const size_t *start = links->start + rows.first;
  for (int i = 0; i < rows.count; i++)
    for (size_t k = start[i]; k < start[i + 1] && links->columns[k] < columns; k++)
      rc_weight_set(spec, to, i * stride + links->columns[k], links->weights[k]);
}

static void level_strengths(const rc_matrix_spec *spec, void *row, int columns) {
  const double full = spec->weights == RC_WEIGHTS_INT8 ? INT8_MAX : 1;
  for (int j = 0; j < columns; j++) {
    const double weight = rc_weight_at(spec, row, j);
    if (weight == 0) continue;
    rc_weight_set(spec, row, j,
                  weight < 0 && spec->topology.strengths == RC_STRENGTHS_SIGNS ? -full : full);
  }
}

void rc_region_fill(const rc_matrix_spec *spec, rc_span rows, int columns, size_t stride,
                    void *to) {
  const size_t bytes = rc_weight_bytes(spec), row_bytes = stride * bytes;
  char *first = to;
  if (spec->given) {
    for (int i = 0; i < rows.count; i++)
      memcpy(first + i * row_bytes, given_row(spec, rows.first + i), columns * bytes);
    return;
  }
  if (spec->own || spec->topology.kind != RC_TOPOLOGY_RANDOM) {
    for (int i = 0; i < rows.count; i++) memset(first + i * row_bytes, 0, columns * bytes);
    (spec->own ? fill_own : rc_topology_fill)(spec, rows, columns, stride, to);
  } else {
    rc_random_fill(spec, rows, columns, stride, to);
  }
  if (spec->own || spec->topology.strengths == RC_STRENGTHS_UNIFORM) return;
  for (int i = 0; i < rows.count; i++) level_strengths(spec, first + i * row_bytes, columns);
}

double rc_region_density(const rc_matrix_spec *spec, rc_span rows, int columns) {
  double links = 0;
  if (spec->given)
    for (int i = 0; i < rows.count; i++)
      links += rc_count_links(spec, given_row(spec, rows.first + i), columns);
  else if (spec->own)
    links = (double)(spec->own->links.start[rows.first + rows.count] -
                     spec->own->links.start[rows.first]);
  else if (spec->topology.kind != RC_TOPOLOGY_RANDOM)
    links = rc_topology_links(spec, rows);
  else
    return spec->density;
  return fmin(1, links / ((double)rows.count * columns));
}
