/* The non-zero weights of some rows, listed row by row. */
#pragma once

#include "matrix/layout.h"

typedef struct {
  int rows;
  size_t *start; /* rows + 1 places in the two lists */
  uint16_t *columns;
  double *weights;
} rc_links;

/* No rows yet, and room for these many rows and links and a stripe's links more. */
rc_status rc_links_allocate(int rows, size_t count, const rc_matrix_spec *spec, rc_links *links);
void rc_links_append(rc_links *links, const rc_stripe *stripe);

/* Row 0 is the part's first. */
rc_status rc_links_create(const rc_part *part, rc_part_summary *summary, rc_links *links);
void rc_links_release(rc_links *links);
size_t rc_links_bytes(const rc_part *part);

/* y = links x, for the links in `context`. */
void rc_links_multiply(void *context, const double *x, double *y);

/* Drops the links of a whole matrix that lie on no cycle. That keeps every eigenvalue, and removes
 * the chains which make them ill-conditioned. */
rc_status rc_links_keep_cycles(rc_links *links);
