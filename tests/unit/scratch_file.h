/* A folder that lasts for one group of tests, and files in it. */
#pragma once

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "check.h"

static char scratch_folder[PATH_MAX / 2], scratch_path[PATH_MAX];

static inline int make_scratch_folder(void **state) {
  (void)state;
  char pattern[] = P_tmpdir "/rc_test_XXXXXX", real[PATH_MAX];
  if (!mkdtemp(pattern) || !realpath(pattern, real)) return -1;
  snprintf(scratch_folder, sizeof scratch_folder, "%.1000s", real);
  snprintf(scratch_path, sizeof scratch_path, "%s/in", scratch_folder);
  return 0;
}

static inline int remove_scratch_folder(void **state) {
  (void)state;
  unlink(scratch_path);
  return rmdir(scratch_folder);
}

/* Replaces the one scratch file, and returns its path. */
static inline const char *save_bytes(const char *bytes, size_t size) {
  unlink(scratch_path);
  FILE *file = fopen(scratch_path, "wb");
  assert_non_null(file);
  assert_int_equal(fwrite(bytes, 1, size, file), size);
  assert_int_equal(fclose(file), 0);
  return scratch_path;
}

static inline const char *save(const char *text) {
  return save_bytes(text, strlen(text));
}
