/* The non-zero weights of some rows, listed row by row. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/status.h"

typedef struct {
  int rows;
  size_t *start; /* rows + 1 places in the two lists */
  uint16_t *columns;
  double *weights;
} rc_links;

/* No rows yet, and room for these many rows and links. */
rc_status rc_links_allocate(int rows, size_t count, rc_links *links);
void rc_links_release(rc_links *links);

static inline size_t rc_links_count(const rc_links *links) {
  return links->start[links->rows];
}

/* Brings the largest weight to between 1 and 2. Returns the power of 2 that was taken out. */
int rc_links_normalise(rc_links *links);

/* y = links x, for the links in `context`. */
void rc_links_multiply(void *context, const double *x, double *y);

/* Drops the links of a whole matrix that lie on no cycle. That keeps every eigenvalue, and removes
 * the chains which make them ill-conditioned. Nodes that share a cycle get the same `component`,
 * which is below the number of rows. */
rc_status rc_links_keep_cycles(rc_links *links, int *component);
