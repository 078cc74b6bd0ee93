#include "matrix/part_links.h"

#include <string.h>

static size_t link_room(const rc_part *part) {
  return rc_part_link_bound(part) + rc_stripe_count(&part->spec) * RC_TILE_AREA + 1;
}

size_t rc_links_bytes(const rc_part *part) {
  return link_room(part) * (sizeof(uint16_t) + sizeof(double)) +
         (part->stripes.count * RC_TILE + 1) * sizeof(size_t);
}

/* Skips 16 zeros at a time. */
static inline size_t list_row(rc_links *links, size_t count, const char *row, int tiles,
                              size_t bytes) {
  static const double zeros[RC_TILE];
  for (int left = 0; left < tiles * RC_TILE; left += RC_TILE) {
    if (memcmp(row + left * bytes, zeros, RC_TILE * bytes) == 0) continue;
    for (int j = left; j < left + RC_TILE; j++) {
      const double weight = bytes == 1 ? ((const int8_t *)row)[j] : ((const double *)row)[j];
      links->columns[count] = (uint16_t)j;
      links->weights[count] = weight;
      count += weight != 0;
    }
  }
  return count;
}

void rc_links_append(rc_links *links, const rc_stripe *stripe) {
  const size_t bytes = rc_weight_bytes(&stripe->part->spec);
  for (int r = 0; r < RC_TILE; r++, links->rows++) {
    const char *row = (const char *)stripe->weights + r * stripe->stride * bytes;
    const size_t count = links->start[links->rows];
    links->start[links->rows + 1] =
        bytes == 1 ? list_row(links, count, row, stripe->tiles, 1)
                   : list_row(links, count, row, stripe->tiles, sizeof(double));
  }
}

static rc_status list_stripe(void *context, const rc_stripe *stripe) {
  rc_links *links = context;
  rc_links_append(links, stripe);
  return rc_part_check_links(stripe->part, links->start[links->rows]);
}

rc_status rc_links_create(const rc_part *part, rc_part_summary *summary, rc_links *links) {
  RC_TRY(rc_links_allocate(part->stripes.count * RC_TILE, link_room(part), links));
  return rc_part_walk(part, list_stripe, links, summary);
}
