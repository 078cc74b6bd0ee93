/* The inner loops, one table for each instruction set. Every table gives the same bits. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/random.h"
#include "kernels/operands.h"

#if defined(__x86_64__)
#define RC_X86 1
#if __GNUC__ >= 11 || __clang_major__ >= 13
#define RC_AVXVNNI 1
#endif
#elif defined(__AARCH64EL__)
#define RC_NEON 1
#endif

#define RC_INLINE static inline __attribute__((always_inline))

enum {
  RC_STATE_UNIT = (1 << 23) - 1, /* what a state of 1 is rounded to */
  RC_STATE_OFFSET = 1 << 23,     /* makes a rounded state unsigned */
  RC_NARROW_LIMIT = INT16_MAX,   /* of the integers in a narrow vector */
  RC_DRAW_EDGE = 64,             /* one random stream fills a square of this edge */
  RC_DRAW_AREA = RC_DRAW_EDGE * RC_DRAW_EDGE,
  RC_TILE = 16, /* the edge of a tile, and the height of a stripe */
  RC_TILE_AREA = RC_TILE * RC_TILE,
};

static inline int rc_stripes_for(int nodes) {
  return (nodes + RC_TILE - 1) / RC_TILE;
}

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

/* That shuffle, as four words. */
#define RC_TRANSPOSED_SQUARE 0x0c080400, 0x0d090501, 0x0e0a0602, 0x0f0b0703

/* Room for what a kernel keeps for the 16 nodes of a tile's edge, in a form of its own. */
typedef struct {
  _Alignas(64) uint8_t bytes[64];
} rc_tile_state;
typedef struct {
  _Alignas(64) int32_t lanes[64];
} rc_tile_sums;

/* The kernels prefetch this many tiles ahead, so the weights need that margin on both sides. */
enum { RC_TILES_AHEAD = 8 };
/* The column sums of this many stripes fit 32 bits, even at 12 bits a plane. */
enum { RC_TILE_DEPTH = 256 };

/* Stripes of tiles that begin in one column. Those of a symmetric matrix also act as their mirror
 * images. */
typedef struct {
  const int8_t *weights;
  const size_t *start; /* of each stripe in `weights`, in tiles; then the end */
  int stripes;
  int step; /* 1, or -1 to start with the last tile */
  bool narrow;
  const rc_tile_state *column_state, *row_state;
  rc_tile_sums *column_sums; /* takes the mirror images' products; NULL if there are none */
} rc_tile_block;

enum {
  RC_PATCH_WIDTH = 128,
  RC_PATCH_STEP = 64,
  RC_PATCH_ROWS = 2 * RC_TILE,
  RC_PATCH_DEPTH = 2,
  RC_PATCH_STACK = 2, /* int8 patches above each other, which load the state once */
  RC_SPARE_ROWS = RC_PATCH_STACK * RC_PATCH_ROWS - RC_TILE, /* which a stack may overhang */
  RC_PATCHES_AHEAD = 16                                     /* are prefetched */
};

/* Two links for each row of two stripes; spare ones have weight 0. */
typedef struct {
  _Alignas(64) uint8_t columns[RC_PATCH_ROWS * RC_PATCH_DEPTH]; /* from the patch's left edge */
  int8_t weights[RC_PATCH_ROWS * RC_PATCH_DEPTH];
} rc_link_patch;

/* Rows r and r + 16 share 32 bits. */
static inline int rc_patch_slot(int row) {
  return (row % RC_TILE * 2 + row / RC_TILE) * RC_PATCH_DEPTH;
}

/* The three byte planes of the nodes in one step of a patch. */
typedef struct {
  _Alignas(64) uint8_t planes[3][RC_PATCH_STEP];
} rc_patch_state;

struct rc_real_patch;
struct rc_real_patch_state;

enum { RC_MASK_ROWS = 4, RC_MASK_COLUMNS = 8, RC_MASKED_AHEAD = 256 /* weights prefetched */ };

/* Four rows of float64 links. Each mask covers 8 columns, a byte for each row, and the weights come
 * in the order of the bits. */
typedef struct {
  const uint32_t *masks;
  int count;
  const double *weights;
  const double *column_state, *row_state;
  double *column_sums; /* takes the mirror images' products, row by row; NULL if there are none */
} rc_masked_run;

/* RC_GRAM_EDGE rows of a factor, RC_GRAM_DEPTH deep. Each word holds two depths of one row: their
 * high 12 bits, their low 12 bits, or the sum of both. */
typedef struct {
  _Alignas(64) int32_t pairs[RC_GRAM_EDGE / 16][RC_GRAM_DEPTH / 2][3][16];
} rc_gram_block;

/* Two columns of 16-bit integers, for the 16 rows of a stripe. */
typedef union {
  _Alignas(64) int32_t words[RC_TILE];
  int16_t halves[RC_TILE][2];
} rc_pairs;

enum { RC_MOST_STRAYS = 12 };
/* A basis is layers of so many vectors. A layer holds its pairs stripe by stripe. */
enum { RC_LAYER = 8, RC_LAYERS = 3, RC_PAIRS_AHEAD = 16 /* are prefetched */ };

enum { RC_ROW_BLOCK = 8, RC_ROW_RUN = 8, RC_ROW_VECTORS = 3 };

/* RC_ROW_BLOCK rows, whose width is a multiple of RC_ROW_RUN. */
typedef struct {
  const float *values;
  int width;
} rc_row_block;

typedef struct {
  const char *name;
  bool (*supported)(void);

  /* Word w of Philox block b, counted from the stream's position, goes to w AREA / 4 + b. */
  void (*draw_words)(const rc_random *stream, uint32_t *words);
  void (*words_to_int8)(const uint32_t *words, double density, int8_t *weights);
  void (*words_to_float64)(const uint32_t *words, const uint32_t *low_words, double density,
                           double *weights);

  void (*update)(const rc_update *update, const double *input, double *product, double *state);
  void (*features)(int nodes, const double *state, double *features);
  /* weights . f(state) */
  double (*readout)(int nodes, const double *weights, const double *state);

  /* Whole multiples of 1 / RC_STATE_UNIT, as integers; anything outside [-1, 1] becomes +-1. */
  void (*round_state)(int nodes, const double *state, double *rounded);
  /* sums = diagonal x + offset */
  void (*start_sums)(int nodes, const double *diagonal, const double *x, const double *offset,
                     double *sums);

  /* The tiles in a mean stripe from which narrow ones repay the reading of a basis, if they are
   * plain and if they are mirrored. */
  int narrow_from[2];
  int most_strays;   /* the single columns that a narrow product saves the time for */
  int narrow_depth;  /* the stripes whose narrow column sums fit 32 bits */
  double tiles_from; /* the density from which tiles beat the sparse layout */
  /* The tiles multiply `rounded` plus a constant of the kernel's, which may depend on `narrow`. */
  void (*tiles_prepare)(int tiles, const double *rounded, bool narrow, rc_tile_state *state);
  /* Adds to the row sums. */
  void (*tiles_multiply)(const rc_tile_block *block, double *row_sums);
  /* Adds the column sums to `sums`, and clears them. */
  void (*tiles_collect)(int tiles, bool narrow, rc_tile_sums *column_sums, double *sums);

  /* Sets sums[r][c] to row r's sum over the columns c, c + 8, ... Returns the end of the weights.
   */
  const double *(*masked_multiply)(const rc_masked_run *run,
                                   double sums[RC_MASK_ROWS][RC_MASK_COLUMNS]);

  /* Optional. The patches multiply rounded + RC_STATE_OFFSET; `places` count steps, and
   * there is one for each of the `count` stacks. */
  bool (*patches_supported)(void);
  void (*patches_prepare)(int tiles, const double *rounded, rc_patch_state *state);
  void (*patches_multiply)(int count, const rc_link_patch *patches, const uint16_t *places,
                           const rc_patch_state *state, double *row_sums);
  /* Offered with them; see real_patch.h. Each row's sum goes on link by link. */
  void (*real_patches_prepare)(int count, const double *x, struct rc_real_patch_state *state);
  void (*real_patches_multiply)(int count, const struct rc_real_patch *patches,
                                const uint16_t *places, const struct rc_real_patch_state *state,
                                double *row_sums);
  /* Optional. Eight rows side by side each add `depth` links to their sums, one by one. */
  void (*real_links_multiply)(int depth, const uint16_t *columns, const double *weights,
                              const double *x, double *row_sums);

  /* As gram.h describes; floats hold the result exactly. */
  void (*round_features)(int count, const double *values, double *rounded);
  void (*round_to_floats)(int count, const double *values, float *rounded);
  /* With RC_ROW_VECTORS vectors of the block's width, and as many products or factors for each row.
   * The second adds to the vectors, and prefetches the next block. */
  void (*rows_multiply)(rc_row_block block, const double *vectors, double *products);
  void (*rows_combine)(rc_row_block block, const double *factors, double *vectors);
  /* Optional, for where integers beat BLAS. `corner` is at most one block. */
  void (*gram_pack)(const rc_gram_factor *corner, rc_gram_block *block);
  void (*gram_multiply)(const rc_gram_block *rows, const rc_gram_block *columns, int row_count,
                        int column_count, double *sums, size_t stride);

  /* to = from + scale (the layers' vectors) factors. True if that is narrow. */
  bool (*pairs_combine)(int stripes, int layers, const rc_pairs *vectors, const int32_t *factors,
                        double scale, const double *from, double *to);
} rc_kernels;

extern const rc_kernels rc_kernels_generic, rc_kernels_avx2, rc_kernels_avxvnni, rc_kernels_avx512,
    rc_kernels_neon;

/* The table in use. If RC_KERNEL is wrong, which rc_kernel_name reports, it is the generic one. */
const rc_kernels *rc_kernels_chosen(void);
