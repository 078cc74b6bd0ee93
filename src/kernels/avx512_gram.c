/* The Gram matrix on AVX-512 VNNI. With x = 2^12 high + low, Karatsuba's identity needs three
 * products of 16-bit integers for each of float64, and vpdpwssd makes four times as many. */
#include "kernels/avx512.h"

#ifdef RC_X86
#include "base/memory.h"

enum { HIGH, LOW, BOTH, LIMBS };
enum { HALVES = RC_GRAM_EDGE / 16, COLUMNS = 4 };

/* Rows beyond the matrix, and depths too, read as zero. */
RC_TARGET RC_INLINE __m512i load_integers(const rc_gram_factor *corner, int first_row, int depth) {
  const uint32_t present = depth < corner->depth ? _bzhi_u32(~0U, corner->rows) >> first_row : 0;
  const __m256i steps = _mm256_mullo_epi32(_mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7),
                                           _mm256_set1_epi32((int)corner->row_step));
  __m256i integers[2] = {0};
  for (int i = 0; i < 2; i++) {
    const __mmask8 mask = present >> 8 * i;
    if (!mask) continue;
    const double *first =
        corner->values + (first_row + 8 * i) * corner->row_step + depth * corner->depth_step;
    __builtin_prefetch(first + RC_GRAM_EDGE, 0, 2);
    const __m512d values = corner->row_step == 1 ? _mm512_maskz_loadu_pd(mask, first)
                                                 : _mm512_mask_i32gather_pd(_mm512_setzero_pd(),
                                                                            mask, steps, first, 8);
    integers[i] = _mm512_cvtpd_epi32(values * 0x1p23);
  }
  return _mm512_inserti64x4(_mm512_castsi256_si512(integers[0]), integers[1], 1);
}

RC_TARGET RC_INLINE __m512i pair_up(__m512i even, __m512i odd) {
  return _mm512_mask_blend_epi16(0xaaaaaaaa, even, _mm512_slli_epi32(odd, 16));
}

RC_TARGET void rc_avx512_gram_pack(const rc_gram_factor *corner, rc_gram_block *block) {
  for (int pair = 0; pair < RC_GRAM_DEPTH / 2; pair++)
    for (int half = 0; half < HALVES; half++) {
      __m512i high[2], low[2];
      for (int i = 0; i < 2; i++) {
        const __m512i x = load_integers(corner, 16 * half, 2 * pair + i);
        low[i] = _mm512_srai_epi32(_mm512_slli_epi32(x, 20), 20);
        high[i] = _mm512_srai_epi32(_mm512_sub_epi32(x, low[i]), 12);
      }
      const __m512i highs = pair_up(high[0], high[1]), lows = pair_up(low[0], low[1]);
      _mm512_store_si512(block->pairs[half][pair][HIGH], highs);
      _mm512_store_si512(block->pairs[half][pair][LOW], lows);
      _mm512_store_si512(block->pairs[half][pair][BOTH], _mm512_add_epi16(highs, lows));
    }
}

/* For each limb, the sums of its products in COLUMNS columns; for BOTH, less those of the others.
 */
typedef struct {
  _Alignas(64) int32_t of[LIMBS][COLUMNS * RC_GRAM_EDGE];
} limb_sums;

/* Not inlined, so that the registers are the products' alone. */
RC_TARGET __attribute__((noinline)) static void multiply_limbs(const rc_gram_block *rows,
                                                               const rc_gram_block *columns,
                                                               int left, limb_sums *results) {
  enum { PRODUCTS = LIMBS * COLUMNS * HALVES };
  lanes products[PRODUCTS];
#pragma GCC unroll 24
  for (int i = 0; i < PRODUCTS; i++) products[i] = broadcast(0);
  const int32_t *words = (const int32_t *)columns->pairs[left / 16] + left % 16;
  const char *next_rows = (const char *)(rows + 1) + sizeof *rows / RC_GRAM_EDGE * left;
  for (int pair = 0; pair < RC_GRAM_DEPTH / 2; pair++) {
    __builtin_prefetch(next_rows + sizeof(int32_t[LIMBS][COLUMNS]) * pair, 0, 2);
#pragma GCC unroll 12
    for (int i = 0; i < LIMBS * COLUMNS; i++) {
      const int limb = i / COLUMNS;
      const lanes column = broadcast(words[(pair * LIMBS + limb) * 16 + i % COLUMNS]);
      products[HALVES * i] =
          add_pairs(products[HALVES * i], *(const lanes *)rows->pairs[0][pair][limb], column);
      products[HALVES * i + 1] =
          add_pairs(products[HALVES * i + 1], *(const lanes *)rows->pairs[1][pair][limb], column);
    }
  }
#pragma GCC unroll 8
  for (int i = 0; i < COLUMNS * HALVES; i++) {
    const lanes high = products[HIGH * COLUMNS * HALVES + i],
                low = products[LOW * COLUMNS * HALVES + i];
    ((lanes *)results->of[HIGH])[i] = high;
    ((lanes *)results->of[LOW])[i] = low;
    ((lanes *)results->of[BOTH])[i] = (lanes)_mm512_sub_epi32(
        (__m512i)products[BOTH * COLUMNS * HALVES + i], (__m512i)(high + low));
  }
}

RC_TARGET RC_INLINE __m512d eight_at(const int32_t *integers) {
  return _mm512_cvtepi32_pd(_mm256_load_si256((const __m256i *)integers));
}

/* Only the last addition rounds. */
RC_TARGET RC_INLINE void add_limbs(const limb_sums *limbs, int first, __mmask8 present,
                                   double *sums) {
  const __m512d shift = _mm512_set1_pd(0x1p12);
  __m512d total =
      _mm512_fmadd_pd(eight_at(limbs->of[HIGH] + first), shift, eight_at(limbs->of[BOTH] + first));
  total = _mm512_fmadd_pd(total, shift, eight_at(limbs->of[LOW] + first));
  total = _mm512_fmadd_pd(total, _mm512_set1_pd(0x1p-46), _mm512_maskz_loadu_pd(present, sums));
  _mm512_mask_storeu_pd(sums, present, total);
}

RC_TARGET void rc_avx512_gram_multiply(const rc_gram_block *rows, const rc_gram_block *columns,
                                       int row_count, int column_count, double *sums,
                                       size_t stride) {
  const uint32_t present = _bzhi_u32(~0U, row_count);
  limb_sums limbs[RC_GRAM_EDGE / COLUMNS];
  for (int left = 0; left < column_count; left += COLUMNS) {
    for (int c = left; c < RC_MIN(left + COLUMNS, column_count); c++)
      for (int row = 0; row < RC_GRAM_EDGE; row += 8) __builtin_prefetch(sums + c * stride + row);
    multiply_limbs(rows, columns, left, &limbs[left / COLUMNS]);
  }
  for (int c = 0; c < column_count; c++)
#pragma GCC unroll 4
    for (int row = 0; row < RC_GRAM_EDGE; row += 8)
      add_limbs(&limbs[c / COLUMNS], c % COLUMNS * RC_GRAM_EDGE + row, present >> row,
                sums + c * stride + row);
}
#endif
