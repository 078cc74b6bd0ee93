/* The kernel for AVX2. Its byte product saturates, so the weights are widened to 16 bits and
 * vpmaddwd multiplies them by two planes of 12 bits, or by one of 16 if the state is narrow. */
#include "kernels/avx2.h"

#ifdef RC_X86
#include "kernels/pair_loops.h"
#include "kernels/portable.h"
#include "kernels/row_loops.h"
#include "kernels/tile_loops.h"

enum { PLANES = 2, QUADS = RC_TILE / 4 };

static bool supported(void) {
  return __builtin_cpu_supports("avx2");
}

/* Each 128 bits hold four nodes: their low plane, then their high one. */
RC_TARGET static void tiles_prepare(int tiles, const double *rounded, bool narrow,
                                    rc_tile_state *state) {
  for (int t = 0; t < tiles; t++)
    for (int q = 0; q < QUADS; q++, rounded += 4) {
      const __m128i values = _mm_add_epi32(_mm256_cvtpd_epi32(_mm256_loadu_pd(rounded)),
                                           _mm_set1_epi32(narrow ? 0 : RC_STATE_OFFSET));
      ((__m128i *)&state[t])[q] = _mm_packs_epi32(
          _mm_and_si128(values, _mm_set1_epi32(narrow ? -1 : 4095)), _mm_srli_epi32(values, 12));
    }
}

/* With the intrinsic GCC regroups and copies the sums, which takes more registers than there are.
 */
RC_TARGET RC_INLINE lanes add_pairs(lanes sums, lanes a, lanes b) {
  __asm__("vpaddd %1, %0, %0" : "+x"(sums) : "x"(_mm256_madd_epi16((__m256i)a, (__m256i)b)));
  return sums;
}

RC_TARGET RC_INLINE lanes broadcast_plane(const rc_tile_state *state, int quad, int plane) {
  int64_t nodes;
  memcpy(&nodes, state->bytes + 16 * quad + 8 * plane, sizeof nodes);
  return (lanes)_mm256_set1_epi64x(nodes);
}

/* Adds both halves of each plane to four sums. */
RC_TARGET RC_INLINE void add_planes(int count, const lanes *planes, double *sums) {
  __m256d total = _mm256_loadu_pd(sums);
  for (int p = 0; p < count; p++)
    total += (_mm256_cvtepi32_pd(_mm256_castsi256_si128((__m256i)planes[p])) +
              _mm256_cvtepi32_pd(_mm256_extracti128_si256((__m256i)planes[p], 1))) *
             (1 << 12 * p);
  _mm256_storeu_pd(sums, total);
}

RC_TARGET RC_INLINE lanes pair_rows(lanes square) {
  const __m128i order = _mm_setr_epi8(0, 1, 8, 9, 2, 3, 10, 11, 4, 5, 12, 13, 6, 7, 14, 15);
  return (lanes)_mm256_shuffle_epi8((__m256i)square, _mm256_broadcastsi128_si256(order));
}

RC_TARGET RC_INLINE void multiply_run(rc_tile_run run, bool narrow, bool mirrored,
                                      double *row_sums) {
  const int count = narrow ? 1 : PLANES;
  lanes sums[QUADS][PLANES], row_state[QUADS][PLANES];
  for (int q = 0; q < QUADS; q++)
    for (int p = 0; p < count; p++) {
      sums[q][p] = broadcast(0);
      row_state[q][p] = (lanes)_mm256_permutevar8x32_epi32(
          (__m256i)broadcast_plane(run.row_state, q, p), _mm256_setr_epi32(0, 0, 0, 0, 1, 1, 1, 1));
    }
  for (ptrdiff_t t = rc_tile_run_first(&run), left = run.tiles; left > 0; left--, t += run.step)

#pragma GCC unroll 4
    for (int c = 0; c < QUADS; c++) {
      const __m128i *squares = (const __m128i *)(run.weights + t * RC_TILE_AREA);
      __builtin_prefetch(squares + c * QUADS + run.step * RC_TILES_AHEAD * QUADS * QUADS);
      lanes planes[PLANES], mirror_sums[PLANES];
      for (int p = 0; p < count; p++) {
        planes[p] = broadcast_plane(&run.column_state[t], c, p);
        if (mirrored) mirror_sums[p] = ((lanes *)&run.column_sums[t])[c * count + p];
      }
      /* Zen spreads the instructions best over its pipes in this order. */
      lanes wide[QUADS], images[QUADS];
      for (int q = 0; q < QUADS; q++) wide[q] = (lanes)_mm256_cvtepi8_epi16(squares[q * QUADS + c]);
      for (int q = 0; narrow && q < QUADS; q++) images[q] = pair_rows(wide[q]);
      for (int q = 0; q < QUADS; q++)
        for (int p = 0; p < count; p++) sums[q][p] = add_pairs(sums[q][p], planes[p], wide[q]);
      for (int q = 0; !narrow && q < QUADS; q++) images[q] = pair_rows(wide[q]);
      for (int q = 0; mirrored && q < QUADS; q++)
        for (int p = 0; p < count; p++)
          mirror_sums[p] = add_pairs(mirror_sums[p], row_state[q][p], images[q]);
      for (int p = 0; mirrored && p < count; p++)
        ((lanes *)&run.column_sums[t])[c * count + p] = mirror_sums[p];
    }
  for (int q = 0; q < QUADS; q++) {
    lanes planes[PLANES];
    for (int p = 0; p < count; p++)
      planes[p] = (lanes)_mm256_permutevar8x32_epi32((__m256i)sums[q][p],
                                                     _mm256_setr_epi32(0, 2, 4, 6, 1, 3, 5, 7));
    add_planes(count, planes, row_sums + 4 * q);
  }
}

RC_TARGET RC_INLINE void collect_planes(int tiles, int count, rc_tile_sums *column_sums,
                                        double *sums) {
  for (int t = 0; t < tiles; t++)
#pragma GCC unroll 4
    for (int c = 0; c < QUADS; c++) {
      lanes *planes = (lanes *)&column_sums[t] + c * count;
      add_planes(count, planes, sums + t * RC_TILE + 4 * c);
      for (int p = 0; p < count; p++) planes[p] = broadcast(0);
    }
}

RC_TARGET static void tiles_collect(int tiles, bool narrow, rc_tile_sums *column_sums,
                                    double *sums) {
  if (narrow)
    collect_planes(tiles, 1, column_sums, sums);
  else
    collect_planes(tiles, PLANES, column_sums, sums);
}

/* For each mask of four columns, which packed weight each takes; -1 for none. */
static const int8_t PACKED_PLACES[16][4] = {
    {-1, -1, -1, -1}, {0, -1, -1, -1}, {-1, 0, -1, -1}, {0, 1, -1, -1},
    {-1, -1, 0, -1},  {0, -1, 1, -1},  {-1, 0, 1, -1},  {0, 1, 2, -1},
    {-1, -1, -1, 0},  {0, -1, -1, 1},  {-1, 0, -1, 1},  {0, 1, -1, 2},
    {-1, -1, 0, 1},   {0, -1, 1, 2},   {-1, 0, 1, 2},   {0, 1, 2, 3}};

/* The same for halves of doubles. */
RC_TARGET RC_INLINE __m256i packed_halves(int mask) {
  int32_t bytes;
  memcpy(&bytes, PACKED_PLACES[mask], sizeof bytes);
  const __m256i places = _mm256_shuffle_epi32(_mm256_cvtepi8_epi64(_mm_cvtsi32_si128(bytes)), 0xa0);
  return _mm256_add_epi32(_mm256_slli_epi32(places, 1), _mm256_set1_epi64x((int64_t)1 << 32));
}

RC_TARGET RC_INLINE const double *multiply_masked_run(rc_masked_run run, bool mirrored,
                                                      double sums[RC_MASK_ROWS][RC_MASK_COLUMNS]) {
  __m256i sources[16], present[16];
  for (int mask = 0; mask < 16; mask++) {
    sources[mask] = packed_halves(mask);
    present[mask] = _mm256_cmpgt_epi32(sources[mask], _mm256_set1_epi32(-1));
  }
  __m256d row_sums[RC_MASK_ROWS][2] = {0};
  for (int m = 0; m < run.count; m++) {
    const int left = m * RC_MASK_COLUMNS;
    const uint32_t masks = run.masks[m];
    __m256d column_sums[2];
    __builtin_prefetch(run.weights + RC_MASKED_AHEAD);
    __builtin_prefetch(run.weights + RC_MASKED_AHEAD + 8);
    for (int half = 0; mirrored && half < 2; half++)
      column_sums[half] = _mm256_loadu_pd(run.column_sums + left + 4 * half);
#pragma GCC unroll 8
    for (int i = 0; i < 2 * RC_MASK_ROWS; i++) {
      const int mask = masks >> 4 * i & 15, r = i / 2, half = i % 2;
      const __m256i packed = _mm256_loadu_si256((const __m256i *)run.weights);
      const __m256d weights =
          _mm256_castsi256_pd(_mm256_permutevar8x32_epi32(packed, sources[mask]) & present[mask]);
      run.weights += __builtin_popcount(mask);
      row_sums[r][half] += weights * _mm256_loadu_pd(run.column_state + left + 4 * half);
      if (mirrored) column_sums[half] += weights * run.row_state[r];
    }
    for (int half = 0; mirrored && half < 2; half++)
      _mm256_storeu_pd(run.column_sums + left + 4 * half, column_sums[half]);
  }

#pragma GCC unroll 8
  for (int i = 0; i < 2 * RC_MASK_ROWS; i++)
    _mm256_storeu_pd(sums[i / 2] + i % 2 * 4, row_sums[i / 2][i % 2]);
  return run.weights;
}

RC_TARGET const double *rc_avx2_masked_multiply(const rc_masked_run *run,
                                                double sums[RC_MASK_ROWS][RC_MASK_COLUMNS]) {
  return run->column_sums ? multiply_masked_run(*run, true, sums)
                          : multiply_masked_run(*run, false, sums);
}

const rc_kernels rc_kernels_avx2 = {.name = "avx2",
                                    .supported = supported,
                                    RC_PORTABLE_LOOPS,
                                    RC_PAIR_LOOPS,
                                    RC_ROW_LOOPS,
                                    .tiles_from = 0.08,
                                    .narrow_from = {48, 24},
                                    .most_strays = RC_MOST_STRAYS,
                                    .narrow_depth = 64,
                                    .tiles_prepare = tiles_prepare,
                                    .tiles_multiply = tiles_multiply,
                                    .tiles_collect = tiles_collect,
                                    .masked_multiply = rc_avx2_masked_multiply};
#endif
