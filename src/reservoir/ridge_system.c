#include "reservoir/ridge_system.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/memory.h"

/* pdpotrf must start at the edge of a block. */
enum { PIVOT_COLUMNS = 2 * RC_COLUMN_BLOCK };
enum { NARROWEST_STRIP = 512, RIDGE_RAISES = 8 };
static const double FLOPS_PER_POLL = 2e9;

int rc_ridge_stride(int rows) {
  return (rows + 7) / 8 * 8 | 8;
}

static int held_columns(const rc_ridge_system *system) {
  return rc_columns_held(system->order, system->group->size, system->group->member);
}

static int column_at(const rc_ridge_system *system, int held) {
  return rc_column_at(held, system->group->size, system->group->member);
}

static double *column_top(const rc_ridge_system *system, int held) {
  return system->matrix.values + (size_t)held * system->matrix.stride;
}

static double *diagonal_entry(const rc_ridge_system *system, int held) {
  return column_top(system, held) + column_at(system, held);
}

static double *side_column(const rc_ridge_system *system, int held) {
  return column_top(system, held) + system->order;
}

rc_status rc_ridge_system_allocate(rc_ridge_system *system) {
  const rc_group *group = system->group;
  const int side = system->order + system->outputs;
  system->matrix = (rc_dense){.stride = rc_ridge_stride(side), .columns = side};
  RC_ALLOCATE(system->matrix.values,
              (size_t)system->matrix.stride * rc_columns_held(side, group->size, group->member));
  return RC_OK;
}

/* A failed factorisation must start again, so the lower triangle is saved in the unused upper one:
 * a member's first column above its last, and so on. What does not fit there overflows. */
typedef struct {
  int partner; /* the held column that gives the room */
  int fitting, overflow;
} fold;

static fold fold_of(int order, int outputs, int group_size, int member, int held) {
  const int partner = rc_columns_held(order, group_size, member) - 1 - held;
  const int length = order + outputs - rc_column_at(held, group_size, member);
  const int fitting = RC_MIN(length, rc_column_at(partner, group_size, member));
  return (fold){partner, fitting, length - fitting};
}

static size_t overflow_entries(int order, int outputs, int group_size, int member) {
  size_t entries = 0;
  for (int held = 0; held < rc_columns_held(order, group_size, member); held++)
    entries += fold_of(order, outputs, group_size, member, held).overflow;
  return entries;
}

size_t rc_ridge_system_bytes(int order, int outputs, int group_size) {
  const int side = order + outputs;
  const size_t matrix = (size_t)rc_ridge_stride(side) * rc_columns_held(side, group_size, 0);
  return (matrix + overflow_entries(order, outputs, group_size, 0)) * sizeof(double);
}

/* Narrow strips waste BLAS's packing, so a large triangle is polled less often. */
int rc_ridge_strip_width(const rc_group *group, int n, int depth) {
  const double columns = FLOPS_PER_POLL * group->size / ((double)n * depth);
  if (columns >= n) return n;
  const int round = RC_COLUMN_BLOCK * group->size;
  return RC_MIN(n, RC_MAX(NARROWEST_STRIP / RC_COLUMN_BLOCK, (int)columns / 2 / round) * round);
}

/* The lower triangle of C (n x n) loses A A'. */
static rc_status eliminate(const rc_ridge_system *system, int n, int depth, rc_dense a,
                           rc_dense c) {
  const rc_group *group = system->group;
  const rc_linear_algebra *algebra = rc_group_algebra(group);
  for (int first = 0, below; first < n; first = below) {
    const int width = rc_ridge_strip_width(group, n - first, depth);
    const rc_dense strip = rc_dense_from(a, first, 0);
    below = first + width;
    algebra->add_square(group, RC_PLAIN, width, depth, -1, strip, rc_dense_from(c, first, first));
    if (below < n)
      algebra->add_product(group, n - below, width, depth, -1, rc_dense_from(a, below, 0), strip,
                           rc_dense_from(c, below, first));
    RC_TRY(rc_poll_call(system->poll));
  }
  return RC_OK;
}

void rc_ridge_system_set_side(const rc_ridge_system *system, int column, const double *values) {
  const rc_group *group = system->group;
  if (rc_column_owner(column, group->size) == group->member)
    memcpy(side_column(system, rc_columns_held(column, group->size, group->member)), values,
           system->outputs * sizeof *values);
}

rc_status rc_ridge_system_factorise(const rc_ridge_system *system, bool *definite) {
  const rc_group *group = system->group;
  const rc_linear_algebra *algebra = rc_group_algebra(group);
  for (int first = 0; first < system->order; first += PIVOT_COLUMNS) {
    const int width = RC_MIN(PIVOT_COLUMNS, system->order - first);
    const int rows_left = system->order + system->outputs - first - width;
    const rc_dense pivot = rc_dense_from(system->matrix, first, first);
    const rc_dense panel = rc_dense_from(pivot, width, 0);
    *definite = algebra->cholesky(group, width, pivot);
    if (!*definite) break;
    algebra->divide(group, RC_TRANSPOSED, rows_left, width, pivot, panel);
    RC_TRY(eliminate(system, rows_left, width, panel, rc_dense_from(pivot, width, width)));
  }
  return RC_OK;
}

static void substitute_back(const rc_ridge_system *system, double *solution) {
  const rc_group *group = system->group;
  const size_t count = (size_t)system->outputs * system->order;
  rc_group_algebra(group)->divide(group, RC_PLAIN, system->outputs, system->order, system->matrix,
                                  rc_dense_from(system->matrix, system->order, 0));
  memset(solution, 0, count * sizeof *solution);
  for (int held = 0; held < held_columns(system); held++)
    for (int output = 0; output < system->outputs; output++)
      solution[(size_t)output * system->order + column_at(system, held)] =
          side_column(system, held)[output];
  group->sum(group, solution, count);
}

typedef enum { SAVE, RESTORE } direction;

static void copy(direction way, double *entries, double *saved, int count) {
  memcpy(way == SAVE ? saved : entries, way == SAVE ? entries : saved, count * sizeof *saved);
}

static void copy_lower(const rc_ridge_system *system, direction way, double *overflow) {
  const rc_group *group = system->group;
  for (int held = 0; held < held_columns(system); held++) {
    const fold f = fold_of(system->order, system->outputs, group->size, group->member, held);
    double *lower = diagonal_entry(system, held);
    copy(way, lower, column_top(system, f.partner), f.fitting);
    copy(way, lower + f.fitting, overflow, f.overflow);
    overflow += f.overflow;
  }
}

static double trace(const rc_ridge_system *system) {
  double sum = 0;
  for (int held = 0; held < held_columns(system); held++) sum += *diagonal_entry(system, held);
  system->group->sum(system->group, &sum, 1);
  return sum;
}

/* With a positive ridge the system is definite, so a failure means that the ridge is smaller than
 * the rounding error of G, which is about epsilon times its trace. Solving that indefinite system
 * would fit the rounding; the nearest well-posed problem has a ridge just above the error. */
rc_status rc_ridge_system_solve(const rc_ridge_system *system, double *ridge, double *solution,
                                bool *solved) {
  const rc_group *group = system->group;
  const double rounding = DBL_EPSILON * trace(system);
  *solved = false;
  if (!isfinite(rounding)) return RC_OK;
  RC_AUTO double *overflow = NULL;
  RC_ALLOCATE(overflow,
              overflow_entries(system->order, system->outputs, group->size, group->member));
  copy_lower(system, SAVE, overflow);
  for (int raises = 0;; raises++) {
    for (int held = 0; held < held_columns(system); held++) *diagonal_entry(system, held) += *ridge;
    RC_TRY(rc_ridge_system_factorise(system, solved));
    if (*solved || *ridge == 0 || raises == RIDGE_RAISES) break;
    *ridge = fmax(4 * *ridge, rounding / 4);
    copy_lower(system, RESTORE, overflow);
  }
  if (*solved) substitute_back(system, solution);
  return RC_OK;
}
