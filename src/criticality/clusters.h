/* Synchronous clusters and spectra of a window of node states. Calls on a window are collective
 * over its group, where each member keeps only its share of the nodes. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/group.h"
#include "rc/clusters.h"

/* Keeps each node's change since the first step in float32. That is relative to the node's own
 * motion, however small, and moves a correlation by less than 1e-7. The clusters do not depend on
 * the BLAS kernel or on the size of the group. */
typedef struct rc_window rc_window;

rc_status rc_window_create(int nodes, int steps, const rc_group *group, rc_window **window);
void rc_window_release(rc_window **window);
size_t rc_window_bytes(int nodes, int steps, int group_size);

/* Call once for each step, in order, with the whole state. */
void rc_window_add(rc_window *window, const double *state);

/* Gives each node the lowest index in its cluster as its label, and counts the silent nodes,
 * which stand alone: those with a standard deviation under 1e-6, or that are not finite. A full
 * window may be clustered any number of times. */
rc_status rc_window_cluster(rc_window *window, const rc_cluster_spec *spec, const rc_poll *poll,
                            int32_t *labels, int32_t *silent);

/* histogram[s], for s = 0..nodes, is the number of clusters of s nodes. */
rc_status rc_cluster_histogram(int nodes, const int32_t *labels, int32_t *histogram);

/* The min(nodes, steps) largest eigenvalues of the correlation matrix, in falling order. Silent
 * nodes count as zero rows, so the sum is the number of the others. */
rc_status rc_window_eigenvalues(rc_window *window, double *eigenvalues);
/* What that call takes on one member, beside the window. */
size_t rc_window_eigenvalues_bytes(int nodes, int steps, int group_size);

/* The power spectrum of the mean over nodes: steps / 2 + 1 values, at k / steps cycles a step.
 * It is one-sided and untapered, with the time average removed, and sums to the variance. */
rc_status rc_window_power_spectrum(rc_window *window, double *power);
