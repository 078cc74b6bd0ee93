/* With X as features x rows, the primal problem is W (X X' + ridge I) = Y X'. It needs only a
 * panel of the latest rows. The dual is V (X' X + ridge I) = Y, with W = V X'; it keeps all of X,
 * divided among the members. */
#include "rc/ridge.h"

#include <cblas.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "rc/memory.h"
#include "ridge_system.h"

enum { PANEL_ROWS = 384 };

struct rc_ridge {
  rc_ridge_spec spec;
  rc_ridge_system system;
  rc_dense states; /* a column for each row; in the primal, its target follows its features */
  int added;
};

static bool is_dual(const rc_ridge_spec *spec) {
  return spec->rows < spec->features;
}

static rc_dense states_shape(const rc_ridge_spec *spec) {
  return (rc_dense){.stride = rc_ridge_stride(spec->features + spec->outputs),
                    .columns = is_dual(spec) ? spec->rows : RC_MIN(spec->rows, PANEL_ROWS),
                    .replicated = !is_dual(spec)};
}

static size_t entries_held(rc_dense matrix, int group_size, int member) {
  return (size_t)matrix.stride *
         (matrix.replicated ? matrix.columns : rc_columns_held(matrix.columns, group_size, member));
}

size_t rc_ridge_bytes(const rc_ridge_spec *spec, int group_size) {
  return entries_held(states_shape(spec), group_size, 0) * sizeof(double) +
         rc_ridge_system_bytes(RC_MIN(spec->rows, spec->features), spec->outputs, group_size);
}

rc_status rc_ridge_create(const rc_ridge_spec *spec, const rc_group *group, const rc_poll *poll,
                          rc_ridge **ridge) {
  RC_REQUIRE(spec->features > 0 && spec->outputs > 0 && spec->rows > 0, RC_BAD_INPUT,
             "a regression needs features, outputs and rows, but has %d, %d and %d", spec->features,
             spec->outputs, spec->rows);
  RC_REQUIRE(spec->ridge >= 0 && isfinite(spec->ridge), RC_BAD_INPUT,
             "the ridge must be finite and not negative, but is %g", spec->ridge);
  RC_SCOPED(rc_ridge_release) rc_ridge *made = NULL;
  RC_ALLOCATE(made, 1);
  made->spec = *spec;
  made->system = (rc_ridge_system){.group = group,
                                   .poll = poll,
                                   .order = RC_MIN(spec->rows, spec->features),
                                   .outputs = spec->outputs};
  RC_TRY(rc_ridge_system_allocate(&made->system));
  made->states = states_shape(spec);
  RC_ALLOCATE(made->states.values, entries_held(made->states, group->size, group->member));
  *ridge = made;
  made = NULL;
  return RC_OK;
}

void rc_ridge_release(rc_ridge **ridge) {
  if (!*ridge) return;
  free((*ridge)->system.matrix.values);
  free((*ridge)->states.values);
  free(*ridge);
  *ridge = NULL;
}

static double *store_features(rc_ridge *ridge, int held, const double *features) {
  return memcpy(ridge->states.values + (size_t)held * ridge->states.stride, features,
                ridge->spec.features * sizeof *features);
}

static rc_status add_primal(rc_ridge *ridge, int row, const double *features,
                            const double *target) {
  const rc_ridge_spec *spec = &ridge->spec;
  const int place = row % PANEL_ROWS;
  double *column = store_features(ridge, place, features);
  memcpy(column + spec->features, target, spec->outputs * sizeof *target);
  if (place + 1 < PANEL_ROWS && row + 1 < spec->rows) return RC_OK;
  return rc_ridge_system_add(&ridge->system, RC_PLAIN, spec->features + spec->outputs, place + 1,
                             ridge->states);
}

static rc_status add_dual(rc_ridge *ridge, int row, const double *features, const double *target) {
  const rc_ridge_spec *spec = &ridge->spec;
  const rc_group *group = ridge->system.group;
  if (rc_column_owner(row, group->size) == group->member) {
    const int held = rc_columns_held(row, group->size, group->member);
    store_features(ridge, held, features);
    for (int output = 0; output < spec->outputs; output++)
      *rc_ridge_system_side(&ridge->system, output, held) = target[output];
  }
  if (row + 1 < spec->rows) return RC_OK;
  return rc_ridge_system_add(&ridge->system, RC_TRANSPOSED, spec->rows, spec->features,
                             ridge->states);
}

rc_status rc_ridge_add(rc_ridge *ridge, const double *features, const double *target) {
  RC_REQUIRE(ridge->added < ridge->spec.rows, RC_FAILED, "the regression already has its %d rows",
             ridge->spec.rows);
  return (is_dual(&ridge->spec) ? add_dual : add_primal)(ridge, ridge->added++, features, target);
}

static rc_status solve_dual(rc_ridge *ridge, double *weights, bool *solved) {
  const rc_ridge_spec *spec = &ridge->spec;
  const rc_group *group = ridge->system.group;
  RC_AUTO double *row_weights = NULL;
  RC_ALLOCATE(row_weights, (size_t)spec->outputs * spec->rows);
  RC_TRY(rc_ridge_system_solve(&ridge->system, &ridge->spec.ridge, row_weights, solved));
  if (!*solved) return RC_OK;
  const int held_rows = rc_columns_held(spec->rows, group->size, group->member);
  for (int held = 0; held < held_rows; held += RC_COLUMN_BLOCK)
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, spec->features, spec->outputs,
                RC_MIN(RC_COLUMN_BLOCK, held_rows - held), 1,
                ridge->states.values + (size_t)held * ridge->states.stride, ridge->states.stride,
                row_weights + rc_column_at(held, group->size, group->member), spec->rows, 1,
                weights, spec->features);
  group->sum(group, weights, (size_t)spec->outputs * spec->features);
  return RC_OK;
}

rc_status rc_ridge_solve(rc_ridge *ridge, double *weights, bool *solved) {
  const rc_ridge_spec *spec = &ridge->spec;
  RC_REQUIRE(ridge->added == spec->rows, RC_FAILED, "the regression has %d of its %d rows",
             ridge->added, spec->rows);
  const size_t count = (size_t)spec->outputs * spec->features;
  memset(weights, 0, count * sizeof *weights);
  RC_TRY(is_dual(spec)
             ? solve_dual(ridge, weights, solved)
             : rc_ridge_system_solve(&ridge->system, &ridge->spec.ridge, weights, solved));
  for (size_t i = 0; i < count; i++) *solved = *solved && isfinite(weights[i]);
  if (!*solved) memset(weights, 0, count * sizeof *weights);
  return RC_OK;
}

double rc_ridge_used(const rc_ridge *ridge) {
  return ridge->spec.ridge;
}
