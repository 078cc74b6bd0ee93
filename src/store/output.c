#include "rc/output.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static rc_status sync_path(const char *path) {
  const int descriptor = open(path, O_RDONLY);
  const bool synced = descriptor >= 0 && fsync(descriptor) == 0;
  const int cause = errno;
  if (descriptor >= 0) close(descriptor);
  RC_REQUIRE(synced, RC_FAILED, "cannot write %s to disk: %s", path, strerror(cause));
  return RC_OK;
}

rc_status rc_sync_folder_of(const char *path) {
  char copy[PATH_MAX];
  snprintf(copy, sizeof copy, "%s", path);
  return sync_path(dirname(copy));
}

rc_status rc_output_begin(const char *path, bool replace, rc_output *output) {
  *output = (rc_output){0};
  struct stat existing;
  if (stat(path, &existing) == 0) {
    RC_REQUIRE(S_ISREG(existing.st_mode), RC_BAD_INPUT, "cannot write %s: it is not a plain file",
               path);
    RC_REQUIRE(replace, RC_BAD_INPUT, "%s exists; give --force to replace it", path);
  }
  rc_output begun;
  RC_REQUIRE(snprintf(begun.temporary, PATH_MAX, "%s.%d.partial", path, (int)getpid()) < PATH_MAX,
             RC_BAD_INPUT, "the output's name is too long");
  snprintf(begun.path, PATH_MAX, "%s", path);
  const int descriptor = open(begun.temporary, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW, 0666);
  RC_REQUIRE(descriptor >= 0, RC_BAD_INPUT, "cannot write %s: %s", path, strerror(errno));
  close(descriptor);
  unlink(begun.temporary); /* so that Ctrl-C during the work leaves nothing behind */
  *output = begun;
  return RC_OK;
}

rc_status rc_output_spares(const char *path, const char *input) {
  char file[PATH_MAX];
  snprintf(file, sizeof file, "%s", input);
  struct stat target, source;
  while (stat(file, &source) != 0) {
    char *dataset = strrchr(file, ':');
    if (!dataset) return RC_OK;
    *dataset = '\0';
  }
  RC_REQUIRE(stat(path, &target) != 0 || source.st_dev != target.st_dev ||
                 source.st_ino != target.st_ino,
             RC_BAD_INPUT, "%s is the input; choose another name for the output with -o", path);
  return RC_OK;
}

rc_status rc_output_commit(rc_output *output) {
  RC_TRY(sync_path(output->temporary));
  RC_REQUIRE(rename(output->temporary, output->path) == 0, RC_FAILED, "cannot write %s: %s",
             output->path, strerror(errno));
  output->temporary[0] = '\0';
  return rc_sync_folder_of(output->path);
}

void rc_output_release(rc_output *output) {
  if (output->temporary[0]) unlink(output->temporary);
  output->temporary[0] = '\0';
}
