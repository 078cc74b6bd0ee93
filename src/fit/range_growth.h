/* Where a law holds over a wide range, the part of it with the least KS distance is a matter of
 * chance. This grows such a part until the law stops predicting the counts. */
#pragma once

#include "fit/histogram.h"

/* `core` is bounded by sizes of the histogram. It is kept if the law fails on the grown range. */
rc_sample rc_grow_range(const rc_histogram *histogram, const rc_sample *core);
