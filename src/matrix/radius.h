/* The largest |eigenvalue| of a linear map, from its products alone. */
#pragma once

#include "base/random.h"
#include <stdbool.h>

#include "base/group.h"
#include "matrix/links.h"

typedef struct {
  int size;
  /* y = map x, for |x[i]| <= 1. */
  void (*multiply)(void *context, const double *x, double *y);
  void *context;
  double tolerance;     /* the relative residual to reach; it must exceed the product's own error */
  int poll_every;       /* products */
  double most_products; /* 0 for no limit */
  int check_every;      /* Arnoldi steps; 0 suits a map whose products cost more than the checks */
  rc_random start;
  const rc_group *group;
  const rc_poll *poll;
} rc_radius_problem;

rc_status rc_radius_symmetric(const rc_radius_problem *problem, double *radius);
/* NAN if it would likely take more than `most_products`. */
rc_status rc_radius_directed(const rc_radius_problem *problem, double *radius);
/* Of a whole matrix, whose links it spoils. It sets the problem's size and map itself. */
rc_status rc_radius_of_links(rc_radius_problem problem, rc_links *links, bool symmetric,
                             double *radius);

/* Rescales the strongly connected links that are the problem's context, and divides them by
 * 2^exponent. `dies` tells that their powers vanish. */
rc_status rc_radius_balance(const rc_radius_problem *problem, int *exponent, bool *dies);

/* The members' BLAS may round differently, so all follow the first. */
double rc_radius_agreed(const rc_group *group, double value);
