/* One description of each figure of an analysis, from which its HDF5 and its JSON both follow. */
#pragma once

#include "fit/scaling.h"

typedef enum {
  RC_FIGURE_REAL,
  RC_FIGURE_WHOLE, /* a double that holds a whole number or infinity */
  RC_FIGURE_INT,
  RC_FIGURE_TEXT,
  RC_FIGURE_CONCLUSION,
  RC_FIGURE_GROUP,
  RC_FIGURE_ARRAY, /* doubles, with a row for each point of an rc_size_scaling */
} rc_figure_kind;

/* A table of fields ends with a NULL name. */
typedef struct rc_figure {
  const char *name;
  rc_figure_kind kind;
  size_t offset;
  size_t size;                     /* of a text, or of an array's row, in bytes */
  const struct rc_figure *members; /* of a group */
  size_t flag;                     /* if not 0, the offset of a bool: whether the group exists */
  const char *units, *description;
} rc_figure;

extern const rc_figure rc_estimate_fields[], rc_analysis_fields[], rc_comparison_fields[],
    rc_scaling_fields[];
extern const char *const rc_conclusion_names[RC_NOT_POWER_LAW + 1];
bool rc_conclusion_named(const char *name, rc_conclusion *conclusion);

static inline bool rc_figure_exists(const rc_figure *field, const void *record) {
  return !field->flag || *(const bool *)((const char *)record + field->flag);
}
