/* The conclusion of an analysis, and its sentence. */
#pragma once

#include "fit/analysis.h"
#include "fit/histogram.h"

/* From the analysis's figures, and the largest size that occurs in its range. */
void rc_give_verdict(double largest, rc_analysis *analysis);
void rc_explain_no_fit(const rc_sample *sample, bool is_ensemble, rc_analysis *analysis);
