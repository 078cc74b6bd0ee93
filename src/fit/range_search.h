/* The automatic range. */
#pragma once

#include "fit/fit_range.h"
#include "fit/histogram.h"

/* Roughly how many ranges a search may try before it thins them out. */
enum { RC_THOROUGH_SEARCH = 2000000, RC_QUICK_SEARCH = 300 };

/* Of the allowed ranges, the one whose `ml` fit has the least KS distance. False if there is none.
 */
bool rc_closest_range(const rc_histogram *histogram, bool bounded, int budget, rc_sample *sample);

typedef struct {
  rc_sample sample;
  rc_sample closest; /* what a bounded automatic range was grown from; otherwise the same */
  bool chosen;       /* by a search */
} rc_selected_range;

/* If no automatic range is allowed, it takes that of all the sizes. */
rc_selected_range rc_select_range(const rc_histogram *histogram, rc_fit_range range);
