/* What the files of the AVX-512 kernel share. */
#pragma once

#include "kernels/kernel_table.h"

#ifdef RC_X86
#include <immintrin.h>

#define RC_AVX512_FEATURES "avx512f,avx512bw,avx512dq,avx512vl,avx512vnni,popcnt,bmi2"
#define RC_TARGET __attribute__((target(RC_AVX512_FEATURES)))

void rc_avx512_gram_pack(const rc_gram_factor *corner, rc_gram_block *block);
void rc_avx512_gram_multiply(const rc_gram_block *rows, const rc_gram_block *columns, int row_count,
                             int column_count, double *sums, size_t stride);
#endif
