/* What `fit` and `compare` share: their options. */
#pragma once

#include "base/series.h"
#include "cli/command.h"
#include "result/stored_histograms.h"

// clang-format off
#define RC_FIT_OPTIONS                                                                             \
  {"point", 0, "P", "the point of a sweep"},                                                       \
  {"resamples", 0, "N", "for intervals and p-values (default: the study's, or 1000)"},             \
  {"seed", 0, "N", "of the resamples (default: the study's, or 1)"},                               \
  {"json", 0, NULL, "print JSON"}
// clang-format on

/* Puts the options that were given over the defaults in `request`. */
rc_status rc_read_fit_options(const rc_arguments *arguments, rc_fit_request *request);

/* Says on standard error how it takes the columns. `chosen` tells that the user named them. */
rc_status rc_sizes_in(const rc_table *table, bool chosen, rc_size_list *list);
