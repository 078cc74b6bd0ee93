/* The cluster rules. Each starts from labels[node] = node, and ends with the same labels on every
 * member. To add one, name it in rc_cluster_rule and enter it in RULES. */
#include "criticality/clusters.h"

#include <string.h>

#include "base/memory.h"
#include "criticality/clusters_scan.h"

/* Settles the batch among itself, and leaves only its leaders in it. */
static void elect_leaders(rc_scan *scan, int32_t *labels) {
  rc_batch_links leaders = 0;
  rc_scan_link(scan, &scan->batch);
  for (int i = 0; i < scan->batch.count; i++) {
    const rc_batch_links links = scan->links[i] & leaders;
    if (links)
      labels[scan->batch.nodes[i]] = rc_scan_first(scan, links);
    else
      leaders |= (rc_batch_links)1 << i;
  }
  rc_scan_keep(scan, leaders);
}

/* Gives each open node to the first leader that it is linked to. */
static void take_followers(rc_scan *scan, int32_t *labels) {
  const rc_group *group = scan->window->group;
  const int later_nodes = scan->window->nodes - scan->next;
  double *lead = scan->message; /* how many places the leader is before the node; 0 for none */
  memset(lead, 0, later_nodes * sizeof *lead);
  rc_scan_link(scan, &scan->open);
  for (int place = 0; place < scan->open.count; place++) {
    const int32_t node = scan->open.nodes[place];
    if (scan->links[place])
      lead[node - scan->next] = node - rc_scan_first(scan, scan->links[place]);
  }
  group->sum(group, lead, later_nodes);
  for (int i = 0; i < later_nodes; i++) {
    labels[scan->next + i] -= (int32_t)lead[i];
    scan->closed[scan->next + i] |= lead[i] > 0;
  }
}

static rc_status leader_rule(rc_scan *scan, const rc_poll *poll, int32_t *labels) {
  while (rc_scan_next_batch(scan)) {
    elect_leaders(scan, labels);
    take_followers(scan, labels);
    RC_TRY(rc_poll_call(poll));
  }
  return RC_OK;
}

/* The labels form trees in which a parent has a lower index than its child. */
static int32_t root_of(int32_t *parents, int32_t node) {
  while (parents[node] != node) node = parents[node] = parents[parents[node]];
  return node;
}

static void join(int32_t *parents, int32_t node, int32_t other) {
  const int32_t a = root_of(parents, node), b = root_of(parents, other);
  parents[RC_MAX(a, b)] = RC_MIN(a, b);
}

static void join_linked(rc_scan *scan, const rc_node_set *targets, int32_t *parents) {
  rc_scan_link(scan, targets);
  for (int place = 0; place < targets->count; place++)
    for (rc_batch_links links = scan->links[place]; links; links &= links - 1)
      join(parents, targets->nodes[place], rc_scan_first(scan, links));
}

/* Each member has seen only the links of its own nodes, so each in turn tells its trees. */
static void merge_trees(rc_scan *scan, int32_t *parents) {
  const rc_group *group = scan->window->group;
  const int nodes = scan->window->nodes;
  for (int teller = 0; teller < group->size; teller++) {
    for (int node = 0; node < nodes; node++)
      scan->message[node] = teller == group->member ? parents[node] : 0;
    group->sum(group, scan->message, nodes);
    for (int node = 0; node < nodes; node++) join(parents, node, (int32_t)scan->message[node]);
  }
  for (int node = 0; node < nodes; node++) parents[node] = root_of(parents, node);
}

static rc_status components_rule(rc_scan *scan, const rc_poll *poll, int32_t *labels) {
  while (rc_scan_next_batch(scan)) {
    join_linked(scan, &scan->batch, labels);
    join_linked(scan, &scan->open, labels);
    RC_TRY(rc_poll_call(poll));
  }
  merge_trees(scan, labels);
  return RC_OK;
}

static rc_status (*const RULES[])(rc_scan *scan, const rc_poll *poll, int32_t *labels) = {
    [RC_RULE_LEADER] = leader_rule,
    [RC_RULE_COMPONENTS] = components_rule,
};

rc_status rc_window_cluster(rc_window *window, const rc_cluster_spec *spec, const rc_poll *poll,
                            int32_t *labels, int32_t *silent) {
  RC_REQUIRE((unsigned)spec->rule < (unsigned)RC_COUNT(RULES), RC_BAD_INPUT,
             "there is no cluster rule %d", (int)spec->rule);
  RC_TRY(rc_window_require_full(window));
  RC_SCOPED(rc_scan_release) rc_scan scan = {0};
  RC_TRY(rc_scan_start(window, spec, &scan));
  *silent = 0;
  for (int node = 0; node < window->nodes; node++) {
    labels[node] = node;
    *silent += scan.closed[node];
  }
  return RULES[spec->rule](&scan, poll, labels);
}

rc_status rc_cluster_histogram(int nodes, const int32_t *labels, int32_t *histogram) {
  RC_AUTO int32_t *sizes = NULL;
  RC_ALLOCATE(sizes, nodes);
  for (int node = 0; node < nodes; node++) {
    RC_REQUIRE(labels[node] >= 0 && labels[node] < nodes, RC_BAD_INPUT,
               "node %d has the label %d, which is no node", node, labels[node]);
    sizes[labels[node]]++;
  }
  memset(histogram, 0, ((size_t)nodes + 1) * sizeof *histogram);
  for (int node = 0; node < nodes; node++) histogram[sizes[node]] += sizes[node] > 0;
  return RC_OK;
}
