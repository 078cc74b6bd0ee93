/* What the kernels on vectors of 256 bits share. */
#pragma once

#include "kernels/kernel_table.h"

#ifdef RC_X86
#include <immintrin.h>

#define RC_TARGET __attribute__((target("avx2,popcnt")))
#define RC_VECTOR_BYTES 32

const double *rc_avx2_masked_multiply(const rc_masked_run *run,
                                      double sums[RC_MASK_ROWS][RC_MASK_COLUMNS]);
#endif
