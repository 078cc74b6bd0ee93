/* One description of each figure of an analysis, from which its HDF5 and its JSON both follow. */
#pragma once

#include "rc/scaling.h"

typedef enum {
  RC_FIELD_REAL,
  RC_FIELD_WHOLE, /* a double that holds a whole number or infinity */
  RC_FIELD_INT,
  RC_FIELD_TEXT,
  RC_FIELD_CONCLUSION,
  RC_FIELD_GROUP,
  RC_FIELD_ARRAY, /* doubles, with a row for each point of an rc_scaling */
} rc_field_kind;

/* A table of fields ends with a NULL name. */
typedef struct rc_field {
  const char *name;
  rc_field_kind kind;
  size_t offset;
  size_t size;                    /* of a text, or of an array's row, in bytes */
  const struct rc_field *members; /* of a group */
  size_t flag;                    /* if not 0, the offset of a bool: whether the group exists */
  const char *units, *description;
} rc_field;

extern const rc_field rc_analysis_fields[], rc_comparison_fields[], rc_scaling_fields[];
extern const char *const rc_conclusion_names[RC_NOT_POWER_LAW + 1];

static inline bool rc_field_exists(const rc_field *field, const void *record) {
  return !field->flag || *(const bool *)((const char *)record + field->flag);
}
