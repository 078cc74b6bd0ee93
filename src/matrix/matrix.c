/* The density chooses a layout. For int8 these are sparse (3 bytes a link), patches (2.5 or
 * more, with VBMI) and tiles (1 a position); for float64, sparse and strands (10 or more a link)
 * and masked (8 a link and a bit a position). The crossovers were measured at 2000 nodes on Zen 5.
 * Members of a group hold equal shares of the rows, or of a symmetric matrix's triangle if all
 * their layouts can. */
#include "matrix/matrix.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "matrix/own_matrix.h"
#include "matrix/part_links.h"
#include "matrix/patch_queue.h"
#include "matrix/radius.h"
#include "subspace/product.h"

/* With fewer links a row, a directed matrix may have nodes that lie on no cycle, or long loops. */
enum { CONNECTED_DEGREE = 16, CONNECTED_PATTERN_DEGREE = 32 };

struct rc_matrix {
  rc_part part;
  const rc_group *group;
  const rc_layout *layout;
  void *store;
  rc_part_summary summary;
  double *x, *y;      /* padded */
  double *offsets[2]; /* take away the constant that the layout adds: for any x, for a narrow one */
  rc_subspace_product shortcut;
};

void rc_matrix_draw_rows(const rc_matrix_spec *spec, rc_span rows, void *weights) {
  rc_region_fill(spec, rows, spec->nodes, spec->nodes, weights);
}

rc_status rc_matrix_degrees(const rc_matrix_spec *spec, const rc_group *group, int32_t *degrees) {
  const size_t row_bytes = spec->nodes * rc_weight_bytes(spec);
  const rc_span own = rc_group_share(group, group->member, spec->nodes);
  RC_AUTO char *band = NULL;
  RC_ALLOCATE(band, RC_DRAW_EDGE * row_bytes);
  for (int i = 0; i < own.count; i++) {
    if (i % RC_DRAW_EDGE == 0)
      rc_matrix_draw_rows(spec, (rc_span){own.first + i, RC_MIN(RC_DRAW_EDGE, own.count - i)},
                          band);
    degrees[own.first + i] = rc_count_links(spec, band + i % RC_DRAW_EDGE * row_bytes, spec->nodes);
  }
  group->exchange(group, degrees, spec->nodes, sizeof *degrees);
  return RC_OK;
}

double rc_matrix_density(const rc_matrix_spec *spec) {
  return rc_region_density(spec, (rc_span){0, spec->nodes}, spec->nodes);
}

/* Strands give the masked layout's bits, so this crossover is free to move. */
static bool strands_pay(const rc_matrix_spec *spec, double density) {
  enum { ROW_COST = 14 /* links */ };
  const bool is_cached = density * spec->nodes * spec->nodes < 2e6;
  const double directed_limit = rc_patches_supported(rc_kernels_chosen()) ? 0.55 : 0.4;
  return (density + (double)ROW_COST / spec->nodes) * (is_cached ? 1 : 2.5) <
         (spec->symmetric ? 0.32 : directed_limit);
}

/* The crossovers are measured by tools/bench_kernels.c. The sparse layout's for float64 must never
 * move: it decides the order of the sums, and so the bits of stored networks. */
const rc_layout *rc_layout_fastest(const rc_matrix_spec *spec) {
  /* Given weights that state the density they were drawn with are summed as they were then. */
  const double density = spec->given && spec->density > 0 ? spec->density : rc_matrix_density(spec);
  /* Beyond the caches, the sparse layout's bytes cost more than its instructions. */
  const double sparse_bytes = density * spec->nodes * spec->nodes * (2.0 + rc_weight_bytes(spec));
  const double sparse_cost = sparse_bytes < 16e6 ? density : 2.5 * density;
  if (spec->weights == RC_WEIGHTS_FLOAT64) {
    if (sparse_cost < (spec->symmetric ? 0.18 : 0.27)) return &rc_layout_sparse;
    return strands_pay(spec, density) ? &rc_layout_strands : &rc_layout_masked;
  }
  if (!rc_layout_patches.suits(spec))
    return sparse_cost < rc_kernels_chosen()->tiles_from ? &rc_layout_sparse : &rc_layout_tiles;
  if (density < 0.0015) return &rc_layout_sparse;
  return density < (spec->symmetric ? 0.17 : 0.25) ? &rc_layout_patches : &rc_layout_tiles;
}

/* The members get equal areas of the triangle. */
static int first_mirrored_stripe(int stripes, int member, int members) {
  return (int)lround(stripes * sqrt((double)member / members));
}

static rc_part part_of(const rc_matrix_spec *spec, bool uses_symmetry, int member, int members) {
  const int stripes = rc_stripe_count(spec);
  rc_part part = {.spec = *spec,
                  .kernels = rc_kernels_chosen(),
                  .stripes = rc_group_share(&(rc_group){.size = members}, member, stripes),
                  .mirrored = spec->symmetric && uses_symmetry};
  if (part.mirrored) {
    const int first = first_mirrored_stripe(stripes, member, members);
    part.stripes = (rc_span){first, first_mirrored_stripe(stripes, member + 1, members) - first};
  }
  for (int s = part.stripes.first; s < part.stripes.first + part.stripes.count; s++) {
    const rc_span rows = {s * RC_TILE, RC_MIN(RC_TILE, spec->nodes - s * RC_TILE)};
    const int columns = RC_MIN(rc_part_stripe_tiles(&part, s) * RC_TILE, spec->nodes);
    part.links += rc_region_density(spec, rows, columns) * rows.count * columns;
  }
  return part;
}

/* Whether the radius is found from a list of all links. */
static bool needs_links(const rc_matrix_spec *spec) {
  if (spec->symmetric || spec->own) return false;
  const int most = rc_matrix_is_random(spec) ? CONNECTED_DEGREE : CONNECTED_PATTERN_DEGREE;
  return spec->given || rc_matrix_density(spec) * spec->nodes <= most;
}

/* y = this member's part x */
static void multiply_part(void *context, const double *x, bool narrow, double *y) {
  const rc_matrix *matrix = context;
  const rc_part *part = &matrix->part;
  part->kernels->start_sums(rc_stripe_count(&part->spec) * RC_TILE, matrix->summary.diagonal, x,
                            matrix->offsets[narrow], y);
  (narrow ? matrix->layout->multiply_narrow : matrix->layout->multiply)(matrix->store, x, y);
}

static void add_column(void *context, int column, double factor, double *y) {
  const rc_matrix *matrix = context;
  y[column] += factor * matrix->summary.diagonal[column];
  matrix->layout->add_column(matrix->store, column, factor, y);
}

static rc_status find_offsets(rc_matrix *matrix, int padded) {
  for (int narrow = 0; narrow <= !!matrix->layout->multiply_narrow; narrow++) {
    RC_ALLOCATE(matrix->offsets[narrow], padded);
    multiply_part(matrix, matrix->x, narrow, matrix->y);
    for (int i = 0; i < padded; i++) matrix->offsets[narrow][i] -= matrix->y[i];
  }
  return RC_OK;
}

/* The basis costs time for each stripe, and saves it for each tile. A group is there to
 * save memory, and each member would need a whole atlas. */
static bool has_shortcut(const rc_layout *layout, const rc_part *part, int group_size) {
  const size_t tiles_to_repay =
      (size_t)part->kernels->narrow_from[part->mirrored] * rc_stripe_count(&part->spec);
  return group_size == 1 && layout->multiply_narrow && rc_part_tiles(part) >= tiles_to_repay;
}

static rc_status pack_part(rc_matrix *matrix) {
  const int padded = rc_stripe_count(&matrix->part.spec) * RC_TILE;
  RC_ALLOCATE(matrix->x, padded);
  RC_ALLOCATE(matrix->y, rc_matrix_room(padded));
  RC_ALLOCATE(matrix->summary.diagonal, padded);
  RC_TRY(matrix->layout->pack(&matrix->part, &matrix->summary, &matrix->store));
  matrix->shortcut = (rc_subspace_product){.kernels = matrix->part.kernels,
                                           .nodes = matrix->part.spec.nodes,
                                           .multiply = multiply_part,
                                           .add_column = add_column,
                                           .context = matrix};
  return find_offsets(matrix, padded);
}

/* Members with different kernels may choose different layouts, but must divide the matrix alike. */
static bool all_use_symmetry(const rc_layout *layout, const rc_group *group) {
  double others = !layout->uses_symmetry;
  group->sum(group, &others, 1);
  return others == 0;
}

rc_status rc_matrix_create_in(const rc_layout *layout, const rc_matrix_spec *spec,
                              const rc_group *group, rc_matrix **result) {
  RC_SCOPED(rc_matrix_release) rc_matrix *matrix = NULL;
  RC_ALLOCATE(matrix, 1);
  matrix->group = group;
  matrix->layout = layout;
  matrix->part = part_of(spec, all_use_symmetry(layout, group), group->member, group->size);
  const rc_status status = pack_part(matrix);
  double totals[] = {(double)matrix->summary.links, status != RC_OK};
  group->sum(group, totals, 2);
  RC_TRY(status);
  RC_REQUIRE(totals[1] == 0, RC_FAILED, "another rank had no room for its part of the matrix");
  matrix->summary.links = (int64_t)totals[0];
  *result = matrix;
  matrix = NULL;
  return RC_OK;
}

bool rc_weights_are_symmetric(const rc_matrix_spec *spec, const void *weights) {
  const size_t n = spec->nodes;
  for (size_t i = 0; i < n; i++)
    for (size_t j = 0; j < i; j++)
      if (rc_weight_at(spec, weights, i * n + j) != rc_weight_at(spec, weights, j * n + i))
        return false;
  return true;
}

rc_status rc_matrix_create(const rc_matrix_spec *spec, const rc_group *group, rc_matrix **matrix) {
  RC_REQUIRE(spec->nodes >= 1 && spec->nodes <= RC_MAX_NODES, RC_BAD_INPUT,
             "a reservoir has 1 to %d nodes, not %d", RC_MAX_NODES, spec->nodes);
  RC_REQUIRE(spec->density >= 0 && spec->density <= 1, RC_BAD_INPUT,
             "a density lies between 0 and 1, not at %g", spec->density);
  if (!spec->given && !spec->own)
    RC_TRY(rc_topology_check(&spec->topology, spec->nodes, spec->symmetric));
  RC_REQUIRE(!spec->given || !spec->symmetric || rc_weights_are_symmetric(spec, spec->given),
             RC_BAD_INPUT, "the matrix is said to be symmetric, but is not");
  return rc_matrix_create_in(rc_layout_fastest(spec), spec, group, matrix);
}

void rc_matrix_release(rc_matrix **matrix) {
  rc_matrix *held = *matrix;
  if (!held) return;
  if (held->store) held->layout->release(held->store);
  free(held->summary.diagonal);
  free(held->x);
  free(held->y);
  free(held->offsets[0]);
  free(held->offsets[1]);
  rc_subspace_product_release(&held->shortcut);
  free(held);
  *matrix = NULL;
}

size_t rc_matrix_bytes(const rc_matrix_spec *spec, int group_size) {
  const rc_layout *layout = rc_layout_fastest(spec);
  const rc_part whole = part_of(spec, false, 0, 1);
  size_t largest = 0;
  for (int member = 0; member < group_size; member++) {
    const rc_part part = part_of(spec, layout->uses_symmetry, member, group_size);
    largest = RC_MAX(largest, layout->bytes(&part) + (has_shortcut(layout, &part, group_size)
                                                          ? rc_subspace_product_bytes(spec->nodes)
                                                          : 0));
  }
  return largest + rc_part_walk_bytes(&whole) +
         (needs_links(spec) ? 2 * rc_links_bytes(&whole) : 0) +
         rc_stripe_count(spec) * sizeof(double[5 * RC_TILE]);
}

int64_t rc_matrix_links(const rc_matrix *matrix) {
  return matrix->summary.links;
}

/* Returns the unit of y. */
static double sum_whole(rc_matrix *matrix, const double *x, bool is_state, double *y) {
  const rc_part *part = &matrix->part;
  const int nodes = part->spec.nodes, padded = rc_stripe_count(&part->spec) * RC_TILE;
  const bool exact = part->spec.weights == RC_WEIGHTS_INT8;
  if (exact)
    part->kernels->round_state(nodes, x, matrix->x);
  else
    memcpy(matrix->x, x, nodes * sizeof *x);
  if (is_state)
    rc_subspace_product_step(&matrix->shortcut, matrix->x, y);
  else
    multiply_part(matrix, matrix->x, false, y);
  if (part->mirrored)
    matrix->group->sum(matrix->group, y, nodes);
  else
    matrix->group->exchange(matrix->group, y, padded / RC_TILE, sizeof(double[RC_TILE]));
  return exact ? 1.0 / RC_STATE_UNIT : 1;
}

int rc_matrix_room(int nodes) {
  return rc_stripes_for(nodes) * RC_TILE + RC_SPARE_ROWS;
}

void rc_matrix_multiply(rc_matrix *matrix, const double *x, double *y) {
  const double unit = sum_whole(matrix, x, false, matrix->y);
  for (int i = 0, nodes = matrix->part.spec.nodes; i < nodes; i++) y[i] = matrix->y[i] * unit;
}

void rc_matrix_expect_states(rc_matrix *matrix, int count) {
  if (has_shortcut(matrix->layout, &matrix->part, matrix->group->size))
    rc_subspace_product_expect(&matrix->shortcut, count);
}

double rc_matrix_sum_state(rc_matrix *matrix, const double *state, double *sums) {
  return sum_whole(matrix, state, true, sums);
}

static void multiply_matrix(void *matrix, const double *x, double *y) {
  rc_matrix_multiply(matrix, x, y);
}

static rc_status radius_from_links(const rc_matrix_spec *spec, rc_radius_problem problem,
                                   double *radius) {
  const rc_part whole = part_of(spec, false, 0, 1);
  RC_SCOPED(rc_links_release) rc_links links = {0};
  RC_TRY(rc_links_create(&whole, &(rc_part_summary){0}, &links));
  if (!rc_matrix_is_random(spec)) return rc_radius_of_links(problem, &links, false, radius);
  /* Random links form one large component at most, which needs no balancing. */
  RC_AUTO int *component = NULL;
  RC_ALLOCATE(component, links.rows);
  RC_TRY(rc_links_keep_cycles(&links, component));
  problem.size = links.rows;
  problem.multiply = rc_links_multiply;
  problem.context = &links;
  problem.tolerance = 1e-10;
  return rc_radius_directed(&problem, radius);
}

rc_status rc_matrix_radius(rc_matrix *matrix, const rc_poll *poll, double *radius) {
  const rc_matrix_spec *spec = &matrix->part.spec;
  const rc_radius_problem problem = {
      .size = spec->nodes,
      .multiply = multiply_matrix,
      .context = matrix,
      .tolerance = 1e-6,
      .poll_every = 1 + (int)(1e8 / (double)(matrix->summary.links + 100 * (int64_t)spec->nodes)),
      .start = rc_random_stream(spec->seed, spec->attempt, RC_DRAW_RADIUS, 0),
      .group = matrix->group,
      .poll = poll};
  if (spec->own)
    *radius = rc_radius_agreed(matrix->group, spec->own->radius);
  else if (needs_links(spec))
    RC_TRY(radius_from_links(spec, problem, radius));
  else
    RC_TRY((spec->symmetric ? rc_radius_symmetric : rc_radius_directed)(&problem, radius));
  /* The non-zero eigenvalues of an integer matrix multiply to an integer, so one is at least 1. */
  const bool int8 = spec->weights == RC_WEIGHTS_INT8;
  const bool level = !spec->given && !spec->own && spec->topology.strengths != RC_STRENGTHS_UNIFORM;
  if ((int8 || level) && *radius < (int8 && level ? INT8_MAX : 1) * 0.99) *radius = 0;
  return RC_OK;
}
