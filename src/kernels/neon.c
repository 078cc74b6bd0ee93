/* The kernel for ARM with the dot-product instructions.
 *
 * To add a kernel, copy this file and set RC_TARGET and RC_VECTOR_BYTES. Rewrite `supported` and
 * the operations that portable.h, pair_loops.h and byte_tiles.h only declare; without a dot
 * product of bytes, write multiply_run and two tiles_ functions, as avx2.c does. Declare the table
 * in kernel_table.h and list it in kernel.c, whereupon the tests demand the same bits of it. Set
 * its tiles_from to the crossover that bench_kernels shows; the one here is an estimate. */
#include "kernels/kernel_table.h"

#ifdef RC_NEON
#include <arm_neon.h>
#include <sys/auxv.h>

#define RC_TARGET
#define RC_VECTOR_BYTES 16
enum { QUADS_AT_ONCE = 4 };
#include "kernels/byte_tiles.h"
#include "kernels/pair_loops.h"
#include "kernels/portable.h"
#include "kernels/row_loops.h"

static bool supported(void) {
  return getauxval(AT_HWCAP) & HWCAP_ASIMDDP;
}

RC_INLINE lanes add_pairs(lanes sums, lanes a, lanes b) {
  const int16x8_t left = (int16x8_t)a, right = (int16x8_t)b;
  return sums + (lanes)vpaddq_s32(vmull_s16(vget_low_s16(left), vget_low_s16(right)),
                                  vmull_high_s16(left, right));
}

/* sdot takes signed bytes on both sides, so each loses 128. */
RC_INLINE lanes as_planes(lanes bytes) {
  return (lanes)veorq_u8((uint8x16_t)bytes, vdupq_n_u8(128));
}

/* The intrinsic needs a target attribute, which compilers spell differently and which clashes with
 * a user's -mcpu. So only the assembler is allowed more. */
#ifdef __ARM_FEATURE_DOTPROD
#define SDOT "sdot"
#else
#define SDOT ".arch armv8.4-a+sve\nsdot"
#endif

RC_INLINE lanes add_products(lanes sums, lanes plane, lanes weights) {
  __asm__(SDOT " %0.4s, %1.16b, %2.16b" : "+w"(sums) : "w"(plane), "w"(weights));
  return sums;
}

RC_INLINE lanes transpose_squares(lanes bytes) {
  return (lanes)vqtbl1q_u8((uint8x16_t)bytes, (uint8x16_t)(lanes){RC_TRANSPOSED_SQUARE});
}

RC_INLINE lanes spread_lane(lanes words, int lane) {
  return broadcast(words[lane]);
}

RC_INLINE lanes fold_squares(const lanes quads[SQUARES]) {
  return quads[0];
}

const rc_kernels rc_kernels_neon = {.name = "neon",
                                    .supported = supported,
                                    RC_PORTABLE_LOOPS,
                                    RC_PAIR_LOOPS,
                                    RC_ROW_LOOPS,
                                    .tiles_from = 0.1, /* from counting instructions; not timed */
                                    .narrow_from = {96, 48},
                                    .most_strays = RC_MOST_STRAYS,
                                    .narrow_depth = RC_TILE_DEPTH,
                                    .tiles_prepare = tiles_prepare,
                                    .tiles_multiply = tiles_multiply,
                                    .tiles_collect = tiles_collect,
                                    .masked_multiply = portable_masked_multiply};
#endif
