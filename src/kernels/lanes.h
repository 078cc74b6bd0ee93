/* The vector of a kernel, whose file defines RC_TARGET and RC_VECTOR_BYTES. */
#pragma once

#include "kernels/kernel_table.h"

enum { LANES = RC_VECTOR_BYTES / sizeof(int32_t) };

typedef int32_t lanes __attribute__((vector_size(RC_VECTOR_BYTES), may_alias));

RC_TARGET RC_INLINE lanes broadcast(int32_t word) {
  return (lanes){0} + word;
}

/* Each lane gains the two products of its signed halves. The kernel defines this. */
RC_TARGET RC_INLINE lanes add_pairs(lanes sums, lanes a, lanes b);

/* Half as many lanes, which fill a vector when they are converted. */
typedef double doubles __attribute__((vector_size(RC_VECTOR_BYTES), aligned(8), may_alias));
typedef int32_t half_lanes __attribute__((vector_size(RC_VECTOR_BYTES / 2)));
typedef union {
  lanes whole;
  half_lanes halves[2];
} split_lanes;

/* GCC makes several instructions of the portable form. */
RC_TARGET RC_INLINE doubles to_doubles(half_lanes integers) {
#if defined(RC_X86) && RC_VECTOR_BYTES == 64
  return _mm512_cvtepi32_pd((__m256i)integers);
#elif defined(RC_X86) && RC_VECTOR_BYTES == 32
  return _mm256_cvtepi32_pd((__m128i)integers);
#else
  return __builtin_convertvector(integers, doubles);
#endif
}

RC_TARGET RC_INLINE doubles widen_floats(const float *values) {
#if defined(RC_X86) && RC_VECTOR_BYTES == 64
  return _mm512_cvtps_pd(_mm256_loadu_ps(values));
#elif defined(RC_X86) && RC_VECTOR_BYTES == 32
  return _mm256_cvtps_pd(_mm_loadu_ps(values));
#else
  return (doubles){values[0], values[1]};
#endif
}

/* to = from + scale (integers[0] + 256 integers[1] + ...) */
RC_TARGET RC_INLINE void add_digits(int count, const lanes *integers, double scale,
                                    const double *from, double *to) {
#pragma GCC unroll 2
  for (int h = 0; h < 2; h++) {
    doubles sum = ((const doubles *)from)[h];
#pragma GCC unroll 3
    for (int i = 0; i < count; i++)
      sum += to_doubles((split_lanes){integers[i]}.halves[h]) * (scale * (1 << 8 * i));
    ((doubles *)to)[h] = sum;
  }
}

/* Or GCC loads it again for each use. */
RC_TARGET RC_INLINE lanes in_register(lanes vector) {
#ifdef RC_X86
  __asm__("" : "+v"(vector));
#endif
  return vector;
}
