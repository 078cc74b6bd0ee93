/* The ways to store one member's part of a matrix. */
#pragma once

#include "kernels/kernel_table.h"
#include "matrix/source.h"

/* Whole stripes of 16 rows. A mirrored part is cut off before the diagonal, and each of its weights
 * also stands for its mirror image. */
typedef struct {
  rc_matrix_spec spec;
  const rc_kernels *kernels;
  rc_span stripes;
  bool mirrored;
  double links; /* as many as the source expects */
} rc_part;

/* The stripes of the whole matrix. Vectors are padded with zeros to a multiple of 16. */
static inline int rc_stripe_count(const rc_matrix_spec *spec) {
  return rc_stripes_for(spec->nodes);
}

static inline int rc_part_stripe_tiles(const rc_part *part, int stripe) {
  return part->mirrored ? stripe + 1 : rc_stripe_count(&part->spec);
}

size_t rc_part_tiles(const rc_part *part);
/* More links than the part will have, and the failure if it has them all the same. */
size_t rc_part_link_bound(const rc_part *part);
rc_status rc_part_check_links(const rc_part *part, size_t links);

typedef struct {
  const rc_part *part;
  int index, tiles;
  const void *weights; /* 16 rows, padded with zeros to whole tiles */
  size_t stride;       /* in weights */
} rc_stripe;

typedef rc_status rc_stripe_visitor(void *context, const rc_stripe *stripe);

/* What a walk over a part finds besides the stripes. */
typedef struct {
  int64_t links;    /* mirror images included */
  double *diagonal; /* filled for the rows of a mirrored part */
} rc_part_summary;

/* Shows the part's stripes in order. */
rc_status rc_part_walk(const rc_part *part, rc_stripe_visitor *visit, void *context,
                       rc_part_summary *summary);
size_t rc_part_walk_bytes(const rc_part *part);

typedef struct rc_layout {
  const char *name;
  bool uses_symmetry;
  bool (*suits)(const rc_matrix_spec *spec); /* under the kernel in use */
  size_t (*bytes)(const rc_part *part);
  /* `part` outlives the store. A store is to be released even if this fails. */
  rc_status (*pack)(const rc_part *part, rc_part_summary *summary, void **store);
  /* y += part x. With int8 weights x holds integers and the sums are exact; a layout may add a
   * constant vector to them, which the matrix takes away. y has RC_SPARE_ROWS more. */
  void (*multiply)(void *store, const double *x, double *y);
  void (*release)(void *store);
  /* Optional: a faster `multiply`, with its own constant, for x within RC_NARROW_LIMIT. */
  void (*multiply_narrow)(void *store, const double *x, double *y);
  /* With it, for a part that is the whole matrix: y += factor times a column. */
  void (*add_column)(const void *store, int column, double factor, double *y);
} rc_layout;

extern const rc_layout rc_layout_tiles, rc_layout_patches, rc_layout_masked, rc_layout_strands,
    rc_layout_sparse;

/* A row's sum from those over every eighth column, which lie `step` apart. */
static inline double rc_join_strands(const double *s, ptrdiff_t step) {
  return ((s[0] + s[4 * step]) + (s[2 * step] + s[6 * step])) +
         ((s[step] + s[5 * step]) + (s[3 * step] + s[7 * step]));
}

/* Every other product walks backwards, and so begins with the weights that are still cached. */
static inline int rc_in_turn(bool backwards, int index, int count) {
  return backwards ? count - 1 - index : index;
}

const rc_layout *rc_layout_fastest(const rc_matrix_spec *spec);
