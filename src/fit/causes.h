/* Which of training, the links and the attractor matter to p(s). */
#pragma once

#include "fit/analysis.h"

/* Fills analysis->causes from the comparisons with its controls. */
void rc_weigh_causes(rc_analysis *analysis);
