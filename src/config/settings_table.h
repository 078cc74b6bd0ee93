/* The one description of every setting, and the keys and values that it defines. */
#pragma once

#include "base/text.h"
#include "config/settings.h"

typedef enum {
  RC_TYPE_INTEGER,
  RC_TYPE_REAL,
  RC_TYPE_DURATION,
  RC_TYPE_SEED,
  RC_TYPE_BOOLEAN,
  RC_TYPE_CHOICE,
  RC_TYPE_TEXT,
  RC_TYPE_PATH,
  RC_TYPE_ROWS,
  RC_TYPE_FIT_RANGE,
  RC_TYPE_VARIABLES,
  RC_TYPE_PARAMETER, /* a family of keys: param.NAME */
  RC_TYPE_EQUATION,  /* others: dNAME/dt and next.NAME */
} rc_setting_type;

typedef struct {
  const char *section, *name;
  size_t offset, size; /* in rc_task_settings for the section "task", else in rc_settings */
  rc_setting_type type;
  const char *initial; /* the default, as rc_settings_value writes it; NULL if there is none */
  const char *help;
  double low, high;
  rc_effect effect;
  bool above_low;   /* `low` itself is out of range */
  bool automatic;   /* "auto" may be written, and stands for RC_AUTOMATIC */
  const char *word; /* may be written instead of a number, and stands for `word_value` */
  double word_value;
  const char *choices[32]; /* ends with NULL */
  const char *search;      /* the default range of a search */
  const char *wide_search; /* in its place, if a task is a measured series */
} rc_setting;

extern const rc_setting rc_setting_table[];
extern const int rc_setting_count;

enum { RC_MAX_ITEM = 64, RC_KEY_TEXT = 256 };

typedef struct {
  const rc_setting *setting;
  int task;
  char item[RC_MAX_ITEM + 1]; /* the NAME in a family of keys */
} rc_key;

bool rc_setting_is_in(const rc_setting *setting, const char *section);
/* Finds a section's name as the table spells it. */
rc_status rc_section_find(const char *text, const char **section);
/* Finds the key `name` of a section; `task` is RC_NO_TASK for any section but "task". */
rc_status rc_key_find(const char *section, int task, const char *name, rc_key *key);
/* Reads "section.key", "task.NAME.key", "task.*.key" or "task.key". */
rc_status rc_key_parse(const rc_settings *settings, const char *text, rc_key *key);
/* The key within its section, and in full. Both return `text`. */
char *rc_key_name(const rc_key *key, char text[RC_KEY_TEXT]);
char *rc_key_path(const rc_settings *settings, const rc_key *key, char text[RC_KEY_TEXT]);
/* Whether `a` sets all that `b` sets. */
bool rc_key_covers(const rc_key *a, const rc_key *b);
bool rc_key_overlaps(const rc_key *a, const rc_key *b);

/* Memory that is released all at once. */
typedef struct rc_pool rc_pool;
/* Copies `bytes` from `source`, or zeroes them if it is NULL. `copy` is a pointer's address. */
rc_status rc_pool_keep(rc_pool **pool, const void *source, size_t bytes, void *copy);
rc_status rc_pool_print(rc_pool **pool, char **text, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void rc_pool_release(rc_pool **pool);

/* What the setting accepts, in words. Returns `text`. */
char *rc_setting_accepts(const rc_setting *setting, char text[RC_KEY_TEXT]);
rc_status rc_setting_refuse(const rc_setting *setting, const char *text);
/* Reads a number within the setting's range. */
rc_status rc_setting_parse_number(const rc_setting *setting, const char *text, double *value);

/* Gives the settings of one task, or those of RC_NO_TASK, their defaults. */
rc_status rc_settings_reset(rc_settings *settings, int task);
/* Borrows `text`. A relative path starts from `folder`. Messages do not name the key. */
rc_status rc_settings_assign(rc_settings *settings, const rc_key *key, const char *text,
                             const char *folder, rc_pool **pool);
/* The value of one task's key, or a global one, as it reads back; NULL if it has none. */
const char *rc_settings_value(const rc_settings *settings, const rc_key *key,
                              char buffer[RC_NUMBER_TEXT]);

/* Writes a value, in quotes if it would not read back without. */
void rc_value_write(FILE *stream, const char *value, bool in_list);

/* What a failed check concerns, so that its message can name a line. */
typedef struct {
  int task;
  const char *keys[4]; /* "section.name" */
} rc_blame;

/* All checks but that of the tasks' signals. */
rc_status rc_settings_cross_check(const rc_settings *settings, rc_blame *blame);
rc_status rc_settings_check_signal(const rc_settings *settings, int task);
