/* The ridge regression without its Gram matrix: by conjugate gradients on the kept rows, which a
 * sketch of them preconditions. That is faster where the states have few directions. */
#pragma once

#include "base/group.h"
#include "reservoir/ridge_spec.h"

typedef struct rc_descent rc_descent;

/* Whether it may be faster at this size. */
bool rc_descent_suits(const rc_ridge_spec *spec);
/* What the rows take, and what solving takes besides. */
size_t rc_descent_row_bytes(const rc_ridge_spec *spec);
size_t rc_descent_solver_bytes(const rc_ridge_spec *spec);

rc_status rc_descent_create(const rc_ridge_spec *spec, const rc_poll *poll, rc_descent **result);
void rc_descent_release(rc_descent **descent);

/* The features are rounded as kernels/gram.h describes. */
rc_status rc_descent_add(rc_descent *descent, int row, const double *features,
                         const double *target);

/* `solved` is false if this way would be the slower, or did not converge. */
rc_status rc_descent_solve(rc_descent *descent, double *weights, bool *solved);

/* Gives the rows back for another way, in order. */
void rc_descent_take(rc_descent *descent, int row, double *features, double *target);
