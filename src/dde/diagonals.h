/* A drawn matrix held by its diagonals, of which the rows of the cyclic form are made. Of a
 * symmetric matrix only the lower triangle is drawn. */
#pragma once

#include "matrix/spec.h"

/* The members of a group take turns at the panels of rows, which evens out the triangle. */
typedef struct {
  const rc_matrix_spec *spec;
  const rc_group *group;
  int turns;
  char **panels; /* this member's: for each diagonal, highest first, the piece in these rows */
  char *pieces;  /* of one diagonal, member after member */
} rc_diagonals;

rc_status rc_diagonals_draw(const rc_matrix_spec *spec, const rc_group *group, rc_diagonals *self);
void rc_diagonals_release(rc_diagonals *self);

/* heights[i] = matrix[i][(i - shift) mod N]. Collective. */
void rc_diagonals_cyclic_row(const rc_diagonals *self, int shift, char *heights);
