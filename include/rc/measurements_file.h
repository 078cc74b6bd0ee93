/* A study's measured series: read from the user's files, and kept in the result. */
#pragma once

#include "rc/experiment.h"
#include "rc/h5.h"
#include "rc/study.h"

rc_status rc_measurements_read(const rc_study *study, rc_measurements *measurements);

/* Writes the group /series. */
rc_status rc_measurements_write(hid_t file, const rc_measurements *measurements);
/* The group in which one of them is kept. */
void rc_measurements_path(const rc_measurements *measurements,
                          const struct rc_measured_series *series, char *path, size_t size);
