/* Observed sizes and their bootstrap, which draws whole replicas if there are at least two, and
 * single values otherwise. */
#pragma once

#include "base/random.h"
#include "fit/analysis.h"
#include "fit/histogram.h"

typedef struct {
  rc_histogram pooled;
  rc_histogram resample; /* the latest */
  int replicas;
  /* Replica r has the entries from row_start[r] to before row_start[r + 1]. */
  size_t *row_start;
  struct rc_replica_entry {
    int32_t bin, count;
  } * entries;
  int *times_drawn;
  int64_t *bin_totals;
} rc_population;

rc_status rc_population_of_replicas(const rc_histograms *histograms, rc_population *population);
/* `zeros` is the number of values of size 0, which are left out. */
rc_status rc_population_of_list(const rc_size_list *list, rc_population *population, double *zeros);
void rc_population_release(rc_population *population);

static inline bool rc_resamples_replicas(const rc_population *population) {
  return population->replicas >= 2;
}

/* Equal streams draw the same replicas, which pairs two populations. */
void rc_population_resample(rc_population *population, rc_random random);
/* Only the range of `sample`, a part of `pooled`, is sure to be drawn. */
rc_sample rc_resample_within(rc_population *population, const rc_sample *sample, rc_random random);

/* Stored results depend on these values. Scaling takes one part for each N, from the last on. */
typedef enum {
  RC_PART_RESAMPLE,
  RC_PART_SECOND,
  RC_PART_SYNTHETIC,
  RC_PART_SMALL,
  RC_PART_SCALING
} rc_bootstrap_part;

static inline rc_random rc_bootstrap_stream(uint64_t seed, int resample, int part) {
  return rc_random_stream(seed, (uint32_t)resample, RC_DRAW_BOOTSTRAP, (uint32_t)part);
}
