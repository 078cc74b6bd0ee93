#include "kernels/gram.h"

#include "base/memory.h"
#include "kernels/kernel_table.h"

void rc_gram_round(int count, const double *values, double *rounded) {
  rc_kernels_chosen()->round_features(count, values, rounded);
}

bool rc_gram_is_offered(void) {
  return rc_kernels_chosen()->gram_multiply;
}

static int pieces(int count, int size) {
  return (count + size - 1) / size;
}

size_t rc_gram_packed_bytes(int rows, int depth) {
  /* One to spare, for the prefetch. */
  return ((size_t)pieces(rows, RC_GRAM_EDGE) * pieces(depth, RC_GRAM_DEPTH) + 1) *
         sizeof(rc_gram_block);
}

static rc_gram_block *block_at(const rc_gram_factor *factor, int row, int depth) {
  return (rc_gram_block *)factor->packed +
         (size_t)(row / RC_GRAM_EDGE) * pieces(factor->depth, RC_GRAM_DEPTH) +
         depth / RC_GRAM_DEPTH;
}

void rc_gram_pack(const rc_gram_factor *factor) {
  for (int depth = 0; depth < factor->depth; depth += RC_GRAM_DEPTH)
    for (int row = 0; row < factor->rows; row += RC_GRAM_EDGE) {
      rc_gram_factor corner = *factor;
      corner.rows = RC_MIN(RC_GRAM_EDGE, factor->rows - row);
      corner.depth = RC_MIN(RC_GRAM_DEPTH, factor->depth - depth);
      corner.values += row * factor->row_step + depth * factor->depth_step;
      rc_kernels_chosen()->gram_pack(&corner, block_at(factor, row, depth));
    }
}

void rc_gram_add(const rc_gram_factor *factor, rc_span columns, double *sums, size_t stride) {
  const rc_kernels *kernels = rc_kernels_chosen();
  for (int row = columns.first; row < factor->rows; row += RC_GRAM_EDGE)
    for (int depth = 0; depth < factor->depth; depth += RC_GRAM_DEPTH)
      for (int left = 0; left < columns.count && columns.first + left <= row; left += RC_GRAM_EDGE)
        kernels->gram_multiply(
            block_at(factor, row, depth), block_at(factor, columns.first + left, depth),
            RC_MIN(RC_GRAM_EDGE, factor->rows - row), RC_MIN(RC_GRAM_EDGE, columns.count - left),
            sums + left * stride + row, stride);
}
