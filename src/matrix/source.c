#include "matrix/source.h"

#include <string.h>

static const char *given_row(const rc_matrix_spec *spec, size_t row) {
  return (const char *)spec->given + row * spec->nodes * rc_weight_bytes(spec);
}

void rc_region_fill(const rc_matrix_spec *spec, rc_span rows, int columns, size_t stride,
                    void *to) {
  const size_t bytes = rc_weight_bytes(spec);
  if (!spec->given) rc_random_fill(spec, rows, columns, stride, to);
  for (int i = 0; spec->given && i < rows.count; i++)
    memcpy((char *)to + i * stride * bytes, given_row(spec, rows.first + i), columns * bytes);
}

double rc_region_density(const rc_matrix_spec *spec, rc_span rows, int columns) {
  if (!spec->given) return spec->density;
  double links = 0;
  for (int i = 0; i < rows.count; i++)
    links += rc_count_links(spec, given_row(spec, rows.first + i), columns);
  return links / ((double)rows.count * columns);
}
