/* What a result says in brief: as text, as JSON, and for a sweep as a table of its points. */
#pragma once

#include <jansson.h>

#include "result/result.h"
#include "result/statistics.h"

typedef struct {
  rc_settings settings;
  hid_t group;
  char *error;     /* why the point could not run; else NULL, and the rest is filled */
  char *diagnosis; /* NULL if it is complete */
  int attempts, replicas, networks;
  int32_t *accepted, *reasons; /* of each attempt */
  double dde_error, ridge;     /* the largest */
  struct rc_recall_summary {
    const char *name; /* the task's, or "switch" */
    hid_t group;
    char *note;
    double lyapunov;
    rc_statistics statistics;
  } * recalls;
  int recall_count;
} rc_point_summary;

rc_status rc_point_summary_read(const rc_result *result, int point, rc_point_summary *summary);
void rc_point_summary_release(rc_point_summary *summary);

/* One point, or with `point` -1 the whole result. Counts the complete points that it printed. */
rc_status rc_summary_print(const rc_result *result, int point, int *complete_points);
rc_status rc_summary_json(const rc_result *result, int point, json_t **json);

rc_status rc_print_points_table(const rc_result *result, bool csv, int *complete_points);
