/* What journals keep: a list of named, typed arrays. Each is a head of 8 bytes (its NumPy type, the
 * length of its name, and a 32-bit count), the name and the values, both padded with zeros to a
 * multiple of 8 bytes. All numbers are little-endian. */
#pragma once

#include <stddef.h>

#include "base/status.h"

#define RC_INT32 "<i4"
#define RC_INT64 "<i8"
#define RC_FLOAT64 "<f8"
#define RC_CHAR "|S1"

typedef struct {
  char *data;
  size_t bytes;
} rc_record;

typedef struct {
  const char *name, *type;
  size_t count;
  void *values;
} rc_array;

static inline size_t rc_array_bytes(rc_array array) {
  return array.count * (array.type[2] - '0');
}

/* Appends a copy, which hides any earlier array of that name. */
rc_status rc_record_put(rc_record *record, rc_array array);
/* The values lie in the record until the next put; NULL if it has none of that name and type. */
rc_array rc_record_find(const rc_record *record, const char *name, const char *type);
void rc_record_release(rc_record *record);
