/* What the files of the AVX-512 kernel share. */
#pragma once

#include "kernels/kernel_table.h"

#ifdef RC_X86
#include <immintrin.h>

#define RC_AVX512_FEATURES "avx512f,avx512bw,avx512dq,avx512vl,avx512vnni,popcnt,bmi2"
#define RC_TARGET __attribute__((target(RC_AVX512_FEATURES)))
#define RC_VECTOR_BYTES 64
#include "kernels/lanes.h"

/* GCC copies the accumulator of the intrinsic, and then runs out of registers. */
RC_TARGET RC_INLINE lanes add_pairs(lanes sums, lanes a, lanes b) {
  __asm__ volatile("vpdpwssd %2, %1, %0" : "+v"(sums) : "v"(a), "v"(b));
  return sums;
}

void rc_avx512_real_patches_prepare(int count, const double *x, struct rc_real_patch_state *state);
void rc_avx512_real_patches_multiply(int count, const struct rc_real_patch *patches,
                                     const uint16_t *places,
                                     const struct rc_real_patch_state *state, double *row_sums);
void rc_avx512_gram_pack(const rc_gram_factor *corner, rc_gram_block *block);
void rc_avx512_gram_multiply(const rc_gram_block *rows, const rc_gram_block *columns, int row_count,
                             int column_count, double *sums, size_t stride);
#endif
