/* A task's histograms from a result, to be fitted again. */
#pragma once

#include "fit/analysis.h"
#include "result/result.h"

typedef struct {
  rc_fit_range range;
  int resamples;
  uint64_t seed;
} rc_fit_request;

typedef struct {
  const char *name;
  rc_fit_request request; /* the study's */
  rc_histograms histograms[RC_CONDITIONS];
} rc_stored_histograms;

/* `point` is as for rc_result_open_point. A NULL `name` means the first task, and "switch" what
 * follows a change of label. */
rc_status rc_result_load_histograms(const rc_result *result, int point, const char *name,
                                    rc_stored_histograms *stored);
void rc_stored_histograms_release(rc_stored_histograms *stored);
