/* Progress on standard error: one line that is redrawn on a terminal, plain lines in a log. */
#pragma once

#include "ensemble/ensemble.h"

typedef struct {
  bool terminal;
  double start, next_line;
} rc_progress_line;

rc_watcher rc_progress_watcher(rc_progress_line *line);

typedef struct {
  char text[32];
} rc_duration_text;

rc_duration_text rc_duration(double seconds);
