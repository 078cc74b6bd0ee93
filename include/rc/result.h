/* The results of rc_ensemble. These calls are in librc_ensemble, and not in librc_core. Points and
 * replicas count from 0, and a NULL `task` means the first. */
#pragma once

#include <stdint.h>

#include "reservoir.h"

typedef struct rc_result rc_result;

RC_API rc_status rc_result_load(const char *path, rc_result **result);
RC_API void rc_result_free(rc_result *result);

/* 1, unless the study was a sweep. */
RC_API int rc_result_points(const rc_result *result);
/* How many replicas have their network stored. */
RC_API rc_status rc_result_networks(const rc_result *result, int point, int *count);
/* In the state where the task's closed loop starts. It may outlive the result. */
RC_API rc_status rc_result_reservoir(const rc_result *result, int point, const char *task,
                                     int replica, rc_reservoir **reservoir);
/* The replicas x sizes counts of clusters, indexed by size, for the caller to rc_free. */
RC_API rc_status rc_result_histograms(const rc_result *result, int point, const char *task,
                                      int32_t **histograms, int *replicas, int *sizes);
