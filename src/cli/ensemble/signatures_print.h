/* The signatures of criticality, and an analysed recording, as text. */
#pragma once

#include <stdio.h>

#include "criticality/recording_analysis.h"

void rc_signatures_print(FILE *stream, const rc_signatures *signatures);
void rc_recording_print(FILE *stream, const char *name, const rc_recording_analysis *analysis);
