/* The inner loops, one table for each instruction set. Every table gives the same bits. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "rc/kernel.h"
#include "rc/random.h"

#if defined(__x86_64__)
#define RC_X86 1
#endif

enum {
  RC_STATE_UNIT = (1 << 23) - 1, /* what a state of 1 is rounded to */
  RC_STATE_OFFSET = 1 << 23,     /* makes a rounded state unsigned */
  RC_DRAW_EDGE = 64,             /* one random stream fills a square of this edge */
  RC_DRAW_AREA = RC_DRAW_EDGE * RC_DRAW_EDGE,
  RC_TILE = 16, /* the edge of a tile, and the height of a stripe */
  RC_TILE_AREA = RC_TILE * RC_TILE,
};

/* A position is linked if this is below 1, and it is then uniform in [0, 1). */
static inline double rc_link_quantile(uint32_t word, double density) {
  return (int32_t)(word >> 1) * (0x1p-31 / density);
}

/* -127..-1, 1..127 for a quantile in [0, 1), and 0 beyond. */
static inline int8_t rc_int8_weight(double quantile) {
  const int level = (int)(quantile * 254);
  return (int8_t)(level < 254 ? level - 127 + (level >= 127) : 0);
}

/* A tile of int8 weights is 4 x 4 squares of 4 x 4 weights, so that a byte shuffle within 128 bits
 * transposes each square. */
static inline int rc_tile_index(int row, int column) {
  return row / 4 * 64 + column / 4 * 16 + row % 4 * 4 + column % 4;
}

/* What a kernel keeps for the 16 nodes of a tile's edge, in a form of its own. */
typedef struct {
  _Alignas(64) uint8_t bytes[192];
} rc_tile_state;
typedef struct {
  _Alignas(64) int32_t lanes[64];
} rc_tile_sums;

/* Tiles that lie side by side. Those of a symmetric matrix also act as their mirror images. */
typedef struct {
  const int8_t *weights;
  int tiles;
  const rc_tile_state *column_state, *row_state;
  rc_tile_sums *column_sums; /* takes the mirror images' products; NULL if there are none */
} rc_tile_run;

typedef struct {
  const char *name;
  bool (*supported)(void);

  /* Word w of Philox block b, counted from the stream's position, goes to w AREA / 4 + b. */
  void (*draw_words)(const rc_random *stream, uint32_t *words);
  void (*words_to_int8)(const uint32_t *words, double density, int8_t *weights);

  void (*update)(const rc_update *update, const double *input, double *product, double *state);
  void (*features)(int nodes, const double *state, double *features);
  /* weights . f(state) */
  double (*readout)(int nodes, const double *weights, const double *state);

  /* Whole multiples of 1 / RC_STATE_UNIT, as integers; anything outside [-1, 1] becomes +-1. */
  void (*round_state)(int nodes, const double *state, double *rounded);
  void (*unround)(int nodes, const double *sums, double *product);

  /* The tiles multiply rounded + RC_STATE_OFFSET. */
  void (*tiles_prepare)(int tiles, const double *rounded, rc_tile_state *state);
  /* Adds to the 16 row sums. */
  void (*tiles_multiply)(const rc_tile_run *run, double *row_sums);
  /* Adds the column sums to `sums`, and clears them. */
  void (*tiles_collect)(int tiles, rc_tile_sums *column_sums, double *sums);
} rc_kernels;

extern const rc_kernels rc_kernels_generic, rc_kernels_avx2, rc_kernels_avx512;

/* The table in use. If RC_KERNEL is wrong, which rc_kernel_name reports, it is the generic one. */
const rc_kernels *rc_kernels_chosen(void);
