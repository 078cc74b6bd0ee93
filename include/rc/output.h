/* An output file that appears whole or not at all: write to `temporary`, then commit. */
#pragma once

#include <limits.h>
#include <stdbool.h>

#include "rc/status.h"

typedef struct {
  char path[PATH_MAX], temporary[PATH_MAX];
} rc_output;

/* Refuses a path that is the input, a file or FILE:/dataset, under whatever name. */
rc_status rc_output_spares(const char *path, const char *input);
/* Refuses a path that cannot be written, or that exists unless `replace`. */
rc_status rc_output_begin(const char *path, bool replace, rc_output *output);
/* Makes the temporary file durable and gives it its name. */
rc_status rc_output_commit(rc_output *output);
/* Removes the temporary file of an output that was not committed. */
void rc_output_release(rc_output *output);

/* Makes the name of a new or renamed file durable. */
rc_status rc_sync_folder_of(const char *path);
