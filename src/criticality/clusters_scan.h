/* What cluster rules are made of: a walk through the moving nodes in index order, a batch at a
 * time, that tells which of the nodes still open are linked to each node of the batch. */
#pragma once

#include "criticality/window_storage.h"

/* Bit i stands for node i of the batch. */
typedef uint64_t rc_batch_links;
enum { RC_BATCH = 64 };

typedef struct {
  rc_window *window;
  const rc_cluster_spec *spec;
  bool *closed;          /* for each node: silent, already in a batch, or set by the rule */
  int next;              /* every node before this one is closed */
  rc_node_set batch;     /* the same on every member, in index order */
  rc_node_set open;      /* this member's open nodes: the front of the window's own array */
  rc_batch_links *links; /* the answer of rc_scan_link, for each of its targets */
  double *message;       /* room for one value a node, or for a batch of series */
  float *products;
} rc_scan;

rc_status rc_scan_start(rc_window *window, const rc_cluster_spec *spec, rc_scan *scan);
void rc_scan_release(rc_scan *scan);

/* Closes the first open nodes and makes them the batch. False if none is left. Collective, and
 * `closed` must be the same on every member. */
bool rc_scan_next_batch(rc_scan *scan);

/* Leaves only the `kept` nodes in the batch. */
void rc_scan_keep(rc_scan *scan, rc_batch_links kept);

/* Finds the nodes of the batch whose correlation with each target exceeds the threshold. */
void rc_scan_link(rc_scan *scan, const rc_node_set *targets);

/* The first node of a set of links that is not empty. */
static inline int32_t rc_scan_first(const rc_scan *scan, rc_batch_links links) {
  return scan->batch.nodes[__builtin_ctzll(links)];
}
