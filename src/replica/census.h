/* A census is one way of counting the clusters of one recall, with all else that is measured of a
 * replica there. A replica takes as many as a sweep asks for, from one training. */
#pragma once

#include "replica/measurement.h"

/* The points of a family differ in these settings, so measurements take them from here. */
typedef struct {
  uint64_t fingerprint;
  int nodes;
  rc_task_settings task;
  rc_diagnostics diagnostics;
  rc_wanted wanted;
  int recorded_steps, recorded_units;
} rc_census;

/* `family` is the point's rc_replica_fingerprint. */
rc_census rc_census_of(const rc_experiment *experiment, uint64_t family, int recall);

/* The most memory that any recall's windows take, and what is measured on them. */
size_t rc_census_bytes(int count, const rc_census *censuses, int group_size);
