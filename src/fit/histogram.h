/* Sparse histograms of sizes. Sizes and counts are whole numbers held in doubles. */
#pragma once

#include <stdbool.h>

#include "base/status.h"

typedef struct {
  int bins, capacity;
  double *size, *log_size, *count; /* by rising size; no count is 0 */
  /* Sums over the bins from i on, of the counts and of count * log_size; bins + 1 long. */
  double *count_from, *log_from;
} rc_histogram;

rc_status rc_histogram_create(int capacity, rc_histogram *histogram);
void rc_histogram_release(rc_histogram *histogram);

/* To fill a histogram: set `bins` to 0, add the sizes in order, and finish. Adding returns false if
 * there is no room. */
bool rc_histogram_add(rc_histogram *histogram, double size, double log_size, double count);
void rc_histogram_finish(rc_histogram *histogram);

/* The first bin of at least this size, or `bins`. */
int rc_histogram_find(const rc_histogram *histogram, double size);

/* The part of a histogram within [low, high], whose arrays it borrows. `high` may be infinite. */
typedef struct {
  double low, high, n, inverse_n;
  int bins;
  const double *size, *log_size, *count, *count_from, *log_from;
} rc_sample;

rc_sample rc_sample_within(const rc_histogram *histogram, double low, double high);
/* The bins from `first` to before `end`, which are those within [low, high]. */
rc_sample rc_sample_of_bins(const rc_histogram *histogram, int first, int end, double low,
                            double high);

/* The share of the sample that lies in the bins before this one. */
static inline double rc_sample_share_before(const rc_sample *sample, int bin) {
  return (sample->count_from[0] - sample->count_from[bin]) * sample->inverse_n;
}

static inline double rc_sample_mean_log(const rc_sample *sample) {
  return (sample->log_from[0] - sample->log_from[sample->bins]) / sample->n;
}
