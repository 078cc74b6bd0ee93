#include "base/file_list.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static bool resolve(const char *name, const char *end, const char *folder, char path[PATH_MAX]) {
  while (*end && end > name && end[-1] == ' ') end--;
  if (*name == '/') return snprintf(path, PATH_MAX, "%.*s", (int)(end - name), name) < PATH_MAX;
  while (end - name >= 2 && !strncmp(name, "./", 2)) name += 2;
  return snprintf(path, PATH_MAX, "%s/%.*s", folder[1] ? folder : "", (int)(end - name), name) <
         PATH_MAX;
}

/* The end of the longest file name that starts here and stops at one of `stops`, or NULL. */
static const char *existing_end(const char *name, const char *stops, const char *folder) {
  const char *found = NULL;
  char path[PATH_MAX];
  struct stat about;
  for (const char *end = name; *end && end - name < PATH_MAX;) {
    end += 1 + strcspn(end + 1, stops);
    if (resolve(name, end, folder, path) && !stat(path, &about) && !S_ISDIR(about.st_mode))
      found = end;
  }
  return found;
}

static const char *after(const char *comma) {
  return comma + 1 + strspn(comma + 1, " \t");
}

rc_status rc_next_file(const char **list, const char *folder, char path[PATH_MAX]) {
  const char *name = *list, *end = existing_end(name, ",", folder);
  /* A dataset, written FILE:/dataset, or a missing file reaches to the next one that exists. */
  if (!end)
    for (end = strchrnul(name, ','); *end && !existing_end(after(end), ",:", folder);)
      end = strchrnul(end + 1, ',');
  *list = *end && *after(end) ? after(end) : NULL;
  RC_REQUIRE(resolve(name, end, folder, path), RC_BAD_INPUT, "the path %.100s... is too long",
             name);
  return RC_OK;
}
