/* Analyses as JSON, where what is not finite is null. The caller owns the JSON. */
#pragma once

#include <jansson.h>

#include "fit/scaling.h"

json_t *rc_analysis_json(const rc_analysis *analysis);
rc_status rc_analysis_from_json(const json_t *json, rc_analysis *analysis);
json_t *rc_comparison_json(const rc_comparison *comparison);
json_t *rc_scaling_json(const rc_size_scaling *scaling);
json_t *rc_bootstrap_json(const rc_estimate *estimate); /* with its standard error */
json_t *rc_real_json(double value);
json_t *rc_values_json(const double *values, int count, bool whole);

/* These release the JSON. The caller frees `text`. */
rc_status rc_json_text(json_t *json, char **text);
rc_status rc_json_print(json_t *json);
