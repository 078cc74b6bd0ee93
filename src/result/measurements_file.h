/* The measurements of one recall, in its group of a result. */
#pragma once

#include "hdf5/h5.h"
#include "replica/column.h"

rc_status rc_measurements_write(hid_t task, const rc_columns *columns);
/* All that the group has, but for each replica's histograms. */
/* Of the rows that have an interval. `accepted` marks the replicas among the attempts. */
rc_status rc_means_write(hid_t task, const rc_columns *columns, const int32_t *accepted);
rc_status rc_measurements_read(hid_t task, int attempts, int replicas, rc_columns *columns);
rc_status rc_histograms_read(hid_t task, rc_condition condition, int row,
                             rc_histograms *histograms);
/* Whether a measurement could put a dataset or a group at this path within a task. */
bool rc_measurements_own(const char *path);
/* Unlike h5py's, our groups keep their members' order, and our texts have a fixed length. */
bool rc_looks_like_ours(hid_t object);
