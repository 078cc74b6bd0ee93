/* A window's insides, for the files that cluster it and take its spectra. */
#pragma once

#include "criticality/clusters.h"

/* Of one node's stored series x. */
typedef struct {
  double mean;
  double scale; /* 1 / |x - mean|, or 0 for a silent node */
  double reach; /* |x| / |x - mean|, which magnifies the rounding of a product */
} rc_node_moments;

/* The series of some nodes, one after another, in any order. */
typedef struct {
  int count;
  int32_t *nodes;
  float *series;
} rc_node_set;

struct rc_window {
  const rc_group *group;
  int nodes, steps, added;
  int stride;               /* between two series; the padding is zero */
  rc_node_set held;         /* this member's nodes, dealt like the columns of an rc_dense */
  rc_node_moments *moments; /* of all nodes, once the window is full */
  double *activity;         /* the mean over nodes at each step */
  double *origin;           /* the first state */
  float *recent;            /* the latest steps, step by step, on their way into `held` */
};

static inline float *rc_series_at(const rc_window *window, const rc_node_set *set, int place) {
  return set->series + (size_t)place * window->stride;
}

rc_status rc_window_require_full(const rc_window *window);

/* The Pearson correlation of two nodes, in float64 and in one fixed order. */
double rc_window_correlation(const rc_window *window, const rc_node_set *set, int place,
                             const rc_node_set *other_set, int other_place);
