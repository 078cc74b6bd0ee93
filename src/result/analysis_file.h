/* Analyses in a result file; docs/fits.md gives the layout. */
#pragma once

#include "fit/analysis.h"
#include "fit/scaling.h"
#include "hdf5/h5.h"

/* The group fit/ of a task. */
rc_status rc_analysis_write(hid_t task_group, const rc_analysis *analysis);
rc_status rc_analysis_read(hid_t task_group, rc_analysis *analysis);

/* The group scaling/TASK of a file. */
rc_status rc_scaling_write(hid_t file, const char *task, const rc_size_scaling *scaling);
rc_status rc_scaling_read(hid_t file, const char *task, rc_size_scaling *scaling);
