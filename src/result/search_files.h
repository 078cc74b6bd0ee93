/* What a search keeps on disk: its unfinished work, and then BEST.ini and BEST.trials.csv. */
#pragma once

#include "journal/workspace.h"
#include "search/search.h"

typedef struct {
  const char *best;
  char trials[PATH_MAX];
  bool force;
  bool is_narrow; /* the stopped search began without the wider default ranges, and keeps to that */
  rc_workspace workspace;
} rc_search_files;

/* Without `force`, refuses to replace either file, or to orphan the work of another search. */
rc_status rc_search_files_claim(rc_study *study, const rc_search *search, const char *best,
                                bool force, rc_search_files *files);
/* Writes both files of a search that has a winner. */
rc_status rc_search_files_write(const rc_search_files *files, const rc_search *search);
void rc_search_files_release(rc_search_files *files);
