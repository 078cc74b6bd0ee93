/* Ridge regression, W = Y X' (X X' + ridge I)^-1, fed one row at a time. With fewer rows than
 * features it solves the smaller dual problem. A ridge that the rounding of X X' would swamp,
 * for features of size 1, is solved by QR, and a large problem with few directions by descent.
 * Every call is collective over the group. */
#pragma once

#include <stdbool.h>

#include "base/group.h"
#include "reservoir/ridge_spec.h"

typedef struct rc_ridge rc_ridge;

/* `group` and `poll` must outlive the regression. */
rc_status rc_ridge_create(const rc_ridge_spec *spec, const rc_group *group, const rc_poll *poll,
                          rc_ridge **ridge);
void rc_ridge_release(rc_ridge **ridge);
size_t rc_ridge_bytes(const rc_ridge_spec *spec, int group_size);
/* Neither QR nor descent. */
bool rc_ridge_takes_plain_gram(const rc_ridge_spec *spec, int group_size);
/* As rc_group_size_for, for the regression's matrix. */
int rc_ridge_group_size(const rc_ridge_spec *spec, int group_size);

/* Every member passes the same whole row. */
rc_status rc_ridge_add(rc_ridge *ridge, const double *features, const double *target);

/* Call once, after the last row. `weights` is outputs x features, and always finite. They are
 * zero, and `solved` is false, if the data are not finite or if the ridge is 0 and the system is
 * singular. */
rc_status rc_ridge_solve(rc_ridge *ridge, double *weights, bool *solved);

/* The ridge of the solution. It is the one asked for, unless the factorisation of X X' broke down
 * all the same; then it was raised to about 1e-16 times the trace of X X'. */
double rc_ridge_used(const rc_ridge *ridge);
