/* A study file: settings, and the sweep or search over them. */
#pragma once

#include "config/settings.h"

enum { RC_MAX_POINTS = 10000, RC_MAX_STUDY_BYTES = 4 << 20 };

typedef struct rc_study rc_study;

/* Each override is "section.key=value". Every point of a sweep is checked. A task's `file` comes
 * back as an absolute path: from the study's folder, or from the current one in an override. */
rc_status rc_study_read(const char *path, int override_count, const char *const *overrides,
                        rc_study **study);
/* Reads a stored study, which leaves nothing open. `origin` stands for the file in messages. */
rc_status rc_study_parse(const char *text, const char *origin, rc_study **study);
/* The study of one series that is in memory, from overrides alone. */
rc_status rc_study_of_series(int override_count, const char *const *overrides, rc_study **study);
void rc_study_release(rc_study **study);

/* Of a key that can follow the signal: whether it is to, being left out. */
bool rc_study_leaves_open(const rc_study *study, const char *section, int task, const char *name);
/* Whether any is. */
bool rc_study_has_choices(const rc_study *study);
/* Gives the open keys, at every point, the numbers in `values`. `changes` gets a line for each that
 * this alters, and the caller frees it even after a failure. */
rc_status rc_study_fill(rc_study *study, const rc_settings *values, char **changes);

typedef struct {
  const char *path;
  rc_own_matrix *own;
} rc_study_matrix;

/* `symmetric` is that setting, or NULL if the study does not give it. */
typedef rc_status rc_matrix_loader(void *context, const char *path, const bool *symmetric,
                                   rc_own_matrix *own);
/* Loads each reservoir.matrix once. Its points take their nodes, symmetry and weights from it. */
rc_status rc_study_load_matrices(rc_study *study, rc_matrix_loader *load, void *context);
/* Returns how many. */
int rc_study_matrices(const rc_study *study, const rc_study_matrix **matrices);

/* The resolved study, with its sweep and search ranges, as a study file. The caller frees it. */
rc_status rc_study_text(const rc_study *study, char **text);

/* A study without a sweep has no axes and one point. The last axis varies fastest. */
int rc_study_axis_count(const rc_study *study);
const char *rc_study_axis_key(const rc_study *study, int axis);
const char *rc_study_axis_value(const rc_study *study, int axis, int point);
int rc_study_point_count(const rc_study *study);
void rc_study_point(const rc_study *study, int point, rc_settings *settings);

typedef struct {
  const char *key;
  double low, high;
  bool logarithmic;
} rc_search_range;

/* A study is read with `may_widen`, which gives a measured series wider default ranges. */
rc_status rc_study_build_ranges(rc_study *study, bool may_widen);
/* The ranges of [search], over the default ones. Returns how many. */
int rc_study_search_ranges(const rc_study *study, const rc_search_range **ranges);
