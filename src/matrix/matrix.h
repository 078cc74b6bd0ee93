/* A reservoir's matrix before scaling: the network's A is a gain times this. */
#pragma once

#include "matrix/topology.h"

/* Draws `rows` whole rows, row by row, as int8_t or double according to spec->weights. Rows are
 * drawn 64 at a time, so ask for at least that many. */
void rc_matrix_draw_rows(const rc_matrix_spec *spec, rc_span rows, void *weights);
/* Counts the links into each node. Collective. */
rc_status rc_matrix_degrees(const rc_matrix_spec *spec, const rc_group *group, int32_t *degrees);

/* The share of positions that are links; of a drawn matrix, its expectation. */
double rc_matrix_density(const rc_matrix_spec *spec);
bool rc_weights_are_symmetric(const rc_matrix_spec *spec, const void *weights);

/* One member's part of the matrix, packed for the fastest product. */
typedef struct rc_matrix rc_matrix;

rc_status rc_matrix_create(const rc_matrix_spec *spec, const rc_group *group, rc_matrix **matrix);
/* The same in any layout that suits the spec. */
struct rc_layout;
rc_status rc_matrix_create_in(const struct rc_layout *layout, const rc_matrix_spec *spec,
                              const rc_group *group, rc_matrix **result);
void rc_matrix_release(rc_matrix **matrix);

/* What rc_matrix_create takes on one member of a group of this size. */
size_t rc_matrix_bytes(const rc_matrix_spec *spec, int group_size);

/* The non-zero weights of the whole matrix. */
int64_t rc_matrix_links(const rc_matrix *matrix);

/* y = matrix x, both whole, with every |x[i]| <= 1. With int8 weights x is rounded to 24 bits and
 * the sum is exact, so all kernels and groups agree to the bit. Collective. */
void rc_matrix_multiply(rc_matrix *matrix, const double *x, double *y);

/* With int8 weights, for any x, which is rounded to 48 bits of its largest value: two products.
 * `spare` is room for 2 nodes values. */
void rc_matrix_multiply_finely(rc_matrix *matrix, int nodes, const double *x, double *y,
                               double *spare);

/* rc_matrix_multiply gives `sums` times the unit that this returns. It is sooner if the states come
 * in a long run that was announced. `sums` has rc_matrix_room. */
double rc_matrix_sum_state(rc_matrix *matrix, const double *state, double *sums);
int rc_matrix_room(int nodes);
void rc_matrix_expect_states(rc_matrix *matrix, int count);

/* The largest |eigenvalue|; exactly 0 for a matrix that has none to scale by. Collective. */
rc_status rc_matrix_radius(rc_matrix *matrix, const rc_poll *poll, double *radius);
