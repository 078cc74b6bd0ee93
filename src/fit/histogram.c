#include "fit/histogram.h"

#include <stdlib.h>

#include "base/memory.h"

rc_status rc_histogram_create(int capacity, rc_histogram *histogram) {
  const size_t length = (size_t)capacity + 1;
  double *block;
  RC_ALLOCATE(block, 5 * length);
  *histogram = (rc_histogram){.capacity = capacity,
                              .size = block,
                              .log_size = block + length,
                              .count = block + 2 * length,
                              .count_from = block + 3 * length,
                              .log_from = block + 4 * length};
  return RC_OK;
}

void rc_histogram_release(rc_histogram *histogram) {
  free(histogram->size);
  *histogram = (rc_histogram){0};
}

bool rc_histogram_add(rc_histogram *histogram, double size, double log_size, double count) {
  const int bin = histogram->bins;
  if (count == 0) return true;
  if (bin > 0 && histogram->size[bin - 1] == size) {
    histogram->count[bin - 1] += count;
    return true;
  }
  if (bin == histogram->capacity) return false;
  histogram->size[bin] = size;
  histogram->log_size[bin] = log_size;
  histogram->count[bin] = count;
  histogram->bins++;
  return true;
}

void rc_histogram_finish(rc_histogram *histogram) {
  double count = 0, logs = 0;
  histogram->count_from[histogram->bins] = histogram->log_from[histogram->bins] = 0;
  for (int bin = histogram->bins - 1; bin >= 0; bin--) {
    histogram->count_from[bin] = count += histogram->count[bin];
    histogram->log_from[bin] = logs += histogram->count[bin] * histogram->log_size[bin];
  }
}

int rc_histogram_find(const rc_histogram *histogram, double size) {
  int first = 0, end = histogram->bins;
  while (first < end) {
    const int middle = first + (end - first) / 2;
    if (histogram->size[middle] < size)
      first = middle + 1;
    else
      end = middle;
  }
  return first;
}

rc_sample rc_sample_of_bins(const rc_histogram *histogram, int first, int end, double low,
                            double high) {
  const double n = histogram->count_from[first] - histogram->count_from[end];
  return (rc_sample){.low = low,
                     .high = high,
                     .n = n,
                     .inverse_n = 1 / n,
                     .bins = end - first,
                     .size = histogram->size + first,
                     .log_size = histogram->log_size + first,
                     .count = histogram->count + first,
                     .count_from = histogram->count_from + first,
                     .log_from = histogram->log_from + first};
}

rc_sample rc_sample_within(const rc_histogram *histogram, double low, double high) {
  return rc_sample_of_bins(histogram, rc_histogram_find(histogram, low),
                           rc_histogram_find(histogram, high + 1), low, high);
}
