/* Gram matrices of values in [-1, 1] that are rounded to multiples of 2^-23. A sum of 128 products
 * of such values is exact in float64. So a kernel may form it from 16-bit integers, which is
 * faster, and still give the very bits that BLAS gives for that depth. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/group.h"
#include "kernels/operands.h"

void rc_gram_round(int count, const double *values, double *rounded);

/* Whether the kernel in use has the two calls below. */
bool rc_gram_is_offered(void);

size_t rc_gram_packed_bytes(int rows, int depth);
void rc_gram_pack(const rc_gram_factor *factor);

/* Adds the `columns` of A A', which begin at a multiple of RC_GRAM_EDGE, to the column-major
 * `sums`, RC_GRAM_DEPTH products at a time. Rows above the first of those columns are left out. */
void rc_gram_add(const rc_gram_factor *factor, rc_span columns, double *sums, size_t stride);
