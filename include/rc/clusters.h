/* Synchronous clusters and spectra of a window of node states. Calls on a window are collective
 * over its group, where each member keeps only its share of the nodes. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "rc/group.h"

typedef enum { RC_RULE_LEADER, RC_RULE_COMPONENTS } rc_cluster_rule;

typedef struct {
  double threshold;
  rc_cluster_rule rule;
  bool absolute; /* compare |correlation| with the threshold */
} rc_cluster_spec;

typedef struct rc_window rc_window;

rc_status rc_window_create(int nodes, int steps, const rc_group *group, rc_window **window);
void rc_window_release(rc_window **window);
size_t rc_window_bytes(int nodes, int steps, int group_size);

/* Call once for each step, in order, with the whole state. */
void rc_window_add(rc_window *window, const double *state);

/* Gives each node the lowest index in its cluster as its label, and counts the silent nodes,
 * which do not move and stand alone. A full window may be clustered any number of times. */
rc_status rc_window_cluster(rc_window *window, const rc_cluster_spec *spec, const rc_poll *poll,
                            int32_t *labels, int32_t *silent);

/* histogram[s], for s = 0..nodes, is the number of clusters of s nodes. */
rc_status rc_cluster_histogram(int nodes, const int32_t *labels, int32_t *histogram);

/* The min(nodes, steps) largest eigenvalues of the correlation matrix, in falling order. */
rc_status rc_window_eigenvalues(rc_window *window, double *eigenvalues);

/* The power spectrum of the mean over nodes: steps / 2 + 1 values, at k / steps cycles a step. */
rc_status rc_window_power_spectrum(rc_window *window, double *power);
