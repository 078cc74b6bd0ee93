#include "journal/workspace.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"

/* Counts the files whose names match, and deletes them if asked. */
static int match_files(const rc_workspace *workspace, const char *pattern, bool delete) {
  DIR *folder = opendir(workspace->folder);
  int count = 0;
  for (const struct dirent *file; folder && (file = readdir(folder));) {
    if (fnmatch(pattern, file->d_name, 0) != 0) continue;
    if (delete) unlinkat(dirfd(folder), file->d_name, 0);
    count++;
  }
  if (folder) closedir(folder);
  return count;
}

/* The job before may have deleted the file between our opening and locking it, and the job after
 * may have made another. */
static bool still_has_name(int descriptor, const char *path) {
  struct stat ours, named;
  return fstat(descriptor, &ours) == 0 && stat(path, &named) == 0 && ours.st_ino == named.st_ino;
}

/* By fcntl, since flock is local to a node on GPFS and often on Lustre. */
static rc_status try_lock(const char *output, rc_workspace *workspace) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/lock", workspace->folder);
  RC_REQUIRE(mkdir(workspace->folder, 0777) == 0 || errno == EEXIST, RC_BAD_INPUT,
             "cannot write %s: %s", output, strerror(errno));
  const int lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (lock < 0 && errno == ENOENT) return RC_OK; /* the job before has just removed the folder */
  RC_REQUIRE(lock >= 0, RC_BAD_INPUT, "cannot write %s: %s", path, strerror(errno));
  /* Some cluster file systems are mounted without locks; only a lock that is held refuses us. */
  const bool held = fcntl(lock, F_SETLK, &(struct flock){.l_type = F_WRLCK}) != 0 &&
                    (errno == EAGAIN || errno == EACCES);
  if (held || !still_has_name(lock, path))
    close(lock);
  else
    workspace->lock = lock;
  return RC_OK;
}

/* Beside the file that links lead to: all its names share one lock, and a rename reaches it. */
static bool name_folder(const rc_output *target, const char *output, rc_workspace *workspace) {
  if (snprintf(workspace->folder, sizeof workspace->folder, "%s.journal", target->path) >=
      (int)sizeof workspace->folder)
    return false;
  char beside_link[PATH_MAX]; /* where release 1.0.0 kept it */
  snprintf(beside_link, sizeof beside_link, "%s.journal", output);
  if (strcmp(beside_link, workspace->folder) != 0) rename(beside_link, workspace->folder);
  return true;
}

bool rc_workspace_exists(const char *output) {
  rc_workspace workspace;
  rc_output target;
  rc_output_locate(output, &target);
  return name_folder(&target, output, &workspace) && access(workspace.folder, F_OK) == 0;
}

rc_status rc_workspace_claim(const char *output, rc_workspace *workspace) {
  *workspace = (rc_workspace){0};
  rc_output target;
  rc_output_locate(output, &target);
  RC_REQUIRE(*output && (!target.found.st_mode || S_ISREG(target.found.st_mode)), RC_BAD_INPUT,
             "cannot write '%s': it is not a plain file", output);
  RC_REQUIRE(name_folder(&target, output, workspace), RC_BAD_INPUT,
             "the output's name is too long");
  /* The ranks of a killed job outlive their mpirun by about a second. */
  for (const double patience = rc_clock_now() + 2;; rc_clock_sleep(0.05)) {
    RC_TRY(try_lock(output, workspace));
    if (workspace->lock > 0) break;
    RC_REQUIRE(rc_clock_now() < patience, RC_BAD_INPUT, "another job is working on %s", output);
  }
  match_files(workspace, "partial-*", true);
  return rc_sync_folder_of(workspace->folder);
}

void rc_workspace_scratch(const rc_workspace *workspace, char path[PATH_MAX]) {
  /* Open MPI names a semaphore after the file, and a stale one from a killed job would block. */
  snprintf(path, PATH_MAX, "%s/partial-%s", workspace->folder, rc_name_uniquely().text);
}

void rc_workspace_output(const rc_workspace *workspace, const char *path, rc_output *output) {
  rc_output_locate(path, output);
  rc_workspace_scratch(workspace, output->temporary);
}

void rc_workspace_manifest(const rc_workspace *workspace, char path[PATH_MAX]) {
  snprintf(path, PATH_MAX, "%s/study.h5", workspace->folder);
}

bool rc_workspace_has_work(const rc_workspace *workspace) {
  return match_files(workspace, "run*.journal", false) > 0;
}

void rc_workspace_clear(rc_workspace *workspace) {
  match_files(workspace, "run*.journal", true);
}

void rc_workspace_release(rc_workspace *workspace) {
  if (workspace->lock <= 0) return;
  const bool empty = !rc_workspace_has_work(workspace);
  if (empty) {
    match_files(workspace, "partial-*", true);
    match_files(workspace, "study.h5", true);
    match_files(workspace, "lock", true);
  }
  close(workspace->lock); /* first, since NFS keeps a deleted file that is still open */
  if (empty) rmdir(workspace->folder);
  workspace->lock = 0;
}
