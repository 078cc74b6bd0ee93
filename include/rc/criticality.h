/* The signatures of criticality in a recording; docs/criticality.md gives the methods. */
#pragma once

#include <stddef.h>

#include "clusters.h"

/* The options of `rc_ensemble analyse`. A NULL text, and a window, bin or lags of 0, is automatic.
 */
typedef struct {
  rc_cluster_spec clusters;
  const char *only, *events, *range, *sizes, *durations;
  double event_threshold;
  int window, bin, lags, resamples;
  uint64_t seed;
} rc_recording_options;

RC_API rc_recording_options rc_recording_default_options(void);

/* `values` has a row for each time and a column for each unit; `options` may be NULL. `json` gets
 * what `rc_ensemble analyse --json` prints, for the caller to rc_free. A table that looks
 * transposed is refused, unless `rows_are_times`. */
RC_API rc_status rc_analyse(const double *values, size_t rows, int columns, bool rows_are_times,
                            const rc_recording_options *options, const rc_poll *poll, char **json);
