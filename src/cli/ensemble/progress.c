#include "cli/ensemble/progress.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"

rc_duration_text rc_duration(double seconds) {
  rc_duration_text duration;
  const long whole = (long)(seconds + 0.5);
  if (seconds < 60)
    snprintf(duration.text, sizeof duration.text, "%.*f s", seconds < 10, seconds);
  else if (whole < 3600)
    snprintf(duration.text, sizeof duration.text, "%ld min %ld s", whole / 60, whole % 60);
  else
    snprintf(duration.text, sizeof duration.text, "%ld h %ld min", whole / 3600, whole / 60 % 60);
  return duration;
}

/* Under mpirun our standard error is a pipe, and it is mpirun's that the user sees. */
static bool reaches_terminal(void) {
  if (!getenv("OMPI_COMM_WORLD_RANK")) return isatty(STDERR_FILENO);
  char link[64], target[64] = "";
  snprintf(link, sizeof link, "/proc/%d/fd/%d", (int)getppid(), STDERR_FILENO);
  return readlink(link, target, sizeof target - 1) > 0 &&
         (strstr(target, "/dev/pts/") || strstr(target, "/dev/tty"));
}

static void print_progress(void *context, const rc_progress *progress, bool last) {
  rc_progress_line *line = context;
  const double elapsed = rc_clock_now() - line->start;
  const int64_t finished = progress->attempts + progress->without_controls;
  if (line->next_line == 0 && finished > 0)
    fprintf(stderr, "Resuming with %" PRId64 " finished attempts%s\n", finished,
            progress->without_controls ? ", and adding the controls that they lack" : "");
  if (!last && !line->terminal && elapsed < line->next_line) return;
  line->next_line = elapsed + RC_MAX(10, elapsed / 20);

  const double rate = (double)progress->new_attempts / elapsed;
  char text[256];
  FILE *stream = fmemopen(text, sizeof text, "w");
  if (!stream) return;
  fprintf(stream, "%" PRId64 "/%" PRId64 " replicas", progress->replicas,
          progress->wanted_replicas);
  if (progress->families > 1)
    fprintf(stream, ", %d/%d ensembles", progress->families_done, progress->families);
  if (progress->attempts > 0)
    fprintf(stream, ", %.0f%% accepted",
            100.0 * (double)progress->accepted / (double)progress->attempts);
  if (rate > 0) fprintf(stream, ", %.3g attempts/s", rate);
  if (last)
    fprintf(stream, ", %" PRId64 " computed in %s", progress->new_attempts,
            rc_duration(elapsed).text);
  else if (rate > 0)
    fprintf(stream, ", %s left", rc_duration(progress->remaining_attempts / rate).text);
  fclose(stream);
  if (line->terminal)
    fprintf(stderr, "\r%s\033[K%s", text, last ? "\n" : "");
  else
    fprintf(stderr, "%s\n", text);
}

rc_watcher rc_progress_watcher(rc_progress_line *line) {
  *line = (rc_progress_line){.terminal = reaches_terminal(), .start = rc_clock_now()};
  return (rc_watcher){print_progress, line};
}
