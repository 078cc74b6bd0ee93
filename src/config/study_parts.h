/* A study while it is read: its lines, its sweep and its search ranges. */
#pragma once

#include "config/settings_table.h"
#include "config/study.h"

/* One "key = value", from the file or from an override. */
typedef struct rc_study_entry {
  struct rc_study_entry *next;
  enum { RC_ENTRY_SETTING, RC_ENTRY_AXIS, RC_ENTRY_RANGE } kind;
  bool is_override, is_replaced;
  rc_key key;
  char *value;
  char *place;        /* for messages: "FILE:LINE" or "--set" */
  const char *folder; /* where a relative path starts */
} rc_study_entry;

typedef struct {
  const rc_study_entry *entry;
  char key[RC_KEY_TEXT];
  int count, stride; /* values, and points from one value to the next */
  char **values;
} rc_axis;

enum { RC_MAX_AXES = 16, RC_MAX_RANGES = 64, RC_MAX_ENTRIES = 10000 };

struct rc_study {
  rc_pool *pool; /* owns all that the study points to */
  const char *origin;
  char *task_places[RC_MAX_TASKS];
  rc_study_entry *entries; /* in the order given */
  rc_settings base;
  int axis_count, point_count, range_count;
  rc_axis axes[RC_MAX_AXES];
  void **points; /* rc_settings, each cut short after its last task */
  rc_search_range ranges[RC_MAX_RANGES];
  int matrix_count;
  rc_study_matrix *matrices;
};

/* These fill `entries`; the first also names the tasks. They cut `text` up and borrow it. */
rc_status rc_study_add_file(rc_study *study, char *text, const char *folder);
rc_status rc_study_add_override(rc_study *study, char *text, const char *folder);

/* These cut up their text in place. A comment is left out where `comments` allows one. */
rc_status rc_value_read(char *text, bool comments, char **value);
/* Takes the next value of a list, and moves `list` past its separator, or to NULL at the end. */
rc_status rc_value_read_item(char **list, char separator, char **value);
/* Cuts off the comment, and leaves the quotes. */
char *rc_value_cut_comment(char *text);

/* Puts the entry's place and key before the message of a failure. */
rc_status rc_entry_explain(const rc_study *study, const rc_study_entry *entry, rc_status status);

rc_status rc_sweep_build_axes(rc_study *study);
/* `base` with a point's swept values, unchecked. */
rc_status rc_sweep_fill(rc_study *study, int point, rc_settings *settings);
/* Changes the defaults in `base` that depend on the rest of the study. */
rc_status rc_study_adapt_defaults(rc_study *study);
/* Gives `base` the methods of a new study: the checked integration, and the signal's defaults. */
rc_status rc_study_open_defaults(rc_study *study);
rc_status rc_sweep_build_points(rc_study *study);
rc_status rc_sweep_check_points(const rc_study *study);
void rc_sweep_write(const rc_study *study, FILE *stream);
void rc_ranges_write(const rc_study *study, FILE *stream);

bool rc_study_gives(const rc_study *study, const char *section, int task, const char *name);
/* False for a parameter of another kind of network. */
bool rc_setting_is_heeded(const rc_setting *setting, const rc_settings *settings);
rc_status rc_study_refuse_unheeded(const rc_study *study);
void rc_study_release_matrices(rc_study *study);

/* Checks a point. `previous`, if not NULL, has passed. */
rc_status rc_study_check_point(const rc_study *study, const rc_settings *point,
                               const rc_settings *previous);
