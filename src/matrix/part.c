#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "matrix/layout.h"

/* A band is the rows that are drawn together. */
enum { BAND_STRIPES = RC_DRAW_EDGE / RC_TILE };

size_t rc_part_tiles(const rc_part *part) {
  const int first = part->stripes.first, last = first + part->stripes.count - 1;
  return (size_t)part->stripes.count *
         (rc_part_stripe_tiles(part, first) + rc_part_stripe_tiles(part, last)) / 2;
}

static size_t band_stride(const rc_part *part) {
  return (size_t)rc_stripe_count(&part->spec) * RC_TILE;
}

/* Chance exceeds the mean by this much less than once in 10^30 matrices. */
size_t rc_part_link_bound(const rc_part *part) {
  return (size_t)(part->links + 20 * sqrt(part->links) + 200);
}

rc_status rc_part_check_links(const rc_part *part, size_t links) {
  RC_REQUIRE(links <= rc_part_link_bound(part), RC_FAILED,
             "the matrix has more links than its source expects");
  return RC_OK;
}

size_t rc_part_walk_bytes(const rc_part *part) {
  return RC_DRAW_EDGE * band_stride(part) * rc_weight_bytes(&part->spec);
}

static void fill_band(const rc_part *part, int first, int end, char *band) {
  const int nodes = part->spec.nodes;
  const size_t row_bytes = band_stride(part) * rc_weight_bytes(&part->spec);
  const rc_span rows = {first * RC_TILE, RC_MIN(end * RC_TILE, nodes) - first * RC_TILE};
  const int columns = RC_MIN(rc_part_stripe_tiles(part, end - 1) * RC_TILE, nodes);
  rc_region_fill(&part->spec, rows, columns, band_stride(part), band);
  memset(band + rows.count * row_bytes, 0, ((end - first) * RC_TILE - rows.count) * row_bytes);
}

int rc_count_links(const rc_matrix_spec *spec, const void *row, int columns) {
  int links = 0;
  if (spec->weights == RC_WEIGHTS_INT8)
    for (int j = 0; j < columns; j++) links += ((const int8_t *)row)[j] != 0;
  else
    for (int j = 0; j < columns; j++) links += ((const double *)row)[j] != 0;
  return links;
}

/* Counts the links of row i, and cuts it off before the diagonal if the part is mirrored. */
static void summarise_row(const rc_part *part, int i, char *row, rc_part_summary *summary) {
  const rc_matrix_spec *spec = &part->spec;
  if (!part->mirrored) {
    summary->links += rc_count_links(spec, row, spec->nodes);
    return;
  }
  const size_t bytes = rc_weight_bytes(spec);
  summary->diagonal[i] = rc_weight_at(spec, row, i);
  summary->links += 2 * rc_count_links(spec, row, i) + (summary->diagonal[i] != 0);
  memset(row + i * bytes, 0, (RC_TILE - i % RC_TILE) * bytes);
}

rc_status rc_part_walk(const rc_part *part, rc_stripe_visitor *visit, void *context,
                       rc_part_summary *summary) {
  const size_t stride = band_stride(part), row_bytes = stride * rc_weight_bytes(&part->spec);
  const int last = part->stripes.first + part->stripes.count;
  RC_AUTO char *band = NULL;
  RC_ALLOCATE(band, rc_part_walk_bytes(part));
  for (int first = part->stripes.first, end; first < last; first = end) {
    end = RC_MIN((first / BAND_STRIPES + 1) * BAND_STRIPES, last);
    fill_band(part, first, end, band);
    for (int s = first; s < end; s++) {
      char *rows = band + (s - first) * RC_TILE * row_bytes;
      for (int r = 0; r < RC_TILE; r++)
        summarise_row(part, s * RC_TILE + r, rows + r * row_bytes, summary);
      RC_TRY(visit(context, &(rc_stripe){part, s, rc_part_stripe_tiles(part, s), rows, stride}));
    }
  }
  return RC_OK;
}
