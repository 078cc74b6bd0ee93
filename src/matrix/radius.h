/* The largest |eigenvalue| of a linear map, from its products alone. */
#pragma once

#include "base/group.h"
#include "base/random.h"

typedef struct {
  int size;
  /* y = map x, for |x[i]| <= 1. */
  void (*multiply)(void *context, const double *x, double *y);
  void *context;
  double tolerance; /* the relative residual to reach; it must exceed the product's own error */
  int poll_every;   /* products */
  rc_random start;
  const rc_group *group;
  const rc_poll *poll;
} rc_radius_problem;

rc_status rc_radius_symmetric(const rc_radius_problem *problem, double *radius);
rc_status rc_radius_directed(const rc_radius_problem *problem, double *radius);
