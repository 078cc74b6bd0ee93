/* All that is small of one point of a result. */
#pragma once

#include "criticality/signatures.h"
#include "forecast/baselines.h"
#include "replica/attempt.h"
#include "replica/column.h"
#include "result/result.h"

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
    rc_columns columns;
    rc_analysis analysis;
    rc_signatures *signatures; /* NULL if none was measured */
    bool has_baselines;        /* beside a measured series' one-step error, or a target error */
    rc_baselines baselines;
  } * recalls;
  int recall_count;
} rc_point_summary;

rc_status rc_point_summary_read(const rc_result *result, int point, rc_point_summary *summary);
void rc_point_summary_release(rc_point_summary *summary);

/* Of a scalar, over the replicas or over all attempts. NAN if it was not measured. */
static inline double rc_summary_median(const rc_point_summary *summary, int recall, int row,
                                       bool of_replicas) {
  return rc_column_median(&summary->recalls[recall].columns.of[RC_TRAINED][row], 0,
                          of_replicas ? summary->accepted : NULL);
}
