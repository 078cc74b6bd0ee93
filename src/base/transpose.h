#pragma once

#include <stddef.h>
#include <string.h>

enum { RC_TRANSPOSE_EDGE = 16 };

/* Interleaving the halves rotates the bits of each index by one, and compiles to vector shuffles.
 */
static inline void rc_interleave_halves(const char *restrict from, char *restrict to) {
  enum { HALF = RC_TRANSPOSE_EDGE * RC_TRANSPOSE_EDGE / 2 };
  for (int i = 0; i < HALF; i++) to[2 * i] = from[i], to[2 * i + 1] = from[HALF + i];
}

/* One square of 16 x 16 items, which are bytes or doubles. The strides count items. */
static inline void rc_transpose_square(size_t item_bytes, const char *from, ptrdiff_t from_stride,
                                       char *to, ptrdiff_t to_stride) {
  enum { EDGE = RC_TRANSPOSE_EDGE, WIDE = sizeof(double) };
  if (item_bytes == WIDE) {
    for (int i = 0; i < EDGE; i++)
      for (int j = 0; j < EDGE; j++)
        memcpy(to + (i * to_stride + j) * WIDE, from + (j * from_stride + i) * WIDE, WIDE);
    return;
  }
  char square[EDGE * EDGE], mixed[EDGE * EDGE];
  for (ptrdiff_t i = 0; i < EDGE; i++) memcpy(square + i * EDGE, from + i * from_stride, EDGE);
  for (int twice = 0; twice < 2; twice++) {
    rc_interleave_halves(square, mixed);
    rc_interleave_halves(mixed, square);
  }
  for (ptrdiff_t i = 0; i < EDGE; i++) memcpy(to + i * to_stride, square + i * EDGE, EDGE);
}
