/* Synchronous clusters: the nodes whose correlation is above a threshold. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "status.h"

typedef enum { RC_RULE_LEADER, RC_RULE_COMPONENTS } rc_cluster_rule;

typedef struct {
  double threshold;
  rc_cluster_rule rule;
  bool absolute; /* compare |correlation| with the threshold */
} rc_cluster_spec;

/* Labels each column of `states` with the lowest index in its cluster. histogram[s], for s from 0
 * to `nodes`, counts the clusters of s nodes. The `silent` nodes, whose standard deviation is under
 * 1e-6, stand alone; their count may be NULL. */
RC_API rc_status rc_find_clusters(const double *states, int rows, int nodes,
                                  const rc_cluster_spec *spec, const rc_poll *poll, int32_t *labels,
                                  int32_t *histogram, int32_t *silent);
