/* The parts that the files of rc_dde share. */
#pragma once

#include "result/dde_file.h"

rc_status rc_dde_create_file(const rc_output *output, const char *kind, hid_t *file);
rc_status rc_dde_finish_file(rc_output *output, hid_t *file);

/* A dimensionless float64 dataset; nothing is written if `values` is NULL. */
rc_status rc_dde_put(hid_t group, const char *name, rc_shape shape, const char *description,
                     const double *values);
/* The same in the units of the task's signal. */
rc_status rc_dde_put_signal(hid_t group, const char *name, rc_shape shape, const char *description,
                            const double *values);
/* Allocates and reads a float64 dataset of exactly this shape, all of it finite. A `*values` that
 * is not NULL is filled instead. */
rc_status rc_dde_get(hid_t group, const char *name, rc_shape shape, double **values);
/* The extent of one axis of a dataset of this rank. */
rc_status rc_dde_extent(hid_t group, const char *name, int rank, int axis, int *extent);

typedef struct {
  const char *name;
  double value;
} rc_dde_figure;

/* Real attributes; the list ends with a NULL name. */
rc_status rc_dde_set_figures(hid_t object, const rc_dde_figure *figures);

rc_status rc_dde_put_network(hid_t file, const rc_dde_network *network);
rc_status rc_dde_put_picture(hid_t file, const rc_dde_network *network);
rc_status rc_dde_put_origin(hid_t file, const rc_dde_network *network, const rc_dde_origin *origin);
rc_status rc_dde_get_origin(hid_t file, const rc_dde_network *network, rc_dde_origin *origin);
rc_status rc_dde_get_series(hid_t group, const char *name, int columns, rc_table *series);
