/* The keys that a study leaves open, to be filled from its signal or from stored work. The table's
 * defaults are those of release 1.0.0, so that its fingerprints and stored studies keep their
 * meaning; what a new study gets in their place is always written out. */
#include <string.h>

#include "base/memory.h"
#include "config/study_parts.h"

typedef enum {
  METHOD, /* open whatever ensemble.defaults is */
  SIZE,
  RECIPE, /* one of these, given for a built-in system, asks for the published protocol */
} key_kind;

static const struct {
  const char *section, *name;
  key_kind kind;
} KEYS[] = {
    {"ensemble", "defaults", METHOD},
    {"task", "integration", METHOD},
    {"task", "substeps", METHOD},
    {"task", "dt", SIZE},
    {"task", "transient", SIZE},
    {"task", "window", SIZE},
    {"task", "scaling", RECIPE},
    {"reservoir", "nodes", SIZE},
    {"reservoir", "input_scale", RECIPE},
    {"reservoir", "leak", RECIPE},
    {"reservoir", "spectral_radius", RECIPE},
    {"reservoir", "bias", RECIPE},
    {"training", "steps", SIZE},
    {"training", "ridge", RECIPE},
    {"training", "noise", RECIPE},
    {"validation", "steps", SIZE},
};

static bool is_row(const rc_setting *setting, int row) {
  return rc_setting_is_in(setting, KEYS[row].section) && !strcmp(setting->name, KEYS[row].name);
}

static int row_of(const char *section, const char *name) {
  int row = 0;
  while (strcmp(KEYS[row].section, section) != 0 || strcmp(KEYS[row].name, name) != 0) row++;
  return row;
}

static bool is_unset(const rc_study *study, int row, int task, bool auto_is_unset) {
  for (const rc_study_entry *entry = study->entries; entry; entry = entry->next)
    if (entry->kind != RC_ENTRY_RANGE && !entry->is_replaced && is_row(entry->key.setting, row) &&
        (entry->key.task < 0 || entry->key.task == task) &&
        !(auto_is_unset && !strcasecmp(entry->value, "auto")))
      return false;
  return true;
}

/* A resolved study of 1.0.0 sets the whole recipe, and its `auto` is the fixed default. */
static bool is_left_out(const rc_study *study, int row, int task) {
  bool has_recipe = true;
  for (int other = 0; other < RC_COUNT(KEYS); other++)
    has_recipe &= KEYS[other].kind != RECIPE || !is_unset(study, other, task, false);
  return is_unset(study, row, task, KEYS[row].kind == SIZE && !has_recipe);
}

/* The table's defaults were published for Lorenz's system, and for several in one reservoir. */
static bool is_published(const rc_study *study, const rc_settings *first, int task) {
  const char *system = first->tasks[task].signal.system;
  if (!system || rc_has_targets(first)) return false;
  for (int row = 0; row < RC_COUNT(KEYS); row++)
    if (KEYS[row].kind == RECIPE && !is_left_out(study, row, task)) return true;
  return !strcasecmp(system, "lorenz") || first->task_count > 1;
}

rc_status rc_study_open_defaults(rc_study *study) {
  rc_settings first;
  RC_TRY(rc_sweep_fill(study, 0, &first));
  for (int task = 0; task < study->base.task_count; task++) {
    rc_signal_spec *signal = &study->base.tasks[task].signal;
    if (is_left_out(study, row_of("ensemble", "defaults"), task) &&
        !is_published(study, &first, task))
      study->base.ensemble.defaults = RC_DEFAULTS_SIGNAL;
    if (signal->equation_count && is_left_out(study, row_of("task", "integration"), task))
      signal->integration = RC_INTEGRATION_CHECKED;
    if (signal->integration == RC_INTEGRATION_CHECKED &&
        is_left_out(study, row_of("task", "substeps"), task))
      signal->substeps = 0;
  }
  return RC_OK;
}

static bool has_own_matrix(const rc_study *study) {
  return ((const rc_settings *)study->points[0])->reservoir.matrix;
}

static bool is_open(const rc_study *study, int row, int task) {
  const bool follows = study->base.ensemble.defaults == RC_DEFAULTS_SIGNAL;
  const bool typed = task >= 0 && study->base.tasks[task].signal.equation_count;
  if (row == row_of("reservoir", "nodes") && has_own_matrix(study)) return false;
  return (follows || (typed && KEYS[row].kind == METHOD)) && is_left_out(study, row, task);
}

bool rc_study_leaves_open(const rc_study *study, const char *section, int task, const char *name) {
  return is_open(study, row_of(section, name), task);
}

bool rc_study_has_choices(const rc_study *study) {
  for (int row = 0; row < RC_COUNT(KEYS); row++)
    for (int task = 0; KEYS[row].kind != METHOD && task < study->base.task_count; task++)
      if (is_open(study, row, task)) return true;
  return false;
}

static void copy_value(const rc_key *key, const rc_settings *from, rc_settings *to) {
  const size_t task = offsetof(rc_settings, tasks) + key->task * sizeof(rc_task_settings);
  const size_t offset = key->setting->offset + (key->task >= 0 ? task : 0);
  memcpy((char *)to + offset, (const char *)from + offset, key->setting->size);
}

static void fill_key(rc_study *study, const rc_key *key, const rc_settings *values, FILE *told) {
  char old[RC_NUMBER_TEXT], new[RC_NUMBER_TEXT], path[RC_KEY_TEXT];
  const char *value = rc_settings_value(values, key, new);
  if (!strcmp(value, rc_settings_value(&study->base, key, old))) return;
  fprintf(told, "  %s = %s\n", rc_key_path(&study->base, key, path), value);
  copy_value(key, values, &study->base);
  for (int point = 0; point < study->point_count; point++)
    copy_value(key, values, study->points[point]);
}

rc_status rc_study_fill(rc_study *study, const rc_settings *values, char **changes) {
  size_t size;
  RC_SCOPED(rc_file_release) FILE *told = open_memstream(changes, &size);
  RC_REQUIRE(told, RC_FAILED, "out of memory");
  /* The first key decides which others are open, so it comes last. */
  for (int next = 1; next <= RC_COUNT(KEYS); next++) {
    const int row = next % RC_COUNT(KEYS);
    const bool in_task = !strcmp(KEYS[row].section, "task");
    for (int i = 0; i < (in_task ? study->base.task_count : 1); i++) {
      rc_key key;
      RC_TRY(rc_key_find(KEYS[row].section, in_task ? i : RC_NO_TASK, KEYS[row].name, &key));
      if (is_open(study, row, key.task)) fill_key(study, &key, values, told);
    }
  }
  return rc_sweep_check_points(study);
}
