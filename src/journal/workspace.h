/* The folder OUTPUT.journal, where one job at a time keeps its unfinished work. */
#pragma once

#include <limits.h>

#include "base/output.h"

typedef struct {
  char folder[PATH_MAX - 64]; /* leaves room for the names within it */
  int lock;
} rc_workspace;

bool rc_workspace_exists(const char *output);
/* Makes the folder if need be, and refuses if another job holds it. One rank calls this. */
rc_status rc_workspace_claim(const char *output, rc_workspace *workspace);
/* A new name in the folder, for a file that a later job clears. */
void rc_workspace_scratch(const rc_workspace *workspace, char path[PATH_MAX]);
/* An output whose temporary file is such a one, and which may replace what is at `path` now. */
void rc_workspace_output(const rc_workspace *workspace, const char *path, rc_output *output);
/* Where the study that the journals belong to is kept. */
void rc_workspace_manifest(const rc_workspace *workspace, char path[PATH_MAX]);
bool rc_workspace_has_work(const rc_workspace *workspace);
/* Deletes the journals, once their records are safe elsewhere. */
void rc_workspace_clear(rc_workspace *workspace);
/* Gives up the lock, and removes the folder if it holds no journal. */
void rc_workspace_release(rc_workspace *workspace);
