/* With X as features x rows, the primal problem is W (X X' + ridge I) = Y X'. It needs only a
 * panel of the latest rows. The dual is V (X' X + ridge I) = Y, with W = V X'; it keeps all of X,
 * divided among the members. */
#include "reservoir/ridge.h"

#include <cblas.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/block_limit.h"
#include "base/memory.h"
#include "kernels/gram.h"
#include "reservoir/ridge_descent.h"
#include "reservoir/ridge_panel.h"
#include "reservoir/ridge_qr.h"

struct rc_ridge {
  rc_ridge_spec spec;
  rc_ridge_qr *qr;     /* if there is one, it does all the work */
  rc_descent *descent; /* if there is one, it keeps the rows, and has the first try */
  rc_ridge_system system;
  rc_ridge_panel panel; /* the latest rows with their targets, or some features of all rows */
  rc_span kept;         /* the rows that this member keeps, in the dual */
  double *states;       /* kept.count x features, and the descent's room */
  int added;
};

static bool is_dual(const rc_ridge_spec *spec) {
  return spec->rows < spec->features;
}

/* The Gram matrix's entries are off by about epsilon times their terms, and its eigenvalues by the
 * root of its order times that. The ridge must stand well above this. */
static bool needs_qr(const rc_ridge_spec *spec) {
  return spec->ridge < 10 * DBL_EPSILON * RC_MAX(spec->rows, spec->features) *
                           sqrt(RC_MIN(spec->rows, spec->features));
}

/* Rounding acts as a ridge of its own, which must stay under 1% of the real one. */
static bool is_rounded(const rc_ridge_spec *spec) {
  return spec->coarse &&
         100 * (ldexp(1, -2 * RC_GRAM_BITS) / 12) * RC_MAX(spec->rows, spec->features) <=
             spec->ridge;
}

static bool tries_descent(const rc_ridge_spec *spec, int group_size) {
  return group_size == 1 && !needs_qr(spec) && is_rounded(spec) && rc_descent_suits(spec);
}

static rc_ridge_panel panel_shape(const rc_ridge_spec *spec) {
  return is_dual(spec)
             ? rc_ridge_panel_shape(RC_TRANSPOSED, spec->rows, 0, is_rounded(spec))
             : rc_ridge_panel_shape(RC_PLAIN, spec->features, spec->outputs, is_rounded(spec));
}

bool rc_ridge_takes_plain_gram(const rc_ridge_spec *spec, int group_size) {
  return !needs_qr(spec) && !tries_descent(spec, group_size);
}

/* The descent's floats lie in the second half of the dual's doubles. So if it gives up, each row is
 * widened into a place that has been read, and no more memory is needed. */
static size_t descent_offset(const rc_ridge_spec *spec) {
  return is_dual(spec) ? sizeof(float) * spec->rows * spec->features : 0;
}

static size_t state_bytes(const rc_ridge_spec *spec, int group_size) {
  if (tries_descent(spec, group_size)) return descent_offset(spec) + rc_descent_row_bytes(spec);
  const size_t kept = is_dual(spec) ? (spec->rows + group_size - 1) / group_size : 0;
  return kept * spec->features * sizeof(double);
}

size_t rc_ridge_bytes(const rc_ridge_spec *spec, int group_size) {
  if (needs_qr(spec)) return rc_ridge_qr_bytes(spec, group_size);
  const rc_ridge_panel panel = panel_shape(spec);
  const size_t gram =
      rc_ridge_panel_bytes(&panel, group_size) +
      rc_ridge_system_bytes(RC_MIN(spec->rows, spec->features), spec->outputs, group_size);
  return state_bytes(spec, group_size) +
         (tries_descent(spec, group_size) ? rc_descent_bytes(spec, gram) : gram);
}

int rc_ridge_group_size(const rc_ridge_spec *spec, int group_size) {
  const int side = RC_MIN(spec->rows, spec->features) + spec->outputs;
  return rc_group_size_for(rc_ridge_stride(side), side, group_size);
}

static rc_status allocate_gram(rc_ridge *ridge) {
  const rc_ridge_spec *spec = &ridge->spec;
  const rc_group *group = ridge->system.group;
  RC_TRY(rc_ridge_system_allocate(&ridge->system));
  ridge->panel = panel_shape(spec);
  RC_TRY(rc_ridge_panel_allocate(&ridge->panel, group));
  if (is_dual(spec)) ridge->kept = rc_group_share(group, group->member, spec->rows);
  return RC_OK;
}

static rc_status create_descent_or_gram(rc_ridge *ridge) {
  const rc_ridge_spec *spec = &ridge->spec;
  const int group_size = ridge->system.group->size;
  /* Not zeroed: touching so much memory at once would go seconds without a poll. */
  RC_RESIZE(ridge->states, state_bytes(spec, group_size) / sizeof(double));
  if (!tries_descent(spec, group_size)) return allocate_gram(ridge);
  return rc_descent_create(spec, ridge->system.poll, (char *)ridge->states + descent_offset(spec),
                           &ridge->descent);
}

rc_status rc_ridge_create(const rc_ridge_spec *spec, const rc_group *group, const rc_poll *poll,
                          rc_ridge **ridge) {
  RC_REQUIRE(spec->features > 0 && spec->outputs > 0 && spec->rows > 0, RC_BAD_INPUT,
             "a regression needs features, outputs and rows, but has %d, %d and %d", spec->features,
             spec->outputs, spec->rows);
  RC_REQUIRE(spec->ridge >= 0 && isfinite(spec->ridge), RC_BAD_INPUT,
             "the ridge must be finite and not negative, but is %g", spec->ridge);
  RC_TRY(rc_require_group_size(group->size, rc_ridge_group_size(spec, group->size)));
  RC_SCOPED(rc_ridge_release) rc_ridge *made = NULL;
  RC_ALLOCATE(made, 1);
  made->spec = *spec;
  made->system = (rc_ridge_system){.group = group,
                                   .poll = poll,
                                   .order = RC_MIN(spec->rows, spec->features),
                                   .outputs = spec->outputs};
  if (needs_qr(spec))
    RC_TRY(rc_ridge_qr_create(spec, group, poll, &made->qr));
  else
    RC_TRY(create_descent_or_gram(made));
  *ridge = made;
  made = NULL;
  return RC_OK;
}

void rc_ridge_release(rc_ridge **ridge) {
  if (!*ridge) return;
  rc_ridge_qr_release(&(*ridge)->qr);
  rc_descent_release(&(*ridge)->descent);
  free((*ridge)->system.matrix.values);
  rc_ridge_panel_release(&(*ridge)->panel);
  free((*ridge)->states);
  free(*ridge);
  *ridge = NULL;
}

static double *panel_column(const rc_ridge *ridge, int column) {
  return ridge->panel.values + (size_t)column * ridge->panel.stride;
}

static void keep_features(const rc_ridge *ridge, const double *features, double *kept) {
  if (ridge->panel.rounded)
    rc_gram_round(ridge->spec.features, features, kept);
  else
    memcpy(kept, features, ridge->spec.features * sizeof *features);
}

static rc_status add_primal(rc_ridge *ridge, int row, const double *features,
                            const double *target) {
  const rc_ridge_spec *spec = &ridge->spec;
  const int place = row % RC_PANEL_DEPTH;
  keep_features(ridge, features, panel_column(ridge, place));
  memcpy(panel_column(ridge, place) + spec->features, target, spec->outputs * sizeof *target);
  if (place + 1 < RC_PANEL_DEPTH && row + 1 < spec->rows) return RC_OK;
  return rc_ridge_panel_accumulate(&ridge->panel, place + 1, &ridge->system);
}

static rc_status form_dual_gram(rc_ridge *ridge) {
  const rc_ridge_spec *spec = &ridge->spec;
  const rc_group *group = ridge->system.group;
  for (int first = 0; first < spec->features; first += RC_PANEL_DEPTH) {
    const int depth = RC_MIN(RC_PANEL_DEPTH, spec->features - first);
    for (int i = 0; i < ridge->kept.count; i++)
      memcpy(panel_column(ridge, ridge->kept.first + i),
             ridge->states + (size_t)i * spec->features + first, depth * sizeof(double));
    group->exchange(group, ridge->panel.values, spec->rows, ridge->panel.stride * sizeof(double));
    RC_TRY(rc_ridge_panel_accumulate(&ridge->panel, depth, &ridge->system));
  }
  return RC_OK;
}

static rc_status add_dual(rc_ridge *ridge, int row, const double *features, const double *target) {
  const rc_ridge_spec *spec = &ridge->spec;
  const int place = row - ridge->kept.first;
  if (place >= 0 && place < ridge->kept.count)
    keep_features(ridge, features, ridge->states + (size_t)place * spec->features);
  rc_ridge_system_set_side(&ridge->system, row, target);
  if (row + 1 == spec->rows) return form_dual_gram(ridge);
  return (row + 1) % RC_PANEL_DEPTH == 0 ? rc_poll_call(ridge->system.poll) : RC_OK;
}

static rc_status add_to_gram(rc_ridge *ridge, int row, const double *features,
                             const double *target) {
  return (is_dual(&ridge->spec) ? add_dual : add_primal)(ridge, row, features, target);
}

rc_status rc_ridge_add(rc_ridge *ridge, const double *features, const double *target) {
  RC_REQUIRE(ridge->added < ridge->spec.rows, RC_FAILED, "the regression already has its %d rows",
             ridge->spec.rows);
  if (ridge->qr) return rc_ridge_qr_add(ridge->qr, ridge->added++, features, target);
  if (!ridge->descent) return add_to_gram(ridge, ridge->added++, features, target);
  rc_descent_add(ridge->descent, ridge->added++, features, target);
  return RC_OK;
}

static rc_status solve_dual(rc_ridge *ridge, double *weights, bool *solved) {
  const rc_ridge_spec *spec = &ridge->spec;
  const rc_group *group = ridge->system.group;
  RC_AUTO double *row_weights = NULL;
  RC_ALLOCATE(row_weights, (size_t)spec->outputs * spec->rows);
  RC_TRY(rc_ridge_system_solve(&ridge->system, &ridge->spec.ridge, row_weights, solved));
  if (!*solved) return RC_OK;
  cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, spec->outputs, spec->features,
              ridge->kept.count, 1, row_weights + ridge->kept.first, spec->rows, ridge->states,
              spec->features, 0, weights, spec->features);
  group->sum(group, weights, (size_t)spec->outputs * spec->features);
  return RC_OK;
}

static rc_status solve_by_gram(rc_ridge *ridge, double *weights, bool *solved) {
  if (is_dual(&ridge->spec)) return solve_dual(ridge, weights, solved);
  return rc_ridge_system_solve(&ridge->system, &ridge->spec.ridge, weights, solved);
}

static rc_status solve_by_descent_or_gram(rc_ridge *ridge, double *weights, bool *solved) {
  const rc_ridge_spec *spec = &ridge->spec;
  RC_TRY(rc_descent_solve(ridge->descent, weights, solved));
  if (*solved) return RC_OK;
  RC_AUTO double *row = NULL;
  RC_ALLOCATE(row, spec->features + spec->outputs);
  RC_TRY(allocate_gram(ridge));
  for (int i = 0; i < spec->rows; i++) {
    rc_descent_take(ridge->descent, i, row, row + spec->features);
    RC_TRY(add_to_gram(ridge, i, row, row + spec->features));
  }
  return solve_by_gram(ridge, weights, solved);
}

rc_status rc_ridge_solve(rc_ridge *ridge, double *weights, bool *solved) {
  const rc_ridge_spec *spec = &ridge->spec;
  RC_REQUIRE(ridge->added == spec->rows, RC_FAILED, "the regression has %d of its %d rows",
             ridge->added, spec->rows);
  const size_t count = (size_t)spec->outputs * spec->features;
  memset(weights, 0, count * sizeof *weights);
  *solved = true;
  if (ridge->qr)
    RC_TRY(rc_ridge_qr_solve(ridge->qr, weights));
  else
    RC_TRY((ridge->descent ? solve_by_descent_or_gram : solve_by_gram)(ridge, weights, solved));
  for (size_t i = 0; i < count; i++) *solved = *solved && isfinite(weights[i]);
  if (!*solved) memset(weights, 0, count * sizeof *weights);
  return RC_OK;
}

double rc_ridge_used(const rc_ridge *ridge) {
  return ridge->spec.ridge;
}
