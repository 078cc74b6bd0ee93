/* Ensembles of cluster sizes with a known law, drawn one value at a time. */
#pragma once

#include "check.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/random.h"
#include "fit/analysis.h"

typedef struct {
  int replicas, nodes, draws; /* `draws` for each replica */
  double gamma;
  double cutoff; /* p(s) ~ s^gamma exp(-s / cutoff), or 0 for none */
  int repeats;   /* each draw counts this many times, which makes a replica's clusters dependent */
  int low, high; /* if set, p(s) is flat below `low` and a fifth of the law above `high` */
} size_recipe;

static inline double recipe_weight(size_recipe recipe, int size) {
  return pow(RC_MAX(size, recipe.low), recipe.gamma) *
         (recipe.cutoff ? exp(-size / recipe.cutoff) : 1) *
         (recipe.high && size > recipe.high ? 0.2 : 1);
}

/* The caller frees the histograms. */
static inline int32_t *draw_histograms(size_recipe recipe, rc_random *random) {
  const int sizes = recipe.nodes + 1;
  int32_t *counts = rc_allocate((size_t)recipe.replicas * sizes, sizeof *counts);
  RC_AUTO double *cumulative = rc_allocate(sizes, sizeof *cumulative);
  for (int size = 1; size < sizes; size++)
    cumulative[size] = cumulative[size - 1] + recipe_weight(recipe, size);
  for (int replica = 0; replica < recipe.replicas; replica++)
    for (int draw = 0; draw < recipe.draws; draw++) {
      const double level = rc_random_uniform(random) * cumulative[recipe.nodes];
      int size = 1;
      while (cumulative[size] < level) size++;
      counts[replica * sizes + size] += RC_MAX(recipe.repeats, 1);
    }
  return counts;
}

typedef struct {
  rc_histograms of[RC_CONDITIONS];
} sparse_sizes;

static inline void release_sizes(sparse_sizes *sparse) {
  for (int each = 0; each < RC_CONDITIONS; each++) rc_histograms_release(&sparse->of[each]);
}
#define SPARSE RC_SCOPED(release_sizes) sparse_sizes

/* `driven` may be NULL. */
static inline sparse_sizes sparse_of(int replicas, int sizes, const int32_t *trained,
                                     const int32_t *driven) {
  sparse_sizes sparse = {{[RC_TRAINED] = {replicas, .sizes = sizes},
                          [RC_DRIVEN] = {driven ? replicas : 0, .sizes = sizes}}};
  assert_ok(rc_histograms_add_rows(&sparse.of[RC_TRAINED], 0, replicas, trained));
  if (driven) assert_ok(rc_histograms_add_rows(&sparse.of[RC_DRIVEN], 0, replicas, driven));
  return sparse;
}

static inline sparse_sizes histograms_of(size_recipe recipe, const int32_t *counts) {
  return sparse_of(recipe.replicas, recipe.nodes + 1, counts, NULL);
}

static inline rc_fit_range range_of(const char *text) {
  rc_fit_range range;
  assert_ok(rc_fit_range_parse(text, &range));
  return range;
}

static inline bool covers(rc_estimate estimate, double truth) {
  return estimate.low <= truth && truth <= estimate.high;
}
