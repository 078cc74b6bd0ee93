/* A study's measured series: read from the user's files, and kept in the result. */
#pragma once

#include "config/study.h"
#include "hdf5/h5.h"
#include "replica/experiment.h"

rc_status rc_recordings_read(const rc_study *study, rc_recordings *recordings);

/* Writes the group /series. */
rc_status rc_recordings_write(hid_t file, const rc_recordings *recordings);
/* The group in which one of them is kept. */
void rc_recordings_path(const rc_recordings *recordings, const struct rc_measured_series *series,
                        char *path, size_t size);
