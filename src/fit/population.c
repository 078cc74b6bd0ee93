#include "fit/population.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "fit/sampling.h"

void rc_population_release(rc_population *population) {
  rc_histogram_release(&population->pooled);
  rc_histogram_release(&population->resample);
  free(population->row_start);
  free(population->entries);
  free(population->times_drawn);
  free(population->bin_totals);
  *population = (rc_population){0};
}

rc_status rc_histograms_add(rc_histograms *histograms, int replica, int size, int32_t count) {
  RC_REQUIRE(count >= 0, RC_BAD_INPUT, "a replica's histogram has a negative count");
  RC_REQUIRE(size >= 0 && size < histograms->sizes, RC_BAD_INPUT,
             "a replica's histogram has the impossible size %d", size);
  if (histograms->count == histograms->capacity) {
    histograms->capacity += histograms->capacity / 2 + 64;
    RC_RESIZE(histograms->entries, histograms->capacity);
  }
  histograms->entries[histograms->count++] = (struct rc_size_count){replica, size, count};
  return RC_OK;
}

rc_status rc_histograms_add_rows(rc_histograms *histograms, int first, int rows,
                                 const int32_t *counts) {
  for (int replica = first; replica < first + rows; replica++)
    for (int size = 0; size < histograms->sizes; size++, counts++)
      if (*counts) RC_TRY(rc_histograms_add(histograms, replica, size, *counts));
  return RC_OK;
}

void rc_histograms_release(rc_histograms *histograms) {
  free(histograms->entries);
  *histograms = (rc_histograms){0};
}

rc_status rc_population_of_replicas(const rc_histograms *histograms, rc_population *population) {
  const int replicas = histograms->replicas, sizes = histograms->sizes;
  const struct rc_size_count *entries = histograms->entries;
  *population = (rc_population){.replicas = replicas};
  RC_AUTO int32_t *bin_of_size = NULL;
  RC_ALLOCATE(bin_of_size, sizes + 1);
  RC_ALLOCATE(population->bin_totals, sizes + 1);
  RC_ALLOCATE(population->row_start, replicas + 1);
  RC_ALLOCATE(population->entries, histograms->count + 1);
  RC_ALLOCATE(population->times_drawn, replicas + 1);
  RC_TRY(rc_histogram_create(sizes, &population->pooled));
  RC_TRY(rc_histogram_create(sizes, &population->resample));
  int64_t *totals = population->bin_totals;
  for (size_t i = 0; i < histograms->count; i++) totals[entries[i].size] += entries[i].count;
  for (int size = 1; size < sizes; size++) {
    bin_of_size[size] = population->pooled.bins;
    rc_histogram_add(&population->pooled, size, log(size), (double)totals[size]);
  }
  rc_histogram_finish(&population->pooled);
  size_t i = 0, kept = 0;
  for (int replica = 0; replica < replicas; population->row_start[++replica] = kept)
    for (; i < histograms->count && entries[i].replica == replica; i++)
      if (entries[i].size > 0)
        population->entries[kept++] =
            (struct rc_replica_entry){bin_of_size[entries[i].size], entries[i].count};
  return RC_OK;
}

/* Within these limits, doubles hold sizes and sums of counts exactly. */
static const double LARGEST_SIZE = 1e15, MOST_VALUES = 1e13;
enum { MOST_ROWS = 1 << 28, TALLIED_SIZES = 1 << 14 };

typedef struct {
  double size, count;
} list_row;

static int by_size(const void *a, const void *b) {
  const double left = ((const list_row *)a)->size, right = ((const list_row *)b)->size;
  return (left > right) - (left < right);
}

static rc_status check_whole(const char *what, double value, double largest, size_t row) {
  RC_REQUIRE(value >= 0, RC_BAD_INPUT, "the %s %.15g (entry %zu) is negative", what, value,
             row + 1);
  RC_REQUIRE(value <= largest, RC_BAD_INPUT, "the %s %.15g (entry %zu) is over the limit of %g",
             what, value, row + 1, largest);
  RC_REQUIRE(value == (double)(int64_t)value, RC_BAD_INPUT,
             "the %s %.15g (entry %zu) is not a whole number", what, value, row + 1);
  return RC_OK;
}

/* Small sizes, which are most of a list, are tallied; only the others need sorting. */
rc_status rc_population_of_list(const rc_size_list *list, rc_population *population,
                                double *zeros) {
  *population = (rc_population){0};
  RC_REQUIRE(list->length <= MOST_ROWS, RC_BAD_INPUT, "%zu entries are over the limit of %d",
             list->length, MOST_ROWS);
  RC_AUTO list_row *rows = NULL;
  RC_ALLOCATE(rows, TALLIED_SIZES + list->length);
  int length = TALLIED_SIZES;
  for (int size = 0; size < TALLIED_SIZES; size++) rows[size].size = size;
  for (size_t i = 0; i < list->length; i++) {
    const list_row row = {list->sizes[i * list->stride],
                          list->counts ? list->counts[i * list->stride] : 1};
    RC_TRY(check_whole("size", row.size, LARGEST_SIZE, i));
    RC_TRY(check_whole("count", row.count, MOST_VALUES, i));
    if (row.size < TALLIED_SIZES)
      rows[(int)row.size].count += row.count;
    else
      rows[length++] = row;
  }
  qsort(rows + TALLIED_SIZES, length - TALLIED_SIZES, sizeof *rows, by_size);
  *zeros = rows[0].count;
  RC_TRY(rc_histogram_create(length, &population->pooled));
  for (int i = 1; i < length; i++)
    rc_histogram_add(&population->pooled, rows[i].size, log(rows[i].size), rows[i].count);
  rc_histogram_finish(&population->pooled);
  RC_REQUIRE(population->pooled.count_from[0] <= MOST_VALUES, RC_BAD_INPUT,
             "the counts add up to more than the limit of %g", MOST_VALUES);
  return rc_histogram_create(population->pooled.bins, &population->resample);
}

static void resample_replicas(rc_population *population, rc_random *random) {
  const rc_histogram *pooled = &population->pooled;
  int64_t *totals = population->bin_totals;
  memset(totals, 0, pooled->bins * sizeof *totals);
  memset(population->times_drawn, 0, population->replicas * sizeof(int));
  for (int draw = 0; draw < population->replicas; draw++)
    population->times_drawn[rc_random_below(random, population->replicas)]++;
  for (int replica = 0; replica < population->replicas; replica++) {
    const int64_t times = population->times_drawn[replica];
    if (times == 0) continue;
    const size_t end = population->row_start[replica + 1];
    for (size_t i = population->row_start[replica]; i < end; i++)
      totals[population->entries[i].bin] += times * population->entries[i].count;
  }
  for (int bin = 0; bin < pooled->bins; bin++)
    rc_histogram_add(&population->resample, pooled->size[bin], pooled->log_size[bin],
                     (double)totals[bin]);
}

rc_sample rc_resample_within(rc_population *population, const rc_sample *sample, rc_random random) {
  population->resample.bins = 0;
  if (rc_resamples_replicas(population)) {
    resample_replicas(population, &random);
  } else {
    const double all = population->pooled.count_from[0];
    const double n = rc_draw_binomial(&random, all, sample->n / all);
    rc_draw_from_sample(&random, sample, n, &population->resample);
  }
  rc_histogram_finish(&population->resample);
  return rc_sample_within(&population->resample, sample->low, sample->high);
}

void rc_population_resample(rc_population *population, rc_random random) {
  const rc_sample all = rc_sample_within(&population->pooled, 1, INFINITY);
  rc_resample_within(population, &all, random);
}
