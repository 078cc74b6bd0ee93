/* An output file that appears whole or not at all: write to `temporary`, then commit. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <sys/stat.h>

#include "base/status.h"

typedef struct {
  char path[PATH_MAX], temporary[PATH_MAX]; /* `path` is where symbolic links lead */
  struct stat found; /* what stood there at the start; st_mode is 0 for nothing */
  bool force;        /* whatever comes to stand there later is replaced too */
  bool saved;        /* by the commit, if not under `path` then beside it */
} rc_output;

/* Refuses a path that is the input, a file or FILE:/dataset, under whatever name. */
rc_status rc_output_spares(const char *path, const char *input);
/* Refuses a path that cannot be written, or that exists unless `force`. */
rc_status rc_output_begin(const char *path, bool force, rc_output *output);
/* Fills in all but `temporary`, and refuses nothing. */
void rc_output_locate(const char *path, rc_output *output);
/* Whether the file that was found has since been replaced, altered or removed. */
bool rc_output_changed(const rc_output *output);
/* Makes the temporary file durable and gives it its name, and the mode and owner of the file that
 * it replaces. If some other file has come into its way, both are kept, and the error says where.
 */
rc_status rc_output_commit(rc_output *output);
/* Removes the temporary file of an output that was not committed. */
void rc_output_release(rc_output *output);

/* Part of a file's name that no other job chooses, on any host. */
typedef struct {
  char text[40];
} rc_unique_name;
rc_unique_name rc_name_uniquely(void);

/* Makes the name of a new or renamed file durable. */
rc_status rc_sync_folder_of(const char *path);
