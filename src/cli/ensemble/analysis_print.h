/* Analyses as text, each line after `indent`, and as JSON, where what is not finite is null. The
 * caller owns the JSON. */
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "fit/analysis.h"
#include "fit/scaling.h"

void rc_analysis_print(FILE *stream, const rc_analysis *analysis, const char *indent);
json_t *rc_analysis_json(const rc_analysis *analysis);

void rc_comparison_print(FILE *stream, const rc_comparison *comparison, const char *indent);
json_t *rc_comparison_json(const rc_comparison *comparison);

void rc_scaling_print(FILE *stream, const rc_size_scaling *scaling, const char *indent);
json_t *rc_scaling_json(const rc_size_scaling *scaling);

json_t *rc_real_json(double value);

/* Prints it to standard output and releases it. */
rc_status rc_json_print(json_t *json);
