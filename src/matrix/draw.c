/* How a weight follows from its position. Stored results depend on every detail of this file.
 *
 * The matrix is cut into squares of 64 x 64, each filled row by row from its own Philox stream. A
 * symmetric matrix mirrors its lower triangle. A link gets a uniform quantile that decides its
 * weight, so the int8 and float64 matrices of one seed have the same links and similar weights. */
#include <string.h>

#include "base/memory.h"
#include "base/reproducible.h"
#include "base/transpose.h"
#include "kernels/kernel_table.h"
#include "matrix/source.h"

enum { EDGE = RC_DRAW_EDGE, AREA = RC_DRAW_AREA };

/* Below this density it is cheaper to draw the gaps between links than to try each position. */
static const double DRAW_GAPS_BELOW = 1.0 / 64;

typedef union {
  int8_t int8[AREA];
  double float64[AREA];
} square;

static void draw_by_gaps(const rc_matrix_spec *spec, rc_random *stream, square *weights) {
  memset(weights, 0, AREA * rc_weight_bytes(spec));
  if (!(spec->density > 0)) return;
  const double log_unlinked = RC_REPRODUCIBLE(log1p, u10)(-spec->density);
  for (int position = 0;; position++) {
    const double gap = RC_REPRODUCIBLE(log, u35)(1 - rc_random_uniform(stream)) / log_unlinked;
    if (!(gap < AREA - position)) return;
    position += (int)gap;
    const double quantile = rc_random_uniform(stream);
    if (spec->weights == RC_WEIGHTS_INT8)
      weights->int8[position] = rc_int8_weight(quantile);
    else
      weights->float64[position] = 2 * quantile - 1;
  }
}

static void draw_by_position(const rc_matrix_spec *spec, rc_random *stream, square *weights) {
  const rc_kernels *kernels = rc_kernels_chosen();
  uint32_t words[AREA], low_words[AREA];
  kernels->draw_words(stream, words);
  if (spec->weights == RC_WEIGHTS_INT8) {
    kernels->words_to_int8(words, spec->density, weights->int8);
    return;
  }
  stream->counter[0] += AREA / 4;
  kernels->draw_words(stream, low_words);
  kernels->words_to_float64(words, low_words, spec->density, weights->float64);
}

static void transpose(size_t bytes, const square *from, square *to) {
  for (int i = 0; i < EDGE; i += RC_TRANSPOSE_EDGE)
    for (int j = 0; j < EDGE; j += RC_TRANSPOSE_EDGE)
      rc_transpose_square(bytes, (const char *)from + (j * EDGE + i) * bytes, EDGE,
                          (char *)to + (i * EDGE + j) * bytes, EDGE);
}

static void draw_square(const rc_matrix_spec *spec, int row, int column, square *weights) {
  const bool above = spec->symmetric && column > row;
  const uint32_t part =
      above ? column * (RC_MAX_NODES / EDGE) + row : row * (RC_MAX_NODES / EDGE) + column;
  rc_random stream = rc_random_stream(spec->seed, spec->attempt, RC_DRAW_MATRIX, part);
  const bool mirrors = spec->symmetric && column >= row;
  square lower;
  (spec->density < DRAW_GAPS_BELOW ? draw_by_gaps : draw_by_position)(spec, &stream,
                                                                      mirrors ? &lower : weights);
  if (!mirrors) return;
  const size_t bytes = rc_weight_bytes(spec);
  transpose(bytes, &lower, weights);
  for (size_t i = 0; column == row && i < EDGE; i++)
    memcpy((char *)weights + i * EDGE * bytes, (char *)&lower + i * EDGE * bytes, i * bytes);
}

void rc_random_fill(const rc_matrix_spec *spec, rc_span rows, int columns, size_t stride,
                    void *to) {
  const size_t bytes = rc_weight_bytes(spec);
  const int end = rows.first + rows.count;
  square drawn;
  for (int top = rows.first / EDGE * EDGE; top < end; top += EDGE)
    for (int left = 0; left < columns; left += EDGE) {
      draw_square(spec, top / EDGE, left / EDGE, &drawn);
      for (int i = RC_MAX(top, rows.first); i < RC_MIN(top + EDGE, end); i++)
        memcpy((char *)to + ((i - rows.first) * stride + left) * bytes,
               (char *)&drawn + (i - top) * EDGE * bytes, RC_MIN(EDGE, columns - left) * bytes);
    }
}
