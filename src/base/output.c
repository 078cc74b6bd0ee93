#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { MOST_LINKS = 40, MOST_SET_ASIDE = 10000 };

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

rc_unique_name rc_name_uniquely(void) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  rc_unique_name name;
  snprintf(name.text, sizeof name.text, "%d-%lx%08lx", (int)getpid(), (long)now.tv_sec,
           now.tv_nsec);
  return name;
}

/* Unlike realpath, this keeps a relative path relative, and the file need not exist yet. */
static void follow_links(char path[PATH_MAX]) {
  for (int links = 0; links < MOST_LINKS; links++) {
    char target[PATH_MAX] = "";
    if (readlink(path, target, sizeof target - 1) < 0) return;
    const char *slash = strrchr(path, '/');
    const size_t folder = slash && *target != '/' ? slash + 1 - path : 0;
    snprintf(path + folder, PATH_MAX - folder, "%s", target);
  }
}

void rc_output_locate(const char *path, rc_output *output) {
  *output = (rc_output){0};
  snprintf(output->path, sizeof output->path, "%s", path);
  /* A link that the system refuses to follow stays a link, which is not a plain file. */
  if (access(path, F_OK) == 0 || errno == ENOENT) follow_links(output->path);
  if (lstat(output->path, &output->found) != 0) output->found.st_mode = 0;
}

rc_status rc_output_begin(const char *path, bool force, rc_output *output) {
  *output = (rc_output){0};
  rc_output begun;
  rc_output_locate(path, &begun);
  begun.force = force;
  if (begun.found.st_mode) {
    RC_REQUIRE(S_ISREG(begun.found.st_mode), RC_BAD_INPUT,
               "cannot write %s: it is not a plain file", path);
    RC_REQUIRE(force, RC_BAD_INPUT, "%s exists; give --force to replace it", path);
  }
  RC_REQUIRE(snprintf(begun.temporary, PATH_MAX, "%s.%s.partial", begun.path,
                      rc_name_uniquely().text) < PATH_MAX,
             RC_BAD_INPUT, "the output's name is too long");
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

bool rc_output_changed(const rc_output *output) {
  const struct stat *then = &output->found;
  struct stat now;
  return lstat(output->path, &now) != 0 || now.st_ino != then->st_ino ||
         now.st_mode != then->st_mode || now.st_size != then->st_size ||
         now.st_mtim.tv_sec != then->st_mtim.tv_sec || now.st_mtim.tv_nsec != then->st_mtim.tv_nsec;
}

/* Not every user may give a file away, and not every file system has modes. */
static void inherit_permissions(const rc_output *output) {
  const struct stat *old = &output->found;
  if (!S_ISREG(old->st_mode)) return;
  const bool same_group = chown(output->temporary, old->st_uid, old->st_gid) == 0 ||
                          chown(output->temporary, -1, old->st_gid) == 0;
  const mode_t for_group = same_group ? old->st_mode & S_IRWXG : (old->st_mode & S_IRWXO) << 3;
  chmod(output->temporary, (old->st_mode & (S_IRWXU | S_IRWXO)) | for_group);
}

/* Fails with EEXIST if the name is taken. Only link() sees to that in one step on NFS and GPFS. */
static bool take_free_name(const char *file, const char *name) {
  if (link(file, name) == 0) {
    unlink(file);
    return true;
  }
  struct stat taken;
  if (lstat(name, &taken) != 0) return rename(file, name) == 0; /* no hard links here */
  errno = EEXIST;
  return false;
}

/* As NAME.new1.EXTENSION, or with the next number that is free. */
static bool set_aside(const rc_output *output, char name[PATH_MAX]) {
  const char *path = output->path, *dot = strrchr(path, '.');
  if (!dot || strchr(dot, '/')) dot = path + strlen(path);
  for (int number = 1; number <= MOST_SET_ASIDE && errno == EEXIST; number++) {
    snprintf(name, PATH_MAX, "%.*s.new%d%s", (int)(dot - path), path, number, dot);
    if (take_free_name(output->temporary, name)) return true;
  }
  return false;
}

rc_status rc_output_commit(rc_output *output) {
  RC_TRY(sync_path(output->temporary));
  inherit_permissions(output);
  char aside[PATH_MAX];
  const bool named = output->force || !rc_output_changed(output)
                         ? rename(output->temporary, output->path) == 0
                         : take_free_name(output->temporary, output->path);
  RC_REQUIRE(named || set_aside(output, aside), RC_FAILED, "cannot write %s: %s", output->path,
             strerror(errno));
  output->temporary[0] = '\0';
  RC_TRY(rc_sync_folder_of(output->path));
  output->saved = true;
  RC_REQUIRE(named, RC_FAILED, "%s %s meanwhile, and is left as it is; the new work is in %s",
             output->path, output->found.st_mode ? "changed" : "appeared", aside);
  return RC_OK;
}

void rc_output_release(rc_output *output) {
  if (output->temporary[0]) unlink(output->temporary);
  output->temporary[0] = '\0';
}
