/* The file of an analysed recording; docs/criticality.md gives its layout. */
#pragma once

#include "criticality/recording_analysis.h"
#include "hdf5/h5.h"

/* Adds the figures, the curves and their controls to the group of a task. */
rc_status rc_signatures_write(hid_t task, const rc_signatures *signatures);
/* Reads back all that summaries and JSON show, which the curves are not. */
rc_status rc_signatures_read(hid_t task, unsigned measures, rc_signatures *signatures);

/* `source` names the table. */
rc_status rc_recording_write(const char *path, const char *source,
                             const rc_recording_analysis *analysis);
