#include "ridge_system.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "rc/memory.h"

enum { DEPTH = 384, RIDGE_RAISES = 8 };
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

static double *diagonal_entry(const rc_ridge_system *system, int held) {
  return system->matrix.values + (size_t)held * system->matrix.stride + column_at(system, held);
}

rc_status rc_ridge_system_allocate(rc_ridge_system *system) {
  system->matrix = (rc_dense){.stride = rc_ridge_stride(system->order + system->outputs),
                              .columns = system->order};
  RC_ALLOCATE(system->matrix.values, (size_t)system->matrix.stride * held_columns(system));
  return RC_OK;
}

/* The entries on and below the diagonal in one member's columns. */
static size_t lower_entries(int order, int outputs, int group_size, int member) {
  size_t entries = 0;
  for (int held = 0; held < rc_columns_held(order, group_size, member); held++)
    entries += order + outputs - rc_column_at(held, group_size, member);
  return entries;
}

size_t rc_ridge_system_bytes(int order, int outputs, int group_size) {
  const size_t matrix =
      (size_t)rc_ridge_stride(order + outputs) * rc_columns_held(order, group_size, 0);
  return (matrix + lower_entries(order, outputs, group_size, 0)) * sizeof(double);
}

static rc_dense from_row(rc_dense a, rc_form form, int row, int depth) {
  return form == RC_PLAIN ? rc_dense_from(a, row, depth) : rc_dense_from(a, depth, row);
}

/* The lower trapezoid of C (m x n) gains scale A A', in strips that are short enough to poll. */
static rc_status add_trapezoid(const rc_ridge_system *system, rc_form form, int m, int n, int depth,
                               double scale, rc_dense a, rc_dense c) {
  const rc_group *group = system->group;
  const rc_linear_algebra *algebra = rc_group_algebra(group);
  for (int first = 0, width; first < n; first += width) {
    const double blocks = FLOPS_PER_POLL / (2.0 * (m - first) * depth * RC_COLUMN_BLOCK);
    width = (int)fmin(n - first, fmax(4, floor(blocks)) * RC_COLUMN_BLOCK * group->size);
    const int below = first + width;
    const rc_dense strip = from_row(a, form, first, 0);
    algebra->add_square(group, form, width, depth, scale, strip, rc_dense_from(c, first, first));
    if (below < m)
      algebra->add_product(group, form, m - below, width, depth, scale, from_row(a, form, below, 0),
                           strip, rc_dense_from(c, below, first));
    RC_TRY(rc_poll_call(system->poll));
  }
  return RC_OK;
}

rc_status rc_ridge_system_add(const rc_ridge_system *system, rc_form form, int rows, int depth,
                              rc_dense a) {
  for (int first = 0; first < depth; first += DEPTH)
    RC_TRY(add_trapezoid(system, form, rows, system->order, RC_MIN(DEPTH, depth - first), 1,
                         from_row(a, form, 0, first), system->matrix));
  return RC_OK;
}

/* G becomes its Cholesky factor L, and B becomes B L'^-1. */
static rc_status factorise(const rc_ridge_system *system, bool *definite) {
  const rc_group *group = system->group;
  const rc_linear_algebra *algebra = rc_group_algebra(group);
  for (int first = 0; first < system->order; first += RC_COLUMN_BLOCK) {
    const int width = RC_MIN(RC_COLUMN_BLOCK, system->order - first);
    const int columns_left = system->order - first - width;
    const int rows_left = columns_left + system->outputs;
    const rc_dense pivot = rc_dense_from(system->matrix, first, first);
    const rc_dense panel = rc_dense_from(pivot, width, 0);
    *definite = algebra->cholesky(group, width, pivot);
    if (!*definite) break;
    algebra->divide(group, RC_TRANSPOSED, rows_left, width, pivot, panel);
    RC_TRY(add_trapezoid(system, RC_PLAIN, rows_left, columns_left, width, -1, panel,
                         rc_dense_from(pivot, width, width)));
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
          *rc_ridge_system_side(system, output, held);
  group->sum(group, solution, count);
}

typedef enum { SAVE, RESTORE } direction;

static void copy_lower(const rc_ridge_system *system, direction way, double *saved) {
  for (int held = 0; held < held_columns(system); held++) {
    const size_t count = system->order + system->outputs - column_at(system, held);
    double *column = diagonal_entry(system, held);
    memcpy(way == SAVE ? saved : column, way == SAVE ? column : saved, count * sizeof *saved);
    saved += count;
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
  RC_AUTO double *saved = NULL;
  RC_ALLOCATE(saved, lower_entries(system->order, system->outputs, group->size, group->member));
  copy_lower(system, SAVE, saved);
  for (int raises = 0;; raises++) {
    for (int held = 0; held < held_columns(system); held++) *diagonal_entry(system, held) += *ridge;
    RC_TRY(factorise(system, solved));
    if (*solved || *ridge == 0 || raises == RIDGE_RAISES) break;
    *ridge = fmax(4 * *ridge, rounding / 4);
    copy_lower(system, RESTORE, saved);
  }
  if (*solved) substitute_back(system, solution);
  return RC_OK;
}
