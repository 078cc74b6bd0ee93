/* How far one p(s) lies from another. */
#pragma once

#include "fit/population.h"

/* Exponents are fitted on the range of `sample`, which is the first's. In `paired` populations,
 * replica r is the same network. */
rc_status rc_compare_populations(rc_population *first, rc_population *second, bool paired,
                                 const rc_sample *sample, int resamples, uint64_t seed,
                                 rc_comparison *comparison);
