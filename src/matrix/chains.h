/* Links, packed for a product that adds each row's terms one by one, in the order of their columns.
 * So the packing leaves no trace in the sums, and may depend on the kernel. */
#pragma once

#include "kernels/kernel_table.h"
#include "matrix/links.h"
#include "matrix/spec.h"

typedef struct rc_chains rc_chains;

/* The rows are whole stripes, and the lists have room for one link more. With int8 weights, x will
 * hold integers. The chains are to be released even if this fails. */
rc_status rc_chains_create(const rc_kernels *kernels, rc_weight_type type, const rc_links *links,
                           int columns, rc_chains **result);
void rc_chains_release(rc_chains **chains);
size_t rc_chains_bytes(const rc_kernels *kernels, rc_weight_type type, int rows, int columns,
                       size_t links);

/* Each row's sum goes on from y if `continued`, and else from 0. A row without links may be left
 * as it is. */
void rc_chains_multiply(rc_chains *chains, const double *x, bool continued, double *y);
