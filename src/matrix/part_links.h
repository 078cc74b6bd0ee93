/* Lists the links of a part. */
#pragma once

#include "matrix/layout.h"
#include "matrix/links.h"

/* Needs room for all of the stripe's positions and one more. */
void rc_links_append(rc_links *links, const rc_stripe *stripe);
/* Row 0 is the part's first. */
rc_status rc_links_create(const rc_part *part, rc_part_summary *summary, rc_links *links);
size_t rc_links_bytes(const rc_part *part);
