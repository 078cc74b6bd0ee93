#include "criticality/window_storage.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/linear_algebra.h"
#include "base/memory.h"
#include "base/vectors.h"

/* Sums run in LANES interleaved parts, which vectorises them and yet fixes their order. */
enum { LANES = 8, RECENT_STEPS = 16, AHEAD = 16 /* series that are fetched early */ };
static const double SILENT_DEVIATION = 1e-6;
/* The product of two series with larger sums of squares could overflow float32. */
static const double LARGEST_SQUARES = 1e37;

/* An odd number of cache lines, so that consecutive series fall in different cache sets. */
static int padded(int count) {
  return (count + 15) / 16 * 16 | 16;
}

size_t rc_window_bytes(int nodes, int steps, int group_size) {
  const size_t held = rc_columns_held(nodes, group_size, 0);
  return held * ((size_t)padded(steps) + RECENT_STEPS + 1) * sizeof(float) +
         nodes * (sizeof(rc_node_moments) + sizeof(double)) + steps * sizeof(double);
}

rc_status rc_window_create(int nodes, int steps, const rc_group *group, rc_window **window) {
  RC_REQUIRE(nodes > 0 && steps > 0, RC_BAD_INPUT,
             "a window needs nodes and steps, but has %d and %d", nodes, steps);
  const int held = rc_columns_held(nodes, group->size, group->member);
  RC_SCOPED(rc_window_release) rc_window *made = NULL;
  RC_ALLOCATE(made, 1);
  *made = (rc_window){
      .group = group, .nodes = nodes, .steps = steps, .stride = padded(steps), .held.count = held};
  RC_ALLOCATE(made->held.nodes, held);
  RC_ALLOCATE(made->held.series, (size_t)held * made->stride);
  RC_ALLOCATE(made->moments, nodes);
  RC_ALLOCATE(made->activity, steps);
  RC_ALLOCATE(made->origin, nodes);
  RC_ALLOCATE(made->recent, (size_t)RECENT_STEPS * padded(held));
  for (int place = 0; place < held; place++)
    made->held.nodes[place] = rc_column_at(place, group->size, group->member);
  *window = made;
  made = NULL;
  return RC_OK;
}

void rc_window_release(rc_window **window) {
  if (!*window) return;
  free((*window)->held.nodes);
  free((*window)->held.series);
  free((*window)->moments);
  free((*window)->activity);
  free((*window)->origin);
  free((*window)->recent);
  free(*window);
  *window = NULL;
}

static double total(const double lanes[LANES]) {
  double sum = 0;
  for (int lane = 0; lane < LANES; lane++) sum += lanes[lane];
  return sum;
}

static inline double mean_of(const double *values, int count) {
  double lanes[LANES] = {0};
  const int whole = count / LANES * LANES;
  for (int i = 0; i < whole; i += LANES)
    for (int lane = 0; lane < LANES; lane++) lanes[lane] += values[i + lane];
  double sum = total(lanes);
  for (int i = whole; i < count; i++) sum += values[i];
  return sum / count;
}

RC_WIDEST_VECTORS static double series_sum(const float *series, int stride) {
  double lanes[LANES] = {0};
  for (int i = 0; i < stride; i += LANES)
    for (int lane = 0; lane < LANES; lane++) lanes[lane] += series[i + lane];
  return total(lanes);
}

RC_WIDEST_VECTORS static double series_product(const float *a, const float *b, int stride) {
  double lanes[LANES] = {0};
  for (int i = 0; i < stride; i += LANES)
    for (int lane = 0; lane < LANES; lane++) lanes[lane] += (double)a[i + lane] * b[i + lane];
  return total(lanes);
}

/* A series starts at 0, so its mean is within sqrt(steps) deviations and one pass is accurate. */
static rc_node_moments moments_of(const rc_window *window, const float *series) {
  const double mean = series_sum(series, window->stride) / window->steps;
  const double squares = series_product(series, series, window->stride);
  const double spread = squares - window->steps * mean * mean;
  if (!(squares < LARGEST_SQUARES && sqrt(spread / window->steps) >= SILENT_DEVIATION))
    return (rc_node_moments){0};
  return (rc_node_moments){mean, 1 / sqrt(spread), sqrt(squares / spread)};
}

static void find_moments(rc_window *window) {
  const rc_node_set *held = &window->held;
  for (int place = 0; place < held->count; place++)
    window->moments[held->nodes[place]] = moments_of(window, rc_series_at(window, held, place));
  window->group->sum(window->group, (double *)window->moments,
                     window->nodes * (sizeof(rc_node_moments) / sizeof(double)));
}

/* Moves the recent steps into each node's series, from step `first` on. */
static void store_recent(rc_window *window, int first) {
  const int count = window->held.count, width = padded(count);
  for (int place = 0; place < count; place++) {
    float *restrict series = rc_series_at(window, &window->held, place) + first;
    __builtin_prefetch(series + (size_t)AHEAD * window->stride, 1);
    for (size_t slot = 0; slot < RECENT_STEPS; slot++)
      series[slot] = window->recent[slot * width + place];
  }
}

RC_WIDEST_VECTORS static void note_step(rc_window *window, int step, const double *state) {
  const rc_node_set *held = &window->held;
  window->activity[step] = mean_of(state, window->nodes);
  float *change = window->recent + (size_t)(step % RECENT_STEPS) * padded(held->count);
  for (int place = 0; place < held->count; place += RC_COLUMN_BLOCK) {
    const int node = held->nodes[place], count = RC_MIN(RC_COLUMN_BLOCK, held->count - place);
    for (int i = 0; i < count; i++)
      change[place + i] = (float)(state[node + i] - window->origin[node + i]);
  }
}

void rc_window_add(rc_window *window, const double *state) {
  if (window->added == window->steps) return;
  const int step = window->added++, slot = step % RECENT_STEPS;
  if (step == 0) memcpy(window->origin, state, window->nodes * sizeof *state);
  note_step(window, step, state);
  const bool full = window->added == window->steps;
  if (!full && slot + 1 < RECENT_STEPS) return;
  /* Slots past the last step become padding. */
  const size_t width = padded(window->held.count);
  memset(window->recent + (slot + 1) * width, 0, (RECENT_STEPS - 1 - slot) * width * sizeof(float));
  store_recent(window, step - slot);
  if (full) find_moments(window);
}

rc_status rc_window_require_full(const rc_window *window) {
  RC_REQUIRE(window->added == window->steps, RC_FAILED, "the window has %d of its %d steps",
             window->added, window->steps);
  return RC_OK;
}

double rc_window_correlation(const rc_window *window, const rc_node_set *set, int place,
                             const rc_node_set *other_set, int other_place) {
  const rc_node_moments a = window->moments[set->nodes[place]];
  const rc_node_moments b = window->moments[other_set->nodes[other_place]];
  const double product =
      series_product(rc_series_at(window, set, place), rc_series_at(window, other_set, other_place),
                     window->stride);
  const double correlation = (product - window->steps * (a.mean * b.mean)) * (a.scale * b.scale);
  return fmax(-1, fmin(1, correlation));
}
