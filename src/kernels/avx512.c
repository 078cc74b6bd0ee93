/* The kernel for AVX-512 with VNNI. The state is three planes of unsigned bytes, and vpdpbusd
 * multiplies 64 weights by one plane. */
#include "kernels/avx512.h"

#ifdef RC_X86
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

/* For 16 nodes: each 128 bits hold the three planes of four nodes, and four spare bytes. */
RC_TARGET RC_INLINE __m512i split_planes(const double *rounded) {
  const __m512i values =
      _mm512_inserti64x4(_mm512_castsi256_si512(_mm512_cvtpd_epi32(_mm512_loadu_pd(rounded))),
                         _mm512_cvtpd_epi32(_mm512_loadu_pd(rounded + 8)), 1);
  return transpose_squares(_mm512_add_epi32(values, _mm512_set1_epi32(RC_STATE_OFFSET)));
}

RC_TARGET static void tiles_prepare(int tiles, const double *rounded, rc_tile_state *state) {
  for (int t = 0; t < tiles; t++)
    _mm512_store_si512(&state[t], split_planes(rounded + t * RC_TILE));
}

RC_TARGET RC_INLINE void add_planes(const __m512i planes[PLANES], double *sums) {
  __m512d low = _mm512_loadu_pd(sums), high = _mm512_loadu_pd(sums + 8);

#pragma GCC unroll 3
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

RC_TARGET RC_INLINE void multiply_run(rc_tile_run run, bool mirrored, double *row_sums) {
  __m512i sums[PLANES][QUADS], row_state[PLANES][QUADS];
  for (int p = 0; p < PLANES; p++)
    for (int q = 0; q < QUADS; q++) {
      sums[p][q] = _mm512_setzero_si512();
      row_state[p][q] = _mm512_set1_epi32(((const int32_t *)run.row_state)[4 * q + p]);
    }
  for (ptrdiff_t t = rc_tile_run_first(&run), left = run.tiles; left > 0; left--, t += run.step) {
    const __m512i *tile = (const __m512i *)run.weights + t * QUADS;
    const __m512i state = _mm512_load_si512(&run.column_state[t]);
    const __m512i planes[PLANES] = {_mm512_shuffle_epi32(state, _MM_PERM_AAAA),
                                    _mm512_shuffle_epi32(state, _MM_PERM_BBBB),
                                    _mm512_shuffle_epi32(state, _MM_PERM_CCCC)};
    __m512i quads[QUADS];
    for (int q = 0; q < QUADS; q++) {
      quads[q] = tile[q];
      __builtin_prefetch(tile + q + run.step * RC_TILES_AHEAD * QUADS);
    }
    for (int p = 0; p < PLANES; p++)
      for (int q = 0; q < QUADS; q++) sums[p][q] = add_products(sums[p][q], planes[p], quads[q]);
    if (!mirrored) continue;
    for (int q = 0; q < QUADS; q++) quads[q] = transpose_squares(quads[q]);
    for (int p = 0; p < PLANES; p++) {
      __m512i *place = (__m512i *)&run.column_sums[t] + p, sum = *place;
      for (int q = 0; q < QUADS; q++) sum = add_products(sum, row_state[p][q], quads[q]);
      *place = sum;
    }
  }
  __m512i planes[PLANES];
#pragma GCC unroll 3
  for (int p = 0; p < PLANES; p++)
    planes[p] = fold_lanes(fold_lanes(sums[p][0], sums[p][1]), fold_lanes(sums[p][2], sums[p][3]));
  add_planes(planes, row_sums);
}

RC_TARGET static void tiles_multiply(const rc_tile_run *run, double *row_sums) {
  if (run->column_sums)
    multiply_run(*run, true, row_sums);
  else
    multiply_run(*run, false, row_sums);
}

RC_TARGET static void tiles_collect(int tiles, rc_tile_sums *column_sums, double *sums) {
  for (int t = 0; t < tiles; t++) {
    __m512i *planes = (__m512i *)&column_sums[t];
    add_planes(planes, sums + t * RC_TILE);
    for (int p = 0; p < PLANES; p++) planes[p] = _mm512_setzero_si512();
  }
}

/* In place, because on Zen the instruction waits for whatever its destination last held. */
RC_TARGET RC_INLINE __m512d expand(__mmask8 mask, __m512d packed) {
  __asm__("vexpandpd %0, %0 %{%1%}%{z%}" : "+v"(packed) : "Yk"(mask));
  return packed;
}

RC_TARGET RC_INLINE const double *multiply_masked_run(rc_masked_run run, bool mirrored,
                                                      double sums[RC_MASK_ROWS][RC_MASK_COLUMNS]) {
  __m512d row_sums[RC_MASK_ROWS], row_state[RC_MASK_ROWS];
  for (int r = 0; r < RC_MASK_ROWS; r++) {
    row_sums[r] = _mm512_setzero_pd();
    row_state[r] = _mm512_set1_pd(run.row_state[r]);
  }
  for (int m = 0; m < run.count; m++) {
    const int left = m * RC_MASK_COLUMNS;
    const __m512d state = _mm512_loadu_pd(run.column_state + left);
    __m512d column_sums = mirrored ? _mm512_loadu_pd(run.column_sums + left) : state;

#pragma GCC unroll 4
    for (int r = 0; r < RC_MASK_ROWS; r++) {
      const uint8_t mask = ((const uint8_t *)&run.masks[m])[r];

      const __m512d weights = expand(mask, _mm512_loadu_pd(run.weights));

      __builtin_prefetch(run.weights + RC_MASKED_AHEAD);
      run.weights += __builtin_popcount(mask);
      row_sums[r] += weights * state;
      column_sums += weights * row_state[r];
    }
    if (mirrored) _mm512_storeu_pd(run.column_sums + left, column_sums);
  }

#pragma GCC unroll 4
  for (int r = 0; r < RC_MASK_ROWS; r++) _mm512_storeu_pd(sums[r], row_sums[r]);
  return run.weights;
}

RC_TARGET static const double *masked_multiply(const rc_masked_run *run,
                                               double sums[RC_MASK_ROWS][RC_MASK_COLUMNS]) {
  return run->column_sums ? multiply_masked_run(*run, true, sums)
                          : multiply_masked_run(*run, false, sums);
}

static bool patches_supported(void) {
  return __builtin_cpu_supports("avx512vbmi");
}

RC_TARGET static void patches_prepare(int tiles, const double *rounded, rc_patch_state *state) {
  enum { TILES_IN_STEP = RC_PATCH_STEP / RC_TILE };
  const __m512i by_plane = _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
  for (int t = 0; t < tiles; t++) {
    const __m512i planes = _mm512_permutexvar_epi32(by_plane, split_planes(rounded + t * RC_TILE));
    for (int p = 0; p < PLANES; p++)
      memcpy(state[t / TILES_IN_STEP].planes[p] + t % TILES_IN_STEP * RC_TILE,
             (const __m128i *)&planes + p, RC_TILE);
  }
}

__attribute__((target(RC_AVX512_FEATURES ",avx512vbmi"))) static void
patches_multiply(int count, const rc_link_patch *patches, const uint16_t *places,
                 const rc_patch_state *state, double *row_sums) {
  __m512i both[PLANES] = {0}, first[PLANES] = {0};
  for (int w = 0; w < count; w++) {
    __m512i columns = _mm512_load_si512(patches[w].columns);
    __asm__("" : "+v"(columns)); /* or GCC loads it again for each plane */
    __builtin_prefetch(patches[w + RC_PATCHES_AHEAD].columns);
    __builtin_prefetch(patches[w + RC_PATCHES_AHEAD].weights);
    const __m512i weights = _mm512_load_si512(patches[w].weights);
    const __m512i first_weights = _mm512_and_si512(weights, _mm512_set1_epi32(0xffff));
    const rc_patch_state *seen = state + places[w];
#pragma GCC unroll 3
    for (int p = 0; p < PLANES; p++) {
      const __m512i plane = _mm512_permutex2var_epi8(_mm512_load_si512(seen[0].planes[p]), columns,
                                                     _mm512_load_si512(seen[1].planes[p]));
      both[p] = add_products(both[p], plane, weights);
      first[p] = add_products(first[p], plane, first_weights);
    }
  }
  const __m512i second[PLANES] = {_mm512_sub_epi32(both[0], first[0]),
                                  _mm512_sub_epi32(both[1], first[1]),
                                  _mm512_sub_epi32(both[2], first[2])};
  add_planes(first, row_sums);
  add_planes(second, row_sums + RC_TILE);
}

const rc_kernels rc_kernels_avx512 = {.name = "avx512",
                                      .supported = supported,
                                      RC_PORTABLE_LOOPS,
                                      .tiles_from = 0.025,
                                      .tiles_prepare = tiles_prepare,
                                      .tiles_multiply = tiles_multiply,
                                      .tiles_collect = tiles_collect,
                                      .masked_multiply = masked_multiply,
                                      .patches_supported = patches_supported,
                                      .patches_prepare = patches_prepare,
                                      .patches_multiply = patches_multiply,
                                      .gram_pack = rc_avx512_gram_pack,
                                      .gram_multiply = rc_avx512_gram_multiply};
#endif
