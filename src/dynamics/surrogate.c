#include "dynamics/surrogate.h"

#include <math.h>
#include <stdbool.h>

#include "base/memory.h"
#include "base/reproducible.h"
#include "base/vectors.h"

enum { LARGEST_RADIX = 7, WORK_ARRAYS = 5 };

static bool has_small_factors(int number) {
  for (int factor = 2; factor <= LARGEST_RADIX; factor++)
    while (number % factor == 0) number /= factor;
  return number == 1;
}

/* What is imitated: most of the signal, cut where its ends meet best. The transform takes it as a
 * circle, and would spread a jump at the joint over all times, as noise. */
typedef struct {
  int first, length;
} row_range;

static row_range choose_stretch(const double *signal, int rows, int dimension) {
  row_range best = {0, rows - rows / 8};
  while (!has_small_factors(best.length)) best.length--;
  double least = INFINITY;
  for (int first = 0; first + best.length + 2 <= rows; first++) {
    const double *start = signal + (size_t)first * dimension,
                 *end = start + (size_t)best.length * dimension;
    double jump = 0; /* over two rows, so that the slopes meet too */
    for (int i = 0; i < 2 * dimension; i++) jump += (end[i] - start[i]) * (end[i] - start[i]);
    if (jump < least) least = jump, best.first = first;
  }
  return best;
}

/* Not C's complex type: GCC fuses its vectorised products, and bits would vary with the processor.
 */
typedef struct {
  double re, im;
} pair;

typedef struct {
  double *re, *im;
} pairs;

static inline pair get(pairs array, size_t at) {
  return (pair){array.re[at], array.im[at]};
}

static inline void put(pairs array, size_t at, pair value) {
  array.re[at] = value.re, array.im[at] = value.im;
}

static inline pair times(pair a, pair b) {
  return (pair){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

static inline pair conjugate(pair a) {
  return (pair){a.re, -a.im};
}

/* The roots of 1. Most are products of two others, as sines are slow. */
static void find_roots(size_t length, pairs circle) {
  const size_t few = (size_t)sqrt((double)length);
  for (size_t coarse = 0; coarse < length; coarse += few)
    for (size_t fine = 0; fine < RC_MIN(few, length - coarse); fine++) {
      const double angle = -2 * M_PI * (double)(coarse + fine) / (double)length;
      put(circle, coarse + fine,
          coarse && fine
              ? times(get(circle, coarse), get(circle, fine))
              : (pair){RC_REPRODUCIBLE(cos, u10)(angle), RC_REPRODUCIBLE(sin, u10)(angle)});
    }
}

/* The direction of a random point in the unit disc. */
static pair random_turn(rc_random *random) {
  for (;;) {
    const double x = rc_random_bits(random) * 0x1p-31 - 1, y = rc_random_bits(random) * 0x1p-31 - 1;
    const double square = x * x + y * y, scale = 1 / sqrt(square);
    if (square > 0 && square < 1) return (pair){x * scale, y * scale};
  }
}

RC_WIDEST_VECTORS static void add_multiple(size_t count, pair factor, pairs terms, pairs sums) {
  for (size_t j = 0; j < count; j++) {
    const pair term = times(get(terms, j), factor), sum = get(sums, j);
    put(sums, j, (pair){sum.re + term.re, sum.im + term.im});
  }
}

typedef struct {
  size_t length;
  pairs circle, values, spare, sums;
} fourier;

/* One pass of Stockham's transform: `done` interleaved transforms become `radix` times as many. */
RC_WIDEST_VECTORS static void split(fourier *self, size_t radix, size_t done) {
  const pairs from = self->values, to = self->spare, sums = self->sums;
  const size_t part = self->length / radix;
  for (size_t k = 0; k < radix; k++) {
    for (size_t j = 0; j < part; j++) put(sums, j, get(from, j));
    for (size_t r = 1; r < radix; r++)
      add_multiple(part, get(self->circle, r * k % radix * part),
                   (pairs){from.re + r * part, from.im + r * part}, sums);
    for (size_t run = 0; run < part; run += done) {
      const pair twiddle = get(self->circle, run * k);
      for (size_t j = 0; j < done; j++)
        put(to, run * radix + k * done + j, times(get(sums, run + j), twiddle));
    }
  }
  self->values = to, self->spare = from;
}

static void transform(fourier *self) {
  for (size_t done = 1, radix = LARGEST_RADIX; done < self->length; done *= radix) {
    while (self->length / done % radix) radix--;
    split(self, radix, done);
  }
}

size_t rc_surrogate_bytes(int rows) {
  return WORK_ARRAYS * sizeof(pair) * rows;
}

rc_status rc_surrogate_draw(const double *signal, int rows, int dimension, rc_random random,
                            int steps, double *surrogate) {
  const row_range stretch = choose_stretch(signal, rows, dimension);
  const size_t length = stretch.length;
  RC_AUTO double *work = NULL;
  RC_ALLOCATE(work, WORK_ARRAYS * 2 * length);
  pairs arrays[WORK_ARRAYS];
  for (size_t i = 0; i < WORK_ARRAYS; i++)
    arrays[i] = (pairs){work + 2 * i * length, work + (2 * i + 1) * length};
  fourier series = {length, arrays[0], arrays[1], arrays[2], arrays[3]};
  const pairs turns = arrays[4];
  find_roots(length, series.circle);
  /* All components turn alike, which keeps the cross-spectra; k and -k oppositely, to be real. */
  for (size_t k = 0; k < length; k++)
    put(turns, k,
        k == 0 || 2 * k == length ? (pair){1, 0}
        : 2 * k < length          ? random_turn(&random)
                                  : conjugate(get(turns, length - k)));
  /* The turns keep a real series real, so two components pass as one complex series. */
  for (size_t i = 0; i < (size_t)dimension; i += 2) {
    const bool paired = i + 1 < (size_t)dimension;
    for (size_t t = 0; t < length; t++) {
      const double *values = signal + (stretch.first + t) * dimension + i;
      put(series.values, t, (pair){values[0], paired ? values[1] : 0});
    }
    transform(&series);
    for (size_t k = 0; k < length; k++)
      put(series.values, k, conjugate(times(get(series.values, k), get(turns, k))));
    transform(&series);
    for (size_t t = 0; t < (size_t)steps; t++) {
      const pair values = conjugate(get(series.values, t % length));
      surrogate[t * dimension + i] = values.re / (double)length;
      if (paired) surrogate[t * dimension + i + 1] = values.im / (double)length;
    }
  }
  return RC_OK;
}
