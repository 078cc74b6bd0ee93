/* What `fit` and `compare` share: their options, and a task's histograms from a result. */
#pragma once

#include "base/series.h"
#include "cli/command.h"
#include "fit/analysis.h"
#include "result/result.h"

// clang-format off
#define RC_FIT_OPTIONS                                                                             \
  {"point", 0, "P", "the point of a sweep"},                                                       \
  {"resamples", 0, "N", "for intervals and p-values (default: the study's, or 1000)"},             \
  {"seed", 0, "N", "of the resamples (default: the study's, or 1)"},                               \
  {"json", 0, NULL, "print JSON"}
// clang-format on

typedef struct {
  rc_fit_range range;
  int resamples;
  uint64_t seed;
} rc_fit_request;

/* Puts the options that were given over the defaults in `request`. */
rc_status rc_read_fit_options(const rc_arguments *arguments, rc_fit_request *request);

typedef struct {
  rc_result result;
  hid_t point;
  rc_settings settings;
} rc_opened_point;

/* A `point` of -1 means that the user named none. With `if_sweep`, only a sweep heeds it. */
rc_status rc_open_point(const char *path, int point, bool if_sweep, rc_opened_point *opened);
void rc_opened_point_release(rc_opened_point *opened);

typedef struct {
  const char *name;
  rc_fit_request request; /* the study's */
  rc_ensemble_histograms histograms;
  int32_t *trained, *driven; /* own the histograms */
} rc_loaded_task;

/* A NULL `name` means the first task, and "switch" what follows a change of label. */
rc_status rc_load_task(const rc_opened_point *opened, const char *name, rc_loaded_task *task);
void rc_loaded_task_release(rc_loaded_task *task);

/* Says on standard error how it takes the columns. `chosen` tells that the user named them. */
rc_status rc_sizes_in(const rc_table *table, bool chosen, rc_size_list *list);
