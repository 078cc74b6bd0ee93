/* Ridge regression by Householder QR, which never squares the condition number. The triangle R
 * starts as sqrt(ridge) I and absorbs the data a panel at a time. The calls are those of ridge.h,
 * and collective. */
#pragma once

#include "base/group.h"
#include "reservoir/ridge_spec.h"

typedef struct rc_ridge_qr rc_ridge_qr;

rc_status rc_ridge_qr_create(const rc_ridge_spec *spec, const rc_group *group, const rc_poll *poll,
                             rc_ridge_qr **qr);
void rc_ridge_qr_release(rc_ridge_qr **qr);
size_t rc_ridge_qr_bytes(const rc_ridge_spec *spec, int group_size);

/* Rows come in order, counted from 0. */
rc_status rc_ridge_qr_add(rc_ridge_qr *qr, int row, const double *features, const double *target);

/* A singular system gives weights that are not finite. */
rc_status rc_ridge_qr_solve(rc_ridge_qr *qr, double *weights);
