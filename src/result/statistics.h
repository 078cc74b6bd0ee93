/* What a summary says of one recall of one point. Plain data, so that it can be sent. */
#pragma once

#include "hdf5/h5.h"
#include "result/point_records.h"

typedef struct {
  rc_score median;          /* over the replicas */
  rc_score attempts_median; /* over the rejected attempts too */
  double mean_d0, clusters_per_replica, silent_per_replica;
  rc_analysis analysis;
} rc_statistics;

/* One for each recall. An incomplete point whose exponents were not measured gets those of its
 * first attempt, for the diagnosis. Collective. */
rc_status rc_statistics_point(const rc_point_records *point_records, const rc_group *group,
                              rc_statistics *statistics);

/* As attributes and the group fit/ of a task's group. */
rc_status rc_statistics_write(hid_t task, const rc_statistics *statistics);
rc_status rc_statistics_read(hid_t task, rc_statistics *statistics);
