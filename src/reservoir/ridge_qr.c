/* With enough rows, a panel holds the latest of them, and their targets as further columns. With
 * fewer rows than features there is one panel, whose columns are the rows; the weights are then the
 * shortest solution of [sqrt(ridge) I, X'] w = y, which takes the reflectors that the panel keeps.
 * The columns of R and of the panel are dealt to the members, as in linear_algebra.h. */
#include "reservoir/ridge_qr.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "reservoir/ridge_panel.h"

/* Columns that are reflected at once. They must all belong to one member. */
enum { BLOCK = RC_COLUMN_BLOCK / 2 };

struct rc_ridge_qr {
  rc_ridge_spec spec;
  const rc_group *group;
  const rc_poll *poll;
  bool dual;
  int order, columns, depth; /* R is order x columns, and the panel depth x columns */
  rc_dense triangle, panel;
  double *factors;   /* LAPACK's T, BLOCK x order */
  double *reflector; /* one block's T and V, as every member gets them */
  double *sides;     /* order x outputs */
  double *work;
};

static rc_ridge_qr shape_of(const rc_ridge_spec *spec) {
  const bool dual = spec->rows < spec->features;
  rc_ridge_qr qr = {.spec = *spec,
                    .dual = dual,
                    .order = RC_MIN(spec->rows, spec->features),
                    .columns = dual ? spec->rows : spec->features + spec->outputs,
                    .depth = dual ? spec->features : RC_PANEL_DEPTH};
  qr.triangle.stride = rc_ridge_stride(qr.order);
  qr.panel.stride = rc_ridge_stride(qr.depth);
  return qr;
}

size_t rc_ridge_qr_bytes(const rc_ridge_spec *spec, int group_size) {
  const rc_ridge_qr qr = shape_of(spec);
  const size_t held = rc_columns_held(qr.columns, group_size, 0);
  return sizeof(double) * (held * (qr.triangle.stride + qr.panel.stride + BLOCK) +
                           (size_t)(BLOCK + spec->outputs) * (qr.order + qr.depth + BLOCK));
}

static int held_before(const rc_ridge_qr *qr, int column) {
  return rc_columns_held(column, qr->group->size, qr->group->member);
}

static bool holds(const rc_ridge_qr *qr, int column) {
  return rc_column_owner(column, qr->group->size) == qr->group->member;
}

/* The top of the first column from this one on that this member holds. */
static double *column_of(const rc_ridge_qr *qr, rc_dense matrix, int column) {
  return matrix.values + (size_t)held_before(qr, column) * matrix.stride;
}

/* Every member gets the values of the one that holds the column. */
static void broadcast(const rc_ridge_qr *qr, int column, double *values, size_t count) {
  if (!holds(qr, column)) memset(values, 0, count * sizeof *values);
  qr->group->sum(qr->group, values, count);
}

rc_status rc_ridge_qr_create(const rc_ridge_spec *spec, const rc_group *group, const rc_poll *poll,
                             rc_ridge_qr **qr) {
  RC_SCOPED(rc_ridge_qr_release) rc_ridge_qr *made = NULL;
  RC_ALLOCATE(made, 1);
  *made = shape_of(spec);
  made->group = group;
  made->poll = poll;
  const size_t held = held_before(made, made->columns);
  RC_ALLOCATE(made->triangle.values, held * made->triangle.stride);
  RC_RESIZE(made->panel.values, held * made->panel.stride);
  RC_ALLOCATE(made->factors, (size_t)BLOCK * made->order);
  RC_ALLOCATE(made->reflector, (size_t)BLOCK * (BLOCK + made->depth));
  RC_ALLOCATE(made->sides, (size_t)made->order * spec->outputs);
  RC_ALLOCATE(made->work, BLOCK * (held + BLOCK + spec->outputs));
  for (int column = 0; column < made->order; column++)
    if (holds(made, column)) column_of(made, made->triangle, column)[column] = sqrt(spec->ridge);
  *qr = made;
  made = NULL;
  return RC_OK;
}

void rc_ridge_qr_release(rc_ridge_qr **qr) {
  if (!*qr) return;
  free((*qr)->triangle.values);
  free((*qr)->panel.values);
  free((*qr)->factors);
  free((*qr)->reflector);
  free((*qr)->sides);
  free((*qr)->work);
  free(*qr);
  *qr = NULL;
}

static int width_at(const rc_ridge_qr *qr, int first) {
  return RC_MIN(BLOCK, qr->order - first);
}

static rc_status absorb_panel(rc_ridge_qr *qr, int depth) {
  const rc_dense r = qr->triangle, panel = qr->panel;
  double *t = qr->reflector, *v = t + (size_t)BLOCK * BLOCK;
  for (int first = 0; first < qr->order; first += BLOCK) {
    const int width = width_at(qr, first), next = first + width;
    if (holds(qr, first)) {
      LAPACKE_dtpqrt_work(LAPACK_COL_MAJOR, depth, width, 0, width, column_of(qr, r, first) + first,
                          r.stride, column_of(qr, panel, first), panel.stride, t, BLOCK, qr->work);
      LAPACKE_dlacpy_work(LAPACK_COL_MAJOR, 'A', depth, width, column_of(qr, panel, first),
                          panel.stride, v, depth);
      memcpy(qr->factors + (size_t)first * BLOCK, t, sizeof *t * BLOCK * width);
    }
    broadcast(qr, first, t, (size_t)BLOCK * BLOCK + (size_t)depth * width);
    LAPACKE_dtpmqrt_work(LAPACK_COL_MAJOR, 'L', 'T', depth,
                         held_before(qr, qr->columns) - held_before(qr, next), width, 0, width, v,
                         depth, t, BLOCK, column_of(qr, r, next) + first, r.stride,
                         column_of(qr, panel, next), panel.stride, qr->work);
    if (first % (8 * BLOCK) == 0) RC_TRY(rc_poll_call(qr->poll));
  }
  return RC_OK;
}

static rc_status add_primal(rc_ridge_qr *qr, int row, const double *features,
                            const double *target) {
  const int place = row % qr->depth, count = held_before(qr, qr->columns);
  for (int held = 0; held < count; held++) {
    const int column = rc_column_at(held, qr->group->size, qr->group->member);
    qr->panel.values[(size_t)held * qr->panel.stride + place] =
        column < qr->order ? features[column] : target[column - qr->order];
  }
  return place + 1 == qr->depth || row + 1 == qr->spec.rows ? absorb_panel(qr, place + 1) : RC_OK;
}

static rc_status add_dual(rc_ridge_qr *qr, int row, const double *features, const double *target) {
  if (holds(qr, row)) memcpy(column_of(qr, qr->panel, row), features, qr->depth * sizeof *features);
  cblas_dcopy(qr->spec.outputs, target, 1, qr->sides + row, qr->order);
  return row + 1 == qr->spec.rows ? absorb_panel(qr, qr->depth) : RC_OK;
}

rc_status rc_ridge_qr_add(rc_ridge_qr *qr, int row, const double *features, const double *target) {
  return (qr->dual ? add_dual : add_primal)(qr, row, features, target);
}

/* The sides S become R^-1 S, or R'^-1 S, a block of rows at a time. */
static void substitute(const rc_ridge_qr *qr, CBLAS_TRANSPOSE form) {
  const int order = qr->order, outputs = qr->spec.outputs, stride = qr->triangle.stride;
  const int blocks = (order + BLOCK - 1) / BLOCK;
  for (int block = 0; block < blocks; block++) {
    const int first = BLOCK * (form == CblasTrans ? block : blocks - 1 - block);
    const int width = width_at(qr, first);
    if (holds(qr, first)) {
      const double *above = column_of(qr, qr->triangle, first);
      if (form == CblasTrans)
        cblas_dgemm(CblasColMajor, form, CblasNoTrans, width, outputs, first, -1, above, stride,
                    qr->sides, order, 1, qr->sides + first, order);
      cblas_dtrsm(CblasColMajor, CblasLeft, CblasUpper, form, CblasNonUnit, width, outputs, 1,
                  above + first, stride, qr->sides + first, order);
      if (form == CblasNoTrans)
        cblas_dgemm(CblasColMajor, form, CblasNoTrans, first, outputs, width, -1, above, stride,
                    qr->sides + first, order, 1, qr->sides, order);
    }
    broadcast(qr, first, qr->sides, (size_t)order * outputs);
  }
}

static void solve_primal(const rc_ridge_qr *qr, double *weights) {
  const size_t order = qr->order;
  for (int column = qr->order; column < qr->columns; column++) {
    double *side = qr->sides + (column - order) * order;
    if (holds(qr, column)) memcpy(side, column_of(qr, qr->triangle, column), order * sizeof *side);
    broadcast(qr, column, side, order);
  }
  substitute(qr, CblasNoTrans);
  memcpy(weights, qr->sides, order * qr->spec.outputs * sizeof *weights);
}

static rc_status solve_dual(const rc_ridge_qr *qr, double *weights) {
  const size_t count = (size_t)qr->depth * qr->spec.outputs;
  substitute(qr, CblasTrans);
  memset(weights, 0, count * sizeof *weights);
  for (int first = (qr->order - 1) / BLOCK * BLOCK; first >= 0; first -= BLOCK) {
    const int width = width_at(qr, first);
    if (holds(qr, first))
      LAPACKE_dtpmqrt_work(LAPACK_COL_MAJOR, 'L', 'N', qr->depth, qr->spec.outputs, width, 0, width,
                           column_of(qr, qr->panel, first), qr->panel.stride,
                           qr->factors + (size_t)first * BLOCK, BLOCK, qr->sides + first, qr->order,
                           weights, qr->depth, qr->work);
    broadcast(qr, first, weights, count);
    RC_TRY(rc_poll_call(qr->poll));
  }
  return RC_OK;
}

rc_status rc_ridge_qr_solve(rc_ridge_qr *qr, double *weights) {
  if (qr->dual) return solve_dual(qr, weights);
  solve_primal(qr, weights);
  return RC_OK;
}
