/* The automatic range: of those allowed, the one whose `ml` fit has the least KS distance. */
#pragma once

#include "rc/fit_range.h"
#include "stats/histogram.h"

/* Roughly how many ranges a search may try before it thins them out. */
enum { RC_THOROUGH_SEARCH = 2000000, RC_QUICK_SEARCH = 300 };

/* False if no range is allowed. */
bool rc_choose_range(const rc_histogram *histogram, bool bounded, int budget, rc_sample *sample);

/* The sample within a given or automatic range. If no automatic range is allowed, it returns false
 * and takes the range of all the sizes. */
bool rc_select_sample(const rc_histogram *histogram, rc_fit_range range, rc_sample *sample);
