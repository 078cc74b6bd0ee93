/* The figures of an analysis in one sentence. */
#pragma once

#include "rc/analysis.h"
#include "stats/histogram.h"

/* Each sets the conclusion and the verdict. */
void rc_explain_no_fit(const rc_sample *sample, bool is_ensemble, rc_analysis *analysis);
void rc_give_verdict(bool law_is_too_broad, rc_analysis *analysis);
