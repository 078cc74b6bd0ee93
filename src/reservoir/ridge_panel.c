#include "reservoir/ridge_panel.h"

#include <cblas.h>
#include <lapacke.h>
#include <stdlib.h>

#include "base/memory.h"
#include "kernels/gram.h"

rc_ridge_panel rc_ridge_panel_shape(rc_form form, int order, int targets, bool rounded) {
  const int rows = order + targets;
  return (rc_ridge_panel){.form = form,
                          .rows = rows,
                          .order = order,
                          .rounded = rounded,
                          .stride = rc_ridge_stride(form == RC_PLAIN ? rows : RC_PANEL_DEPTH)};
}

static size_t entries(const rc_ridge_panel *panel) {
  return (size_t)panel->stride * (panel->form == RC_PLAIN ? RC_PANEL_DEPTH : panel->rows);
}

/* The shape of `own`. A member that is alone uses the panel itself. */
static rc_ridge_panel own_shape(const rc_ridge_panel *panel, int group_size) {
  return rc_ridge_panel_shape(panel->form, rc_columns_held(panel->rows, group_size, 0), 0,
                              panel->rounded);
}

static size_t own_entries(const rc_ridge_panel *panel, int group_size) {
  const rc_ridge_panel own = own_shape(panel, group_size);
  return group_size > 1 ? entries(&own) : 0;
}

static size_t packed_bytes(const rc_ridge_panel *panel) {
  return panel->rounded && rc_gram_is_offered() ? rc_gram_packed_bytes(panel->rows, RC_PANEL_DEPTH)
                                                : 0;
}

size_t rc_ridge_panel_bytes(const rc_ridge_panel *panel, int group_size) {
  return (entries(panel) + own_entries(panel, group_size)) * sizeof(double) + packed_bytes(panel);
}

rc_status rc_ridge_panel_allocate(rc_ridge_panel *panel, const rc_group *group) {
  RC_ALLOCATE(panel->values, entries(panel) + own_entries(panel, group->size));
  panel->own = panel->values + (group->size > 1 ? entries(panel) : 0);
  if (packed_bytes(panel) > 0) RC_ALLOCATE(panel->packed, packed_bytes(panel));
  return RC_OK;
}

void rc_ridge_panel_release(rc_ridge_panel *panel) {
  free(panel->values);
  free(panel->packed);
  *panel = (rc_ridge_panel){0};
}

typedef struct {
  const rc_ridge_system *system;
  rc_ridge_panel all, own;
  int depth;
} update;

static double *row_of(const rc_ridge_panel *panel, int row) {
  return panel->values + (size_t)row * (panel->form == RC_PLAIN ? 1 : panel->stride);
}

static int held_before(const update *u, int column) {
  return rc_columns_held(column, u->system->group->size, u->system->group->member);
}

static double *gram_at(const update *u, int row, int held) {
  return u->system->matrix.values + (size_t)held * u->system->matrix.stride + row;
}

static void pick_own_rows(const update *u) {
  const rc_group *group = u->system->group;
  const bool plain = u->all.form == RC_PLAIN;
  const int total = held_before(u, u->all.rows);
  for (int held = 0; held < total; held += RC_COLUMN_BLOCK) {
    const int rows = RC_MIN(RC_COLUMN_BLOCK, total - held);
    LAPACKE_dlacpy_work(LAPACK_COL_MAJOR, 'A', plain ? rows : u->depth, plain ? u->depth : rows,
                        row_of(&u->all, rc_column_at(held, group->size, group->member)),
                        u->all.stride, row_of(&u->own, held), u->own.stride);
  }
}

/* This member's part of the columns [first, top), in the rows [top, end). */
static void add_rectangle(const update *u, int first, int top, int end) {
  const bool plain = u->all.form == RC_PLAIN;
  const int held = held_before(u, first);
  cblas_dgemm(CblasColMajor, plain ? CblasNoTrans : CblasTrans, plain ? CblasTrans : CblasNoTrans,
              end - top, held_before(u, top) - held, u->depth, 1, row_of(&u->all, top),
              u->all.stride, row_of(&u->own, held), u->own.stride, 1, gram_at(u, top, held),
              u->system->matrix.stride);
}

/* dgemm would copy the whole panel, which for a few targets costs more than their products. */
static void add_targets(const update *u) {
  enum { FEW_TARGETS = 6 };
  const int order = u->system->order;
  if (u->all.rows - order > FEW_TARGETS) {
    add_rectangle(u, 0, order, u->all.rows);
    return;
  }
  for (int row = order; row < u->all.rows; row++)
    cblas_dgemv(CblasColMajor, CblasNoTrans, held_before(u, order), u->depth, 1, u->own.values,
                u->own.stride, row_of(&u->all, row), u->all.stride, 1, gram_at(u, row, 0),
                u->system->matrix.stride);
}

/* Halves the triangle [first, end) until one member holds all of its columns. */
static void add_triangle(const update *u, int first, int end) {
  const int held = held_before(u, first), count = held_before(u, end) - held;
  if (count == end - first) {
    cblas_dsyrk(CblasColMajor, CblasLower, u->all.form == RC_PLAIN ? CblasNoTrans : CblasTrans,
                count, u->depth, 1, row_of(&u->own, held), u->own.stride, 1,
                gram_at(u, first, held), u->system->matrix.stride);
  } else if (count > 0) {
    const int blocks = (end - first + RC_COLUMN_BLOCK - 1) / RC_COLUMN_BLOCK;
    const int middle = first + blocks / 2 * RC_COLUMN_BLOCK;
    add_triangle(u, first, middle);
    add_rectangle(u, first, middle, end);
    add_triangle(u, middle, end);
  }
}

static update columns_of(const update *u, int first, int depth) {
  const bool plain = u->all.form == RC_PLAIN;
  update some = *u;
  some.depth = depth;
  some.all.values += (size_t)first * (plain ? u->all.stride : 1);
  some.own.values += (size_t)first * (plain ? u->own.stride : 1);
  return some;
}

/* Rounded values go in layers that BLAS sums exactly, so that it agrees with the integers. */
static void add_strip_by_blas(const update *u, int first, int below) {
  const int layer_depth = u->all.rounded ? RC_GRAM_DEPTH : u->depth;
  for (int top = 0; top < u->depth; top += layer_depth) {
    const update layer = columns_of(u, top, RC_MIN(layer_depth, u->depth - top));
    add_triangle(&layer, first, below);
    add_rectangle(&layer, first, below, u->system->order);
  }
}

static void add_strip_by_integers(const update *u, const rc_gram_factor *factor, int first,
                                  int below) {
  const rc_group *group = u->system->group;
  for (int held = held_before(u, first), end = held_before(u, below); held < end;
       held += RC_COLUMN_BLOCK) {
    const rc_span columns = {rc_column_at(held, group->size, group->member),
                             RC_MIN(RC_COLUMN_BLOCK, end - held)};
    rc_gram_add(factor, columns, gram_at(u, 0, held), u->system->matrix.stride);
  }
}

static rc_gram_factor factor_of(const update *u) {
  const rc_ridge_panel *panel = &u->all;
  const bool plain = panel->form == RC_PLAIN;
  return (rc_gram_factor){
      panel->order, u->depth, panel->values, plain ? 1 : panel->stride, plain ? panel->stride : 1,
      panel->packed};
}

static rc_status add_strips(const update *u) {
  const rc_ridge_system *system = u->system;
  const rc_gram_factor factor = factor_of(u);
  if (factor.packed) rc_gram_pack(&factor);
  for (int first = 0, below; first < system->order; first = below) {
    below = first + rc_ridge_strip_width(system->group, system->order - first, u->depth);
    if (factor.packed)
      add_strip_by_integers(u, &factor, first, below);
    else
      add_strip_by_blas(u, first, below);
    RC_TRY(rc_poll_call(system->poll));
  }
  return RC_OK;
}

rc_status rc_ridge_panel_accumulate(const rc_ridge_panel *panel, int depth,
                                    const rc_ridge_system *system) {
  update u = {system, *panel, own_shape(panel, system->group->size), depth};
  u.own.values = panel->own;
  const bool has_targets = panel->rows > system->order;
  if (panel->own != panel->values && (has_targets || !panel->packed)) pick_own_rows(&u);
  RC_TRY(add_strips(&u));
  if (has_targets) add_targets(&u);
  return RC_OK;
}
