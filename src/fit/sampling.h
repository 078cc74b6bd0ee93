/* Random histograms, at a cost that follows the number of bins and not of values. Each call appends
 * to `drawn`, and returns false if that has no more room. */
#pragma once

#include "base/random.h"
#include "fit/histogram.h"
#include "fit/power_law.h"

double rc_draw_binomial(rc_random *random, double trials, double probability);

bool rc_draw_from_law(rc_random *random, const rc_power_law *law, double n, rc_histogram *drawn);
/* With replacement. */
bool rc_draw_from_sample(rc_random *random, const rc_sample *sample, double n, rc_histogram *drawn);
/* Without replacement: each value is kept with this probability. */
bool rc_thin_sample(rc_random *random, const rc_sample *sample, double probability,
                    rc_histogram *drawn);
