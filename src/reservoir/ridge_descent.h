/* The ridge regression without its Gram matrix: by conjugate gradients on the kept rows, which a
 * sketch of them preconditions. That is faster where the states have few directions. */
#pragma once

#include "base/group.h"
#include "reservoir/ridge_spec.h"

typedef struct rc_descent rc_descent;

/* Whether it may be faster at this size. */
bool rc_descent_suits(const rc_ridge_spec *spec);
size_t rc_descent_row_bytes(const rc_ridge_spec *spec);
/* Besides the rows, if another way may take `later` bytes once this one has given up. */
size_t rc_descent_bytes(const rc_ridge_spec *spec, size_t later);

/* The rows are kept in `room`, which is borrowed, one after another as floats. */
rc_status rc_descent_create(const rc_ridge_spec *spec, const rc_poll *poll, char *room,
                            rc_descent **result);
void rc_descent_release(rc_descent **descent);

/* The features are rounded as kernels/gram.h describes. */
void rc_descent_add(rc_descent *descent, int row, const double *features, const double *target);

/* `solved` is false if this way would be the slower, or did not converge. */
rc_status rc_descent_solve(rc_descent *descent, double *weights, bool *solved);

/* Gives a row back for another way. */
void rc_descent_take(const rc_descent *descent, int row, double *features, double *target);
