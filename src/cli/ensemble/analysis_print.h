/* Analyses as text, each line after `indent`. */
#pragma once

#include <stdio.h>

#include "fit/analysis_json.h"

void rc_print_wrapped(FILE *stream, const char *text, const char *indent);

void rc_analysis_print(FILE *stream, const rc_analysis *analysis, const char *indent);
void rc_comparison_print(FILE *stream, const rc_comparison *comparison, const char *indent);
void rc_scaling_print(FILE *stream, const rc_size_scaling *scaling, const char *indent);
