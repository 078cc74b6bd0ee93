/* What a result says in brief: as text, as JSON, and for a sweep as a table of its points. */
#pragma once

#include <jansson.h>

#include "result/point_summary.h"

/* One point, or with `point` -1 the whole result. Counts the complete points that it printed. */
rc_status rc_summary_print(const rc_result *result, int point, int *complete_points);
rc_status rc_summary_json(const rc_result *result, int point, json_t **json);

rc_status rc_print_points_table(const rc_result *result, bool csv, int *complete_points);
