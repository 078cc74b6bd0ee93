/* Reading a result file; docs/result-file.md gives its layout. */
#pragma once

#include "config/study.h"
#include "hdf5/h5.h"
#include "rc/result.h"
#include "reservoir/reservoir.h"

enum { RC_FORMAT_VERSION = 2 };

/* The attribute `kind` of an analysed recording, and the name of its one task. */
#define RC_RECORDING_KIND "recording"

struct rc_result {
  const char *path;
  hid_t file;
  rc_study *study; /* from /config */
};

/* Refuses a foreign file, a damaged one and one of a later format. */
rc_status rc_result_open(const char *path, rc_result *result);
/* Also takes an analysed recording, of which only the histograms may then be loaded. */
rc_status rc_result_open_for_fits(const char *path, rc_result *result);
void rc_result_release(rc_result *result);

/* The disk that an unfinished result in this folder of journals has taken already. */
double rc_result_draft_bytes(const char *folder);

typedef struct {
  char text[512];
} rc_result_path;

rc_result_path rc_result_point_path(const rc_study *study, int point);
/* Within a point: tasks/NAME, or switch for the recall that follows the tasks. */
rc_result_path rc_result_recall_path(const rc_settings *settings, int recall);

/* The group of one point: the root, or /points/POINT in a sweep. A `point` of -1 means that the
 * user named none, which is refused if there are several. */
rc_status rc_result_open_point(const rc_result *result, int point, hid_t *group,
                               rc_settings *settings);
/* The group tasks/NAME of a point. A NULL `name` means the first task. */
rc_status rc_result_open_task(hid_t point, const rc_settings *settings, const char *name,
                              hid_t *group, int *task);

static inline hid_t rc_h5_weight_type(const rc_matrix_spec *spec) {
  return spec->weights == RC_WEIGHTS_INT8 ? H5T_NATIVE_INT8 : H5T_NATIVE_DOUBLE;
}

rc_status rc_result_network_count(hid_t point, int *count);
/* Unfolds a replica's network from its stored modulations, ready for one task. */
rc_status rc_result_load_network(hid_t point, const rc_settings *settings, int replica, int task,
                                 rc_reservoir **reservoir);
/* The state where a task's closed loop starts, and its units. The caller owns both. */
rc_status rc_result_read_start(hid_t point, const rc_settings *settings, int replica, int task,
                               int inputs, double **state, rc_units *units);
