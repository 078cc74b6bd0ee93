/* Loops written once in plain C. A kernel's file defines RC_TARGET and includes this, and the
 * compiler vectorises them for its instructions. They fix the order of every sum and fuse nothing,
 * so the bits are the same. */
#pragma once

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "kernels/draw_loop.h"
#include "kernels/kernel_table.h"

/* Adding this rounds a double to an integer, which is then in the low bits. */
#define RC_ROUNDER 0x1.8p52

RC_INLINE int64_t bits_of(double value) {
  int64_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

RC_INLINE double double_of(uint64_t bits) {
  double value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

/* min(|x|, limit), and limit for NaN. Compilers vectorise a comparison of integers more readily. */
RC_INLINE double capped_magnitude(double x, double limit) {
  const int64_t excess = bits_of(fabs(x)) - bits_of(limit);
  return double_of(bits_of(limit) + (excess & -(int64_t)(excess < 0)));
}

/* Within 4 DBL_EPSILON, relatively. With |x| = k ln(2) / 2 + r, a Pade approximant gives
 * tanh r = odd / even, and the addition theorem gives tanh |x| from that and 2^k. Each stage has
 * its own loop, because one long chain of operations would leave the processor waiting. */
enum { TANH_BATCH = 128 };
RC_TARGET RC_INLINE void batch_tanh(int count, double *restrict x) {
  _Alignas(64) double shifted[TANH_BATCH], r[TANH_BATCH], odd[TANH_BATCH], even[TANH_BATCH];
  for (int i = 0; i < count; i++) {
    const double magnitude = capped_magnitude(x[i], 20);
    shifted[i] = magnitude * (2 / M_LN2) + RC_ROUNDER;
    const double k = shifted[i] - RC_ROUNDER;
    r[i] = magnitude - k * 0x1.62e42fee00000p-2 - k * 0x1.a39ef35793c76p-34;
  }
  for (int i = 0; i < count; i++) {
    const double square = r[i] * r[i];
    odd[i] = r[i] + r[i] * square * (1260. / 10395 + square * (21. / 10395));
    even[i] = 1 + square * (4725. / 10395 + square * (210. / 10395 + square * (1. / 10395)));
  }
  for (int i = 0; i < count; i++) {
    const double power = double_of(((uint64_t)bits_of(shifted[i]) + 1023) << 52);
    const double below = power - 1, above = power + 1;
    const double value = (below * even[i] + above * odd[i]) / (above * even[i] + below * odd[i]);
    const int64_t nan_mask = -(int64_t)(bits_of(fabs(x[i])) > bits_of(INFINITY));
    x[i] = double_of(bits_of(copysign(value, x[i])) | nan_mask);
  }
}

RC_TARGET static inline void portable_update(const rc_update *update, const double *input,
                                             double *restrict product, double *restrict state) {
  const int nodes = update->nodes;
  const double unit = update->unit, gain = update->gain, leak = update->leak;
  for (int i = 0; i < nodes; i++)
    product[i] = gain * (unit * product[i]) + (update->bias ? update->bias[i] : 0);
  for (int k = 0; k < update->inputs; k++) {
    const double *weights = update->input_weights + (size_t)k * nodes, value = input[k];
    for (int i = 0; i < nodes; i++) product[i] += weights[i] * value;
  }
  for (int i = 0; i < nodes; i += TANH_BATCH)
    batch_tanh(RC_MIN(TANH_BATCH, nodes - i), product + i);
  for (int i = 0; i < nodes; i++) state[i] = (1 - leak) * state[i] + leak * product[i];
}

/* A choice by bit mask, since one by branch is not vectorised. */
RC_INLINE double feature(int64_t node, double value) {
  const int64_t odd = -(node & 1);
  return value * double_of((bits_of(value) & odd) | (bits_of(1) & ~odd));
}

RC_TARGET static inline void portable_features(int nodes, const double *state, double *features) {
  for (int64_t i = 0; i < nodes; i++) features[i] = feature(i, state[i]);
}

RC_TARGET static inline double portable_readout(int nodes, const double *weights,
                                                const double *state) {
  enum { SUMS = 32 };
  double sums[SUMS] = {0};
  int i = 0;
  for (; i + SUMS <= nodes; i += SUMS)
    for (int64_t j = 0; j < SUMS; j++) sums[j] += weights[i + j] * feature(j, state[i + j]);
  for (int64_t j = 0; j < nodes - i; j++) sums[j] += weights[i + j] * feature(j, state[i + j]);
  for (int half = SUMS / 2; half > 0; half /= 2)
    for (int j = 0; j < half; j++) sums[j] += sums[j + half];
  return sums[0];
}

RC_TARGET static inline void portable_round_state(int nodes, const double *state,
                                                  double *restrict rounded) {
  for (int i = 0; i < nodes; i++)
    rounded[i] =
        copysign(capped_magnitude(state[i], 1), state[i]) * RC_STATE_UNIT + RC_ROUNDER - RC_ROUNDER;
}

RC_INLINE double rounded_feature(double value) {
  const double scale = 1 << RC_GRAM_BITS, unit = 1 / scale;
  return (copysign(capped_magnitude(value, 1 - unit), value) * scale + RC_ROUNDER - RC_ROUNDER) *
         unit;
}

RC_TARGET static inline void portable_round_features(int count, const double *values,
                                                     double *restrict rounded) {
  for (int i = 0; i < count; i++) rounded[i] = rounded_feature(values[i]);
}

RC_TARGET static inline void portable_round_to_floats(int count, const double *values,
                                                      float *restrict rounded) {
  for (int i = 0; i < count; i++) rounded[i] = (float)rounded_feature(values[i]);
}

static inline const double *portable_masked_multiply(const rc_masked_run *run,
                                                     double sums[RC_MASK_ROWS][RC_MASK_COLUMNS]) {
  const double *weights = run->weights;
  memset(sums, 0, RC_MASK_ROWS * sizeof *sums);
  for (int m = 0; m < run->count; m++)
    for (uint32_t mask = run->masks[m]; mask; mask &= mask - 1, weights++) {
      const int bit = __builtin_ctz(mask), r = bit / RC_MASK_COLUMNS, c = bit % RC_MASK_COLUMNS;
      sums[r][c] += *weights * run->column_state[m * RC_MASK_COLUMNS + c];
      if (run->column_sums)
        run->column_sums[m * RC_MASK_COLUMNS + c] += *weights * run->row_state[r];
    }
  return weights;
}

RC_TARGET static inline void portable_start_sums(int nodes, const double *diagonal, const double *x,
                                                 const double *offset, double *restrict sums) {
  for (int i = 0; i < nodes; i++) sums[i] = diagonal[i] * x[i] + offset[i];
}

RC_TARGET static inline void portable_words_to_int8(const uint32_t *words, double density,
                                                    int8_t *restrict weights) {
  for (int i = 0; i < RC_DRAW_AREA; i++)
    weights[i] = rc_int8_weight(rc_link_quantile(words[i], density));
}

RC_TARGET static inline void portable_words_to_float64(const uint32_t *words,
                                                       const uint32_t *low_words, double density,
                                                       double *restrict weights) {
  for (int i = 0; i < RC_DRAW_AREA; i++) {
    const double coarse = rc_link_quantile(words[i], density);
    const double weight = 2 * (coarse + 0x1p-31 * rc_link_quantile(low_words[i], density)) - 1;
    const int64_t linked = -(int64_t)(bits_of(coarse) < bits_of(1));
    weights[i] = double_of(bits_of(copysign(capped_magnitude(weight, 1), weight)) & linked);
  }
}

#define RC_PORTABLE_LOOPS                                                                          \
  .draw_words = draw_words, .words_to_int8 = portable_words_to_int8,                               \
  .words_to_float64 = portable_words_to_float64, .update = portable_update,                        \
  .features = portable_features, .readout = portable_readout, .round_state = portable_round_state, \
  .start_sums = portable_start_sums, .round_features = portable_round_features,                    \
  .round_to_floats = portable_round_to_floats
