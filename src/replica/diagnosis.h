#pragma once

#include "replica/attempt.h"

/* Says in a few lines why an ensemble stayed incomplete, and what to try. `reasons` counts the
 * rejected attempts, and `typical` holds each task's median scores. */
void rc_diagnose(const rc_experiment *experiment, int attempts, int replicas,
                 const int reasons[RC_REASONS], double typical[][RC_MOST_MEASUREMENTS],
                 FILE *stream);
