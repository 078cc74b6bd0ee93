/* The kernel for AVX-512 with VNNI, whose vpdpbusd multiplies 64 weights by one plane. */
#include "kernels/avx512.h"

#ifdef RC_X86
enum { QUADS_AT_ONCE = 4 };
#include "kernels/byte_tiles.h"
#include "kernels/pair_loops.h"
#include "kernels/portable.h"
#include "kernels/row_loops.h"

static bool supported(void) {
  return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
         __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512vnni");
}

RC_TARGET RC_INLINE lanes as_planes(lanes bytes) {
  return bytes;
}

RC_TARGET RC_INLINE lanes add_products(lanes sums, lanes plane, lanes weights) {
  __asm__("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(plane), "v"(weights));
  return sums;
}

RC_TARGET RC_INLINE lanes transpose_squares(lanes bytes) {
  return (lanes)_mm512_shuffle_epi8((__m512i)bytes,
                                    _mm512_broadcast_i32x4(_mm_setr_epi32(RC_TRANSPOSED_SQUARE)));
}

RC_TARGET RC_INLINE lanes spread_lane(lanes words, int lane) {
  const __m512i all = (__m512i)words;
  return (lanes)(lane == 0   ? _mm512_shuffle_epi32(all, _MM_PERM_AAAA)
                 : lane == 1 ? _mm512_shuffle_epi32(all, _MM_PERM_BBBB)
                             : _mm512_shuffle_epi32(all, _MM_PERM_CCCC));
}

/* The sums of neighbouring 128 bits: those of a, then those of b. */
RC_TARGET RC_INLINE lanes fold_neighbours(lanes a, lanes b) {
  return (lanes)_mm512_shuffle_i32x4((__m512i)a, (__m512i)b, 0x88) +
         (lanes)_mm512_shuffle_i32x4((__m512i)a, (__m512i)b, 0xdd);
}

RC_TARGET RC_INLINE lanes fold_squares(const lanes quads[SQUARES]) {
  return fold_neighbours(fold_neighbours(quads[0], quads[1]), fold_neighbours(quads[2], quads[3]));
}

/* In place, because on Zen the instruction waits for whatever its destination last held. The mask
 * comes straight from memory, which spares a move between kinds of register. */
RC_TARGET RC_INLINE __m512d expand(const uint8_t *bits, __m512d packed) {
  __mmask8 mask;
  __asm__("kmovb %1, %0" : "=k"(mask) : "m"(*bits));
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
    const uint32_t masks = run.masks[m];
    __builtin_prefetch(run.weights + RC_MASKED_AHEAD);
    __builtin_prefetch(run.weights + RC_MASKED_AHEAD + 8);
#pragma GCC unroll 4
    for (int r = 0; r < RC_MASK_ROWS; r++) {
      const int before = __builtin_popcount(masks & ((1U << RC_MASK_COLUMNS * r) - 1));
      const __m512d weights =
          expand((const uint8_t *)&run.masks[m] + r, _mm512_loadu_pd(run.weights + before));
      row_sums[r] += weights * state;
      column_sums += weights * row_state[r];
    }
    run.weights += __builtin_popcount(masks);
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

/* Loads set the pace, so columns come in twos. A gather instruction takes three times as long. */
RC_TARGET static void real_links_multiply(int depth, const uint16_t *columns, const double *weights,
                                          const double *x, double *row_sums) {
  __m512d sums = _mm512_load_pd(row_sums);
  for (; depth > 0; depth--, columns += 8, weights += 8) {
    __m512d nodes = _mm512_setzero_pd();
#pragma GCC unroll 4
    for (int r = 0; r < 8; r += 2) {
      uint32_t two;
      memcpy(&two, columns + r, sizeof two);
      nodes = _mm512_mask_broadcastsd_pd(nodes, 1 << r, _mm_load_sd(x + (two & 0xffff)));
      nodes = _mm512_mask_broadcastsd_pd(nodes, 2 << r, _mm_load_sd(x + (two >> 16)));
    }
    sums += _mm512_load_pd(weights) * nodes;
  }
  _mm512_store_pd(row_sums, sums);
}

static bool patches_supported(void) {
  return __builtin_cpu_supports("avx512vbmi");
}

RC_TARGET static void patches_prepare(int tiles, const double *rounded, rc_patch_state *state) {
  enum { TILES_IN_STEP = RC_PATCH_STEP / RC_TILE };
  const __m512i by_plane = _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
  for (int t = 0; t < tiles; t++) {
    const __m512i planes =
        _mm512_permutexvar_epi32(by_plane, (__m512i)split_planes(rounded + t * RC_TILE, false));
    for (int p = 0; p < PLANES; p++)
      memcpy(state[t / TILES_IN_STEP].planes[p] + t % TILES_IN_STEP * RC_TILE,
             (const __m128i *)&planes + p, RC_TILE);
  }
}

__attribute__((target(RC_AVX512_FEATURES ",avx512vbmi"))) static void
patches_multiply(int count, const rc_link_patch *patches, const uint16_t *places,
                 const rc_patch_state *state, double *row_sums) {
  enum { STACK = RC_PATCH_STACK };
  lanes both[STACK][PLANES] = {0}, first[STACK][PLANES] = {0};
  for (int w = 0; w < count; w++) {
    lanes seen[2][PLANES];
    for (int step = 0; step < 2; step++)
      for (int p = 0; p < PLANES; p++)
        seen[step][p] = in_register(*(const lanes *)state[places[w] + step].planes[p]);
#pragma GCC unroll 2
    for (int s = 0; s < STACK; s++, patches++) {
      const lanes columns = in_register(*(const lanes *)patches->columns);
      const lanes weights = *(const lanes *)patches->weights, first_weights = weights & 0xffff;
      __builtin_prefetch(patches[RC_PATCHES_AHEAD].columns);
      __builtin_prefetch(patches[RC_PATCHES_AHEAD].weights);
#pragma GCC unroll 3
      for (int p = 0; p < PLANES; p++) {
        const lanes plane = (lanes)_mm512_permutex2var_epi8((__m512i)seen[0][p], (__m512i)columns,
                                                            (__m512i)seen[1][p]);
        both[s][p] = add_products(both[s][p], plane, weights);
        first[s][p] = add_products(first[s][p], plane, first_weights);
      }
    }
  }
#pragma GCC unroll 2
  for (int s = 0; s < STACK; s++, row_sums += RC_PATCH_ROWS) {
    const lanes second[PLANES] = {both[s][0] - first[s][0], both[s][1] - first[s][1],
                                  both[s][2] - first[s][2]};
    add_planes(PLANES, first[s], row_sums);
    add_planes(PLANES, second, row_sums + RC_TILE);
  }
}

const rc_kernels rc_kernels_avx512 = {.name = "avx512",
                                      .supported = supported,
                                      RC_PORTABLE_LOOPS,
                                      RC_PAIR_LOOPS,
                                      RC_ROW_LOOPS,
                                      .tiles_from = 0.025,
                                      /* Plain tiles wait for the third cache. */
                                      .narrow_from = {INT32_MAX, 48},
                                      .most_strays = 2,
                                      .narrow_depth = RC_TILE_DEPTH,
                                      .tiles_prepare = tiles_prepare,
                                      .tiles_multiply = tiles_multiply,
                                      .tiles_collect = tiles_collect,
                                      .masked_multiply = masked_multiply,
                                      .patches_supported = patches_supported,
                                      .patches_prepare = patches_prepare,
                                      .patches_multiply = patches_multiply,
                                      .real_patches_prepare = rc_avx512_real_patches_prepare,
                                      .real_patches_multiply = rc_avx512_real_patches_multiply,
                                      .real_links_multiply = real_links_multiply,
                                      .gram_pack = rc_avx512_gram_pack,
                                      .gram_multiply = rc_avx512_gram_multiply};
#endif
