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
#include "reservoir/ridge_panel.h"
#include "reservoir/ridge_qr.h"

struct rc_ridge {
  rc_ridge_spec spec;
  rc_ridge_qr *qr; /* if there is one, it does all the work */
  rc_ridge_system system;
  rc_ridge_panel panel; /* the latest rows with their targets, or some features of all rows */
  rc_span kept;         /* the rows that this member keeps, in the dual */
  double *states;       /* kept.count x features */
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

/* Rounding acts as a ridge of its own, which must stay under 1% of the real one. 0 is for none. */
static int rounding_bits(int order, int depth, double ridge) {
  const int fewest = rc_subspace_gram_suits(order, depth) ? RC_SUBSPACE_GRAM_BITS : RC_GRAM_BITS;
  for (int bits = fewest; bits <= RC_GRAM_BITS; bits++)
    if (100 * (ldexp(1, -2 * bits) / 12) * depth <= ridge) return bits;
  return 0;
}

static rc_ridge_panel panel_shape(const rc_ridge_spec *spec) {
  const int order = RC_MIN(spec->rows, spec->features), depth = RC_MAX(spec->rows, spec->features);
  const int bits = spec->coarse ? rounding_bits(order, depth, spec->ridge) : 0;
  return is_dual(spec) ? rc_ridge_panel_shape(RC_TRANSPOSED, order, 0, depth, bits)
                       : rc_ridge_panel_shape(RC_PLAIN, order, spec->outputs, depth, bits);
}

bool rc_ridge_takes_plain_gram(const rc_ridge_spec *spec) {
  const int bits = panel_shape(spec).bits;
  return !needs_qr(spec) && (bits == 0 || bits == RC_GRAM_BITS);
}

size_t rc_ridge_bytes(const rc_ridge_spec *spec, int group_size) {
  if (needs_qr(spec)) return rc_ridge_qr_bytes(spec, group_size);
  const rc_ridge_panel panel = panel_shape(spec);
  const size_t kept = is_dual(spec) ? (spec->rows + group_size - 1) / group_size : 0;
  return kept * spec->features * sizeof(double) + rc_ridge_panel_bytes(&panel, group_size) +
         rc_ridge_system_bytes(RC_MIN(spec->rows, spec->features), spec->outputs, group_size);
}

int rc_ridge_group_size(const rc_ridge_spec *spec, int group_size) {
  const int side = RC_MIN(spec->rows, spec->features) + spec->outputs;
  return rc_group_size_for(rc_ridge_stride(side), side, group_size);
}

static rc_status allocate_gram(rc_ridge *ridge, const rc_group *group, const rc_poll *poll) {
  const rc_ridge_spec *spec = &ridge->spec;
  ridge->system = (rc_ridge_system){.group = group,
                                    .poll = poll,
                                    .order = RC_MIN(spec->rows, spec->features),
                                    .outputs = spec->outputs};
  RC_TRY(rc_ridge_system_allocate(&ridge->system));
  ridge->panel = panel_shape(spec);
  RC_TRY(rc_ridge_panel_allocate(&ridge->panel, group));
  if (is_dual(spec)) ridge->kept = rc_group_share(group, group->member, spec->rows);
  /* Not zeroed: touching so much memory at once would go seconds without a poll. */
  RC_RESIZE(ridge->states, (size_t)ridge->kept.count * spec->features);
  return RC_OK;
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
  RC_TRY(needs_qr(spec) ? rc_ridge_qr_create(spec, group, poll, &made->qr)
                        : allocate_gram(made, group, poll));
  *ridge = made;
  made = NULL;
  return RC_OK;
}

void rc_ridge_release(rc_ridge **ridge) {
  if (!*ridge) return;
  rc_ridge_qr_release(&(*ridge)->qr);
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
  if (ridge->panel.bits)
    rc_gram_round(ridge->spec.features, ridge->panel.bits, features, kept);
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

rc_status rc_ridge_add(rc_ridge *ridge, const double *features, const double *target) {
  RC_REQUIRE(ridge->added < ridge->spec.rows, RC_FAILED, "the regression already has its %d rows",
             ridge->spec.rows);
  if (ridge->qr) return rc_ridge_qr_add(ridge->qr, ridge->added++, features, target);
  return (is_dual(&ridge->spec) ? add_dual : add_primal)(ridge, ridge->added++, features, target);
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

rc_status rc_ridge_solve(rc_ridge *ridge, double *weights, bool *solved) {
  const rc_ridge_spec *spec = &ridge->spec;
  RC_REQUIRE(ridge->added == spec->rows, RC_FAILED, "the regression has %d of its %d rows",
             ridge->added, spec->rows);
  const size_t count = (size_t)spec->outputs * spec->features;
  memset(weights, 0, count * sizeof *weights);
  *solved = true;
  if (ridge->qr)
    RC_TRY(rc_ridge_qr_solve(ridge->qr, weights));
  else if (is_dual(spec))
    RC_TRY(solve_dual(ridge, weights, solved));
  else
    RC_TRY(rc_ridge_system_solve(&ridge->system, &ridge->spec.ridge, weights, solved));
  for (size_t i = 0; i < count; i++) *solved = *solved && isfinite(weights[i]);
  if (!*solved) memset(weights, 0, count * sizeof *weights);
  return RC_OK;
}

double rc_ridge_used(const rc_ridge *ridge) {
  return ridge->spec.ridge;
}
