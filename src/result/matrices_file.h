/* A study's own matrices: read from the user's files, and kept in the result under /matrices. */
#pragma once

#include "config/study.h"
#include "hdf5/h5.h"

/* A file that is gone is taken from the result `earlier`, if that holds it. */
rc_status rc_matrices_read(rc_study *study, const char *earlier);
rc_status rc_matrices_write(hid_t file, const rc_study *study);
rc_status rc_matrices_restore(hid_t file, rc_study *study);
