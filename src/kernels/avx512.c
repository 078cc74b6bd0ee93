/* The kernel for AVX-512 with VNNI. The state is three planes of unsigned bytes, and vpdpbusd
 * multiplies 64 weights by one plane. */
#include "kernels/kernels.h"

#ifdef RC_X86
#include <immintrin.h>

#define RC_TARGET __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,avx512vnni,popcnt")))
#include "kernels/portable.h"

enum { PLANES = 3, QUADS = RC_TILE / 4 };

static bool supported(void) {
  return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
         __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512vnni");
}

/* Within each 128 bits. */
RC_TARGET RC_INLINE __m512i transpose_squares(__m512i bytes) {
  return _mm512_shuffle_epi8(bytes,
                             _mm512_set4_epi32(0x0f0b0703, 0x0e0a0602, 0x0d090501, 0x0c080400));
}

/* GCC copies the accumulator of the intrinsic, and then runs out of registers. */
RC_TARGET RC_INLINE __m512i add_products(__m512i sums, __m512i plane, __m512i weights) {
  __asm__("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(plane), "v"(weights));
  return sums;
}

/* Each plane is a vector that holds four nodes four times in each 128 bits. */
RC_TARGET static void tiles_prepare(int tiles, const double *rounded, rc_tile_state *state) {
  for (int t = 0; t < tiles; t++, rounded += RC_TILE) {
    const __m512i values =
        _mm512_inserti64x4(_mm512_castsi256_si512(_mm512_cvtpd_epi32(_mm512_loadu_pd(rounded))),
                           _mm512_cvtpd_epi32(_mm512_loadu_pd(rounded + 8)), 1);
    const __m512i bytes =
        transpose_squares(_mm512_add_epi32(values, _mm512_set1_epi32(RC_STATE_OFFSET)));
    __m512i *planes = (__m512i *)&state[t];
    planes[0] = _mm512_shuffle_epi32(bytes, _MM_PERM_AAAA);
    planes[1] = _mm512_shuffle_epi32(bytes, _MM_PERM_BBBB);
    planes[2] = _mm512_shuffle_epi32(bytes, _MM_PERM_CCCC);
  }
}

RC_TARGET RC_INLINE void add_planes(const __m512i planes[PLANES], double *sums) {
  __m512d low = _mm512_loadu_pd(sums), high = _mm512_loadu_pd(sums + 8);
  for (int p = 0; p < PLANES; p++) {
    const __m512d scale = _mm512_set1_pd(1 << 8 * p);
    low = _mm512_fmadd_pd(_mm512_cvtepi32_pd(_mm512_castsi512_si256(planes[p])), scale, low);
    high =
        _mm512_fmadd_pd(_mm512_cvtepi32_pd(_mm512_extracti64x4_epi64(planes[p], 1)), scale, high);
  }
  _mm512_storeu_pd(sums, low);
  _mm512_storeu_pd(sums + 8, high);
}

/* The sums of neighbouring 128-bit lanes: those of a, then those of b. */
RC_TARGET RC_INLINE __m512i fold_lanes(__m512i a, __m512i b) {
  return _mm512_add_epi32(_mm512_shuffle_i32x4(a, b, 0x88), _mm512_shuffle_i32x4(a, b, 0xdd));
}

RC_TARGET RC_INLINE void multiply_run(const rc_tile_run *run, bool mirrored, double *row_sums) {
  __m512i sums[PLANES][QUADS], row_state[PLANES][QUADS];
  for (int p = 0; p < PLANES; p++)
    for (int q = 0; q < QUADS; q++) {
      sums[p][q] = _mm512_setzero_si512();
      row_state[p][q] = _mm512_broadcastd_epi32(((const __m128i *)run->row_state)[p * QUADS + q]);
    }
  const __m512i *weights = (const __m512i *)run->weights;
  const rc_tile_state *column_state = run->column_state;
  rc_tile_sums *column_sums = run->column_sums;
  for (int t = 0, tiles = run->tiles; t < tiles; t++, weights += QUADS) {
    __m512i quads[QUADS];
    for (int q = 0; q < QUADS; q++) quads[q] = weights[q];
    for (int p = 0; p < PLANES; p++) {
      const __m512i plane = ((const __m512i *)&column_state[t])[p];
      for (int q = 0; q < QUADS; q++) sums[p][q] = add_products(sums[p][q], plane, quads[q]);
    }
    if (!mirrored) continue;
    for (int q = 0; q < QUADS; q++) quads[q] = transpose_squares(quads[q]);
    for (int p = 0; p < PLANES; p++) {
      __m512i *place = (__m512i *)&column_sums[t] + p, sum = *place;
      for (int q = 0; q < QUADS; q++) sum = add_products(sum, row_state[p][q], quads[q]);
      *place = sum;
    }
  }
  __m512i planes[PLANES];
  for (int p = 0; p < PLANES; p++)
    planes[p] = fold_lanes(fold_lanes(sums[p][0], sums[p][1]), fold_lanes(sums[p][2], sums[p][3]));
  add_planes(planes, row_sums);
}

RC_TARGET static void tiles_multiply(const rc_tile_run *run, double *row_sums) {
  if (run->column_sums)
    multiply_run(run, true, row_sums);
  else
    multiply_run(run, false, row_sums);
}

RC_TARGET static void tiles_collect(int tiles, rc_tile_sums *column_sums, double *sums) {
  for (int t = 0; t < tiles; t++) {
    __m512i *planes = (__m512i *)&column_sums[t];
    add_planes(planes, sums + t * RC_TILE);
    for (int p = 0; p < PLANES; p++) planes[p] = _mm512_setzero_si512();
  }
}

const rc_kernels rc_kernels_avx512 = {.name = "avx512",
                                      .supported = supported,
                                      RC_PORTABLE_LOOPS,
                                      .tiles_prepare = tiles_prepare,
                                      .tiles_multiply = tiles_multiply,
                                      .tiles_collect = tiles_collect};
#endif
