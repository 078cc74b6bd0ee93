#pragma once

#include <string.h>

/* The place of `name` in a list that ends with NULL, or -1. */
static inline int rc_name_index(const char *const *names, const char *name) {
  for (int i = 0; names[i]; i++)
    if (!strcmp(names[i], name)) return i;
  return -1;
}
