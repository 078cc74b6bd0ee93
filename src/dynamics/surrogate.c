#include "dynamics/surrogate.h"

#include <complex.h>
#include <math.h>
#include <stdbool.h>

#include "base/memory.h"
#include "base/reproducible.h"

enum { LARGEST_RADIX = 7, WORK_ARRAYS = 4 };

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

static double complex phasor(double turns) {
  const double angle = 2 * M_PI * turns;
  return RC_REPRODUCIBLE(cos, u10)(angle) + I * RC_REPRODUCIBLE(sin, u10)(angle);
}

/* Cooley and Tukey's, of every `stride`th value. `circle` has the length * stride roots of 1. */
static void transform(const double complex *circle, size_t length, size_t stride,
                      const double complex *from, double complex *to) {
  size_t radix = RC_MIN(length, 2);
  while (length % radix) radix++;
  const size_t part = length / radix;
  for (size_t r = 0; r < radix; r++)
    if (part == 1)
      to[r] = from[r * stride];
    else
      transform(circle, part, stride * radix, from + r * stride, to + r * part);
  for (size_t k = 0; k < part; k++) {
    double complex parts[LARGEST_RADIX];
    for (size_t r = 0; r < radix; r++) parts[r] = to[k + r * part];
    for (size_t at = k; at < length; at += part) {
      const double complex root = circle[at * stride];
      double complex sum = parts[radix - 1];
      for (size_t r = radix - 1; r-- > 0;) sum = sum * root + parts[r];
      to[at] = sum;
    }
  }
}

size_t rc_surrogate_bytes(int rows) {
  return WORK_ARRAYS * sizeof(double complex) * rows;
}

rc_status rc_surrogate_draw(const double *signal, int rows, int dimension, rc_random random,
                            int steps, double *surrogate) {
  const row_range stretch = choose_stretch(signal, rows, dimension);
  const size_t length = stretch.length;
  RC_AUTO double complex *circle = NULL;
  RC_ALLOCATE(circle, WORK_ARRAYS * length);
  double complex *turns = circle + length, *series = turns + length, *spectrum = series + length;
  for (size_t k = 0; k < length; k++) {
    circle[k] = 2 * k > length ? conj(circle[length - k]) : phasor(-(double)k / (double)length);
    /* All components turn alike, which keeps the cross-spectra; k and -k oppositely, to be real. */
    turns[k] = k == 0 || 2 * k == length ? 1
               : 2 * k < length          ? phasor(rc_random_uniform(&random))
                                         : conj(turns[length - k]);
  }
  /* The turns keep a real series real, so two components pass as one complex series. */
  for (size_t i = 0; i < (size_t)dimension; i += 2) {
    const bool paired = i + 1 < (size_t)dimension;
    for (size_t t = 0; t < length; t++) {
      const double *values = signal + (stretch.first + t) * dimension + i;
      series[t] = values[0] + I * (paired ? values[1] : 0);
    }
    transform(circle, length, 1, series, spectrum);
    for (size_t k = 0; k < length; k++) spectrum[k] = conj(spectrum[k] * turns[k]);
    transform(circle, length, 1, spectrum, series);
    for (size_t t = 0; t < (size_t)steps; t++) {
      const double complex values = conj(series[t % length]) / (double)length;
      surrogate[t * dimension + i] = creal(values);
      if (paired) surrogate[t * dimension + i + 1] = cimag(values);
    }
  }
  return RC_OK;
}
