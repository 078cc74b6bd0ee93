/* A reservoir's matrix as the modulations of one delay equation, in the two compact forms that a
 * result file uses. Slot i of delay n carries the weight from node i + N - n to node i. */
#pragma once

#include "dde/network.h"
#include "reservoir/network.h"

/* The cyclic form: heights[c][i] = matrix[i][(i - c) mod N], which is delay N + c where i >= c and
 * delay c elsewhere. Of a symmetric matrix, only the rows that the mirror does not give. */
int rc_cyclic_rows(const rc_matrix_spec *spec);
size_t rc_cyclic_bytes(const rc_matrix_spec *spec);
void rc_cyclic_unfold(const rc_matrix_spec *spec, const void *heights, void *weights);

/* The sparse form: a modulation that lists every delay, used or not. This leaves the entries to
 * the caller. */
rc_status rc_taps_begin(int nodes, rc_modulation *taps);
/* What the sparse form is expected to take. */
size_t rc_taps_bytes(const rc_matrix_spec *spec);
static inline bool rc_taps_are_smaller(const rc_matrix_spec *spec) {
  return rc_taps_bytes(spec) < rc_cyclic_bytes(spec);
}
/* Draws and folds these rows; of a symmetric matrix, their part of the lower triangle and its
 * mirror image. */
rc_status rc_taps_fold(const rc_matrix_spec *spec, rc_span rows, rc_modulation *taps);
/* Into zeroed weights. Refuses taps whose source is not in the previous cycle. */
rc_status rc_taps_unfold(const rc_matrix_spec *spec, const rc_modulation *taps, void *weights);

/* How many rows of the matrix or its heights to hold at once, so that memory stays small. */
int rc_panel_rows(const rc_matrix_spec *spec);

/* Compares the delay equation's map with the reservoir, one cycle at a time. Between begin and
 * error, the members of a group add all of the modulations, each part once. */
typedef struct {
  rc_network *network;
  double *states; /* the reservoir's, before and after each cycle */
  double *inputs; /* of the open cycles */
  double *sums;   /* of the delayed, modulated signal, for each cycle and slot */
  double *row;
} rc_dde_check;

rc_status rc_dde_check_begin(rc_network *network, const rc_matrix_spec *spec, const double *state,
                             rc_dde_check *check);
/* These slots of `heights`, which holds the whole rows `shifts`. */
void rc_dde_check_add_cyclic(rc_dde_check *check, const rc_matrix_spec *spec, rc_span shifts,
                             rc_span slots, const void *heights);
void rc_dde_check_add_taps(rc_dde_check *check, const rc_modulation *taps);
/* The largest difference in any node. Collective. */
double rc_dde_check_error(rc_dde_check *check, const rc_group *group);
void rc_dde_check_release(rc_dde_check *check);
