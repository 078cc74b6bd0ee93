/* From histograms of cluster sizes to fits, tests and a verdict; see docs/fits.md. Results are
 * plain data without pointers, and follow from the histograms and the seed. */
#pragma once

#include "fit/controls.h"
#include "fit/fit.h"
#include "fit/fit_range.h"

/* Each replica's histogram of the sizes below `sizes`: the counts that are not 0. */
typedef struct {
  int replicas, sizes;
  size_t count, capacity;
  struct rc_size_count {
    int32_t replica, size, count;
  } * entries;
} rc_histograms;

/* By rising replica, and within one by rising size. Refuses a negative count. */
rc_status rc_histograms_add(rc_histograms *histograms, int replica, int size, int32_t count);
/* The same for `rows` whole histograms, from replica `first` on. */
rc_status rc_histograms_add_rows(rc_histograms *histograms, int first, int rows,
                                 const int32_t *counts);
void rc_histograms_release(rc_histograms *histograms);

typedef enum {
  RC_NO_FIT,
  RC_UNDECIDED,
  RC_POWER_LAW,
  RC_NEAR_POWER_LAW,
  RC_NOT_POWER_LAW,
} rc_conclusion;

/* What the controls show, in words. */
typedef struct {
  char effect[RC_CONDITIONS][16]; /* of what each control takes away */
  char text[1024];                /* a line for each */
} rc_causes;

typedef struct {
  rc_conclusion conclusion;
  char verdict[384]; /* one sentence; with RC_NO_FIT, the reason */
  char note[384];    /* what was done otherwise than asked, or "" */
  char range[48];    /* as it was asked for */
  int replicas;      /* 0 for a plain table; under 2, single values are resampled */
  int resamples;
  int unusable_resamples; /* those with fewer than two sizes in range */
  double clusters;        /* of any size */
  double small_sample;    /* RC_SMALL_SAMPLE, or all the clusters in range if they are fewer */
  rc_fit fits[RC_FIT_METHODS];
  double p_value_replicas; /* of the `ml` fit, allowing for dependence within a replica */
  rc_rival rivals[RC_RIVALS];
  bool has_control[RC_CONDITIONS];
  rc_comparison controls[RC_CONDITIONS]; /* each against its baseline */
  bool has_causes;
  rc_causes causes;
} rc_analysis;

/* Data that cannot be fitted is no error: the conclusion is then RC_NO_FIT. `resamples` may be 0.
 * A control without replicas is left out. */
rc_status rc_analyse_ensemble(const rc_histograms histograms[RC_CONDITIONS], rc_fit_range range,
                              int resamples, uint64_t seed, rc_analysis *analysis);

/* Draws the verdict again from stored figures, which an earlier release may have judged by a laxer
 * rule. `p` is the ensemble's p(s), indexed by size. */
void rc_analysis_renew(const double *p, int sizes, rc_analysis *analysis);

/* Independent values, in any order. Size i stands at sizes[i * stride], and occurs
 * counts[i * stride] times, or once if `counts` is NULL. */
typedef struct {
  size_t length, stride;
  const double *sizes, *counts;
} rc_size_list;

/* Refuses a size or a count that is negative or not whole. Size 0 is left out, with a note. */
rc_status rc_analyse_sizes(const rc_size_list *list, rc_fit_range range, int resamples,
                           uint64_t seed, rc_analysis *analysis);

/* The histograms of two independent ensembles, whose shapes may differ. An automatic
 * range is chosen on the first. */
rc_status rc_compare_ensembles(const rc_histograms *first, const rc_histograms *second,
                               rc_fit_range range, int resamples, uint64_t seed,
                               rc_comparison *comparison);
