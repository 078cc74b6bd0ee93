#include "criticality/clusters_scan.h"

#include <cblas.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/vectors.h"

enum { TARGETS_AT_ONCE = 512 };

rc_status rc_scan_start(rc_window *window, const rc_cluster_spec *spec, rc_scan *scan) {
  const size_t batch_values = (size_t)RC_BATCH * window->stride;
  *scan = (rc_scan){.window = window, .spec = spec, .open = window->held};
  RC_ALLOCATE(scan->closed, window->nodes);
  RC_ALLOCATE(scan->batch.nodes, RC_BATCH);
  RC_ALLOCATE(scan->batch.series, batch_values);
  RC_ALLOCATE(scan->links, RC_MAX(RC_BATCH, window->held.count));
  RC_ALLOCATE(scan->message,
              RC_MAX(window->group->size > 1 ? batch_values : 0, (size_t)window->nodes));
  RC_ALLOCATE(scan->products, RC_BATCH * TARGETS_AT_ONCE);
  for (int node = 0; node < window->nodes; node++)
    scan->closed[node] = window->moments[node].scale == 0;
  return RC_OK;
}

void rc_scan_release(rc_scan *scan) {
  free(scan->closed);
  free(scan->batch.nodes);
  free(scan->batch.series);
  free(scan->links);
  free(scan->message);
  free(scan->products);
  *scan = (rc_scan){0};
}

RC_WIDEST_VECTORS static void swap_places(const rc_window *window, rc_node_set *set, int place,
                                          int other) {
  float *restrict a = rc_series_at(window, set, place);
  float *restrict b = rc_series_at(window, set, other);
  for (int step = 0; step < window->stride; step++) {
    const float value = a[step];
    a[step] = b[step];
    b[step] = value;
  }
  const int32_t node = set->nodes[place];
  set->nodes[place] = set->nodes[other];
  set->nodes[other] = node;
}

/* Moves closed nodes behind the open ones, which BLAS needs side by side. */
static void drop_closed(rc_scan *scan) {
  rc_node_set *open = &scan->open;
  for (int place = 0; place < open->count; place++) {
    if (!scan->closed[open->nodes[place]]) continue;
    do open->count--;
    while (place < open->count && scan->closed[open->nodes[open->count]]);
    if (place < open->count) swap_places(scan->window, open, place, open->count);
  }
}

/* Each series comes from the one member that holds it; the others add zeros. */
static void gather_batch(rc_scan *scan) {
  const rc_window *window = scan->window;
  const rc_node_set *batch = &scan->batch;
  const size_t bytes = window->stride * sizeof *batch->series,
               count = (size_t)batch->count * window->stride;
  const bool shared = window->group->size > 1;
  if (shared) memset(batch->series, 0, batch->count * bytes);
  for (int place = 0; place < scan->open.count; place++) {
    const int32_t node = scan->open.nodes[place];
    if (node < batch->nodes[0] || node > batch->nodes[batch->count - 1]) continue;
    for (int i = 0; i < batch->count; i++)
      if (batch->nodes[i] == node)
        memcpy(rc_series_at(window, batch, i), rc_series_at(window, &scan->open, place), bytes);
  }
  if (!shared) return;
  for (size_t i = 0; i < count; i++) scan->message[i] = batch->series[i];
  window->group->sum(window->group, scan->message, count);
  for (size_t i = 0; i < count; i++) batch->series[i] = (float)scan->message[i];
}

bool rc_scan_next_batch(rc_scan *scan) {
  rc_node_set *batch = &scan->batch;
  for (batch->count = 0; batch->count < RC_BATCH && scan->next < scan->window->nodes;
       scan->next++) {
    if (!scan->closed[scan->next]) batch->nodes[batch->count++] = scan->next;
    scan->closed[scan->next] = true;
  }
  if (batch->count == 0) return false;
  gather_batch(scan);
  drop_closed(scan);
  return true;
}

void rc_scan_keep(rc_scan *scan, rc_batch_links kept) {
  rc_node_set *batch = &scan->batch;
  for (batch->count = 0; kept; kept &= kept - 1, batch->count++) {
    const int place = __builtin_ctzll(kept);
    if (place != batch->count) swap_places(scan->window, batch, place, batch->count);
  }
}

/* The moments of the batch, laid out for a vectorised loop. */
typedef struct {
  float mean[RC_BATCH], scale[RC_BATCH], reach[RC_BATCH];
} batch_moments;

static bool exceeds(const rc_cluster_spec *spec, double correlation) {
  return (spec->absolute ? fabs(correlation) : correlation) > spec->threshold;
}

/* `products` holds the float32 products of one target with the batch. In whatever order BLAS
 * summed them, each is within steps * epsilon / 2 * |a| |b| of the truth; the margin is twice that,
 * to cover the rounding here. Only a correlation within it of the threshold is computed again. */
RC_WIDEST_VECTORS static rc_batch_links links_of(const rc_scan *scan, const batch_moments *batch,
                                                 const float *products, const rc_node_set *targets,
                                                 int target) {
  const rc_window *window = scan->window;
  const rc_node_moments own = window->moments[targets->nodes[target]];
  const float offset = (float)(window->steps * own.mean), scale = (float)own.scale;
  const float margin = (float)(window->stride * own.reach * FLT_EPSILON);
  const float threshold = (float)scan->spec->threshold, mirror = scan->spec->absolute ? -1 : 1;
  const int count = scan->batch.count;
  float excess[RC_BATCH];
  int32_t possible[RC_BATCH], left = 0;
  for (int i = 0; i < count; i++) {
    const float correlation = (products[i] - offset * batch->mean[i]) * scale * batch->scale[i];
    excess[i] = RC_MAX(correlation, mirror * correlation) - threshold;
    possible[i] = excess[i] >= -margin * batch->reach[i];
    left += possible[i];
  }
  rc_batch_links links = 0;
  for (int i = 0; i < count && left > 0; i++) {
    if (!possible[i]) continue;
    left--;
    if (excess[i] > margin * batch->reach[i] ||
        exceeds(scan->spec, rc_window_correlation(window, &scan->batch, i, targets, target)))
      links |= (rc_batch_links)1 << i;
  }
  return links;
}

void rc_scan_link(rc_scan *scan, const rc_node_set *targets) {
  const rc_window *window = scan->window;
  const rc_node_set *batch = &scan->batch;
  batch_moments sources = {0};
  for (int i = 0; i < batch->count; i++) {
    const rc_node_moments moments = window->moments[batch->nodes[i]];
    sources.mean[i] = (float)moments.mean;
    sources.scale[i] = (float)moments.scale;
    sources.reach[i] = (float)moments.reach;
  }
  for (int first = 0; first < targets->count; first += TARGETS_AT_ONCE) {
    const int count = RC_MIN(TARGETS_AT_ONCE, targets->count - first);
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, count, batch->count, window->steps, 1,
                rc_series_at(window, targets, first), window->stride, batch->series, window->stride,
                0, scan->products, RC_BATCH);
    for (int i = 0; i < count; i++)
      scan->links[first + i] =
          links_of(scan, &sources, scan->products + i * RC_BATCH, targets, first + i);
  }
}
