/* One permutation chooses among 128 bytes but only 16 doubles. So the state is cut into planes of
 * bytes, each plane is permuted, and the doubles are put together again. */
#include "kernels/avx512.h"
#include "kernels/real_patch.h"

#ifdef RC_X86
#define VBMI __attribute__((target(RC_AVX512_FEATURES ",avx512vbmi")))
#define UNROLLED _Pragma("GCC unroll 8")

enum { PLANES = sizeof(double), WIDTH = 8, ROW_VECTORS = RC_PATCH_ROWS / WIDTH };

VBMI void rc_avx512_real_patches_prepare(int count, const double *x, rc_real_patch_state *state) {
  _Alignas(64) uint8_t places[2][64];
  for (int i = 0; i < 64; i++) places[0][i] = (uint8_t)(2 * i), places[1][i] = (uint8_t)(2 * i + 1);
  const __m512i even = _mm512_load_si512(places[0]), odd = _mm512_load_si512(places[1]);
  for (; count > 0; count -= RC_PATCH_STEP, x += RC_PATCH_STEP, state++) {
    const uint64_t present = count < RC_PATCH_STEP ? ((uint64_t)1 << count) - 1 : UINT64_MAX;
    __m512i bytes[PLANES], split[PLANES];
    UNROLLED for (int v = 0; v < PLANES; v++) {
      bytes[v] = _mm512_maskz_loadu_epi64((__mmask8)(present >> WIDTH * v), x + WIDTH * v);
    }
    UNROLLED for (int stride = 1; stride < PLANES; stride *= 2) {
      UNROLLED for (int v = 0; v < PLANES; v += 2) {
        split[v / 2] = _mm512_permutex2var_epi8(bytes[v], even, bytes[v + 1]);
        split[(PLANES + v) / 2] = _mm512_permutex2var_epi8(bytes[v], odd, bytes[v + 1]);
      }
      UNROLLED for (int v = 0; v < PLANES; v++) bytes[v] = split[v];
    }
    UNROLLED for (int p = 0; p < PLANES; p++) _mm512_store_si512(state->planes[p], bytes[p]);
  }
}

/* Vector v gets the doubles from bytes 2 v and 2 v + 1 of each 16. */
VBMI RC_INLINE void join_planes(__m512i vectors[PLANES]) {
  __m512i words[4][2], halves[2][4];
  UNROLLED for (int i = 0; i < 4; i++) {
    words[i][0] = _mm512_unpacklo_epi8(vectors[2 * i], vectors[2 * i + 1]);
    words[i][1] = _mm512_unpackhi_epi8(vectors[2 * i], vectors[2 * i + 1]);
  }
  UNROLLED for (int i = 0; i < 4; i++) {
    const __m512i low = words[i / 2 * 2][i % 2], high = words[i / 2 * 2 + 1][i % 2];
    halves[i / 2][i % 2 * 2] = _mm512_unpacklo_epi16(low, high);
    halves[i / 2][i % 2 * 2 + 1] = _mm512_unpackhi_epi16(low, high);
  }
  UNROLLED for (int i = 0; i < 4; i++) {
    vectors[2 * i] = _mm512_unpacklo_epi32(halves[0][i], halves[1][i]);
    vectors[2 * i + 1] = _mm512_unpackhi_epi32(halves[0][i], halves[1][i]);
  }
}

VBMI void rc_avx512_real_patches_multiply(int count, const rc_real_patch *patches,
                                          const uint16_t *places, const rc_real_patch_state *state,
                                          double *row_sums) {
  doubles sums[ROW_VECTORS];
  UNROLLED for (int v = 0; v < ROW_VECTORS; v++) sums[v] = ((doubles *)row_sums)[v];
  for (int w = 0; w < count; w++) {
    const __m512i columns = (__m512i)in_register(*(const lanes *)patches[w].columns);
    const rc_real_patch_state *seen = state + places[w];
    __m512i nodes[PLANES];
    UNROLLED for (int p = 0; p < PLANES; p++) {
      nodes[p] = _mm512_permutex2var_epi8(_mm512_load_si512(seen[0].planes[p]), columns,
                                          _mm512_load_si512(seen[1].planes[p]));
    }
    join_planes(nodes);
    UNROLLED for (int v = 0; v < PLANES; v++) {
      __builtin_prefetch((const doubles *)patches[w + RC_REAL_PATCHES_AHEAD].weights + v);
      sums[v % ROW_VECTORS] += ((const doubles *)patches[w].weights)[v] * (doubles)nodes[v];
    }
  }
  UNROLLED for (int v = 0; v < ROW_VECTORS; v++)((doubles *)row_sums)[v] = sums[v];
}
#endif
