/* Ridge regressions for many ridges, each with any block of rows left out, from one singular value
 * decomposition. Like QR, that keeps ridges which the normal equations would lose. */
#pragma once

#include "base/group.h"

typedef struct {
  int rows, features, outputs, rank;
  const double *targets; /* rows x outputs; the caller's */
  double *left, *singular, *right;
  double *projected; /* the targets on the left singular vectors */
} rc_ridge_path;

/* Destroys `states`, which are rows x features. */
rc_status rc_ridge_path_create(double *states, int rows, int features, const double *targets,
                               int outputs, rc_ridge_path *path);
/* Frees what only rc_ridge_path_solve needs. */
void rc_ridge_path_trim(rc_ridge_path *path);
void rc_ridge_path_release(rc_ridge_path *path);

/* For each of `count` blocks of rows, which may be empty, gives the outputs x features weights of
 * the fit without it. Its rows in `errors`, which is shaped like the targets, get the targets less
 * that fit's predictions. They are NAN if the other rows do not determine the fit. */
rc_status rc_ridge_path_solve(const rc_ridge_path *path, double ridge, const rc_span *blocks,
                              int count, double *weights, double *errors);

/* x' (X'X + ridge I)^-1 x: small for features like those of the rows, and large for novel ones. */
double rc_ridge_path_leverage(const rc_ridge_path *path, double ridge, const double *features);

/* The fit's effective number of parameters. */
double rc_ridge_path_freedom(const rc_ridge_path *path, double ridge);
