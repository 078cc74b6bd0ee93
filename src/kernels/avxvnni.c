/* The kernel for AVX-VNNI: the products of bytes that AVX-512 has, on the vectors of AVX2. */
#include "kernels/avx2.h"

#ifdef RC_AVXVNNI
#include <cpuid.h>

enum { QUADS_AT_ONCE = 2 };
#include "kernels/byte_tiles.h"
#include "kernels/pair_loops.h"
#include "kernels/portable.h"
#include "kernels/row_loops.h"

static bool supported(void) {
  unsigned features, unused;
  return __builtin_cpu_supports("avx2") &&
         __get_cpuid_count(7, 1, &features, &unused, &unused, &unused) && features & bit_AVXVNNI;
}

RC_TARGET RC_INLINE lanes add_pairs(lanes sums, lanes a, lanes b) {
  __asm__("%{vex%} vpdpwssd %2, %1, %0" : "+x"(sums) : "x"(a), "x"(b));
  return sums;
}

RC_TARGET RC_INLINE lanes as_planes(lanes bytes) {
  return bytes;
}

RC_TARGET RC_INLINE lanes add_products(lanes sums, lanes plane, lanes weights) {
  __asm__("%{vex%} vpdpbusd %2, %1, %0" : "+x"(sums) : "x"(plane), "x"(weights));
  return sums;
}

RC_TARGET RC_INLINE lanes transpose_squares(lanes bytes) {
  return (lanes)_mm256_shuffle_epi8((__m256i)bytes,
                                    (__m256i)(lanes){RC_TRANSPOSED_SQUARE, RC_TRANSPOSED_SQUARE});
}

RC_TARGET RC_INLINE lanes spread_lane(lanes words, int lane) {
  return (lanes)_mm256_permutevar_ps((__m256)words, _mm256_set1_epi32(lane));
}

RC_TARGET RC_INLINE lanes fold_squares(const lanes quads[SQUARES]) {
  return (lanes)_mm256_permute2x128_si256((__m256i)quads[0], (__m256i)quads[1], 0x20) +
         (lanes)_mm256_permute2x128_si256((__m256i)quads[0], (__m256i)quads[1], 0x31);
}

const rc_kernels rc_kernels_avxvnni = {.name = "avxvnni",
                                       .supported = supported,
                                       RC_PORTABLE_LOOPS,
                                       RC_PAIR_LOOPS,
                                       RC_ROW_LOOPS,
                                       .tiles_from = 0.045,
                                       .narrow_from = {96, 48},
                                       .most_strays = RC_MOST_STRAYS,
                                       .narrow_depth = RC_TILE_DEPTH,
                                       .tiles_prepare = tiles_prepare,
                                       .tiles_multiply = tiles_multiply,
                                       .tiles_collect = tiles_collect,
                                       .masked_multiply = rc_avx2_masked_multiply};
#endif
