/* What is done with all settings at once: they are written, compared and fingerprinted. */
#include <string.h>

#include "base/fingerprint.h"
#include "config/settings_table.h"

/* Visits every key that has a value, in the order of a study file. Start with {.settings = ...}. */
typedef struct {
  const rc_settings *settings;
  int row, task, member; /* where to go on */
  rc_key key;
  const char *value;
  char buffer[RC_NUMBER_TEXT];
} walk;

static bool is_task_row(int row) {
  return row < rc_setting_count && rc_setting_is_in(&rc_setting_table[row], "task");
}

/* The NAME of a family's member; "" for a plain key; NULL after the last. */
static const char *member_name(const rc_setting *setting, const rc_signal_spec *signal,
                               int member) {
  if (setting->type == RC_TYPE_PARAMETER)
    return member < signal->parameter_count ? signal->parameters[member].name : NULL;
  if (setting->type == RC_TYPE_EQUATION)
    return member < signal->equation_count ? signal->equations[member].variable : NULL;
  return member ? NULL : "";
}

static void next_row(walk *at) {
  at->member = 0;
  const bool ends_task = is_task_row(at->row) && !is_task_row(at->row + 1);
  if (ends_task && at->task + 1 < at->settings->task_count) {
    at->task++;
    while (is_task_row(at->row - 1)) at->row--;
  } else {
    at->row++;
  }
}

static bool next_key(walk *at) {
  while (at->row < rc_setting_count) {
    const rc_setting *setting = &rc_setting_table[at->row];
    const bool in_task = is_task_row(at->row);
    const char *item = member_name(setting, &at->settings->tasks[at->task].signal, at->member++);
    if (!item || (in_task && !at->settings->task_count)) {
      next_row(at);
      continue;
    }
    at->key = (rc_key){.setting = setting, .task = in_task ? at->task : RC_NO_TASK};
    snprintf(at->key.item, sizeof at->key.item, "%s", item);
    at->value = rc_settings_value(at->settings, &at->key, at->buffer);
    if (at->value) return true;
  }
  return false;
}

void rc_settings_write(const rc_settings *settings, FILE *stream) {
  rc_key last = {0};
  for (walk at = {.settings = settings}; next_key(&at); last = at.key) {
    const char *section = at.key.setting->section;
    if (!last.setting || !rc_setting_is_in(last.setting, section) || last.task != at.key.task) {
      if (last.setting) fputc('\n', stream);
      if (at.key.task >= 0)
        fprintf(stream, "[task.%s]\n", settings->tasks[at.key.task].name);
      else
        fprintf(stream, "[%s]\n", section);
    }
    char name[RC_KEY_TEXT];
    fprintf(stream, "%s = ", rc_key_name(&at.key, name));
    rc_value_write(stream, at.value, false);
    fputc('\n', stream);
  }
}

rc_status rc_settings_text(const rc_settings *settings, char **text) {
  size_t size;
  FILE *stream = open_memstream(text, &size);
  RC_REQUIRE(stream, RC_FAILED, "out of memory");
  rc_settings_write(settings, stream);
  RC_REQUIRE(fclose(stream) == 0, RC_FAILED, "out of memory");
  return RC_OK;
}

static bool has_effect(const rc_setting *setting, rc_effect effect) {
  return setting->effect == effect && setting->type != RC_TYPE_PATH;
}

/* With the zero that ends it. */
static void absorb(uint64_t *hash, const char *text) {
  *hash = rc_fingerprint_add(*hash, text, strlen(text) + 1);
}

uint64_t rc_settings_fingerprint(const rc_settings *settings, rc_effect effect, int task) {
  const bool one_task = effect == RC_AFFECTS_CENSUS && task >= 0;
  uint64_t hash = RC_FINGERPRINT_START;
  for (int i = 0; effect == RC_AFFECTS_REPLICAS && i < settings->task_count; i++)
    absorb(&hash, settings->tasks[i].name);
  for (walk at = {.settings = settings}; next_key(&at);) {
    const rc_setting *setting = at.key.setting;
    if (!has_effect(setting, effect) || (one_task && at.key.task >= 0 && at.key.task != task) ||
        (setting->initial && !strcmp(at.value, setting->initial)))
      continue;
    char text[RC_KEY_TEXT];
    snprintf(text, sizeof text, "%s %d", setting->section, one_task ? 0 : at.key.task);
    absorb(&hash, text);
    absorb(&hash, rc_key_name(&at.key, text));
    absorb(&hash, at.value);
  }
  return hash;
}

static bool tasks_differ(const rc_settings *a, const rc_settings *b, char *text, size_t size) {
  if (a->task_count != b->task_count) {
    snprintf(text, size, "the number of tasks is %d, not %d", b->task_count, a->task_count);
    return true;
  }
  for (int task = 0; task < a->task_count; task++)
    if (strcmp(a->tasks[task].name, b->tasks[task].name) != 0) {
      snprintf(text, size, "task %d is '%s', not '%s'", task + 1, b->tasks[task].name,
               a->tasks[task].name);
      return true;
    }
  return false;
}

bool rc_settings_differ(const rc_settings *a, const rc_settings *b, rc_effect effect, char *text,
                        size_t size) {
  if ((effect == RC_AFFECTS_REPLICAS || a->task_count != b->task_count) &&
      tasks_differ(a, b, text, size))
    return true;
  for (int side = 0; side < 2; side++) /* each may have keys that the other lacks */
    for (walk at = {.settings = side ? a : b}; next_key(&at);) {
      char buffer[RC_NUMBER_TEXT], path[RC_KEY_TEXT];
      const char *other = rc_settings_value(side ? b : a, &at.key, buffer);
      if (!has_effect(at.key.setting, effect) || (other && !strcmp(other, at.value))) continue;
      if (!other) other = "unset";
      snprintf(text, size, "%s is %s, not %s", rc_key_path(b, &at.key, path),
               side ? other : at.value, side ? at.value : other);
      return true;
    }
  return false;
}

void rc_settings_write_reference(FILE *stream) {
  static const char *const effects[] = {"replicas", "census", "run"};
  for (int row = 0; row < rc_setting_count; row++) {
    const rc_setting *setting = &rc_setting_table[row];
    if (!row || !rc_setting_is_in(setting - 1, setting->section))
      fprintf(stream,
              "%s### [%s%s]\n\n| Key | Default | Accepts | Affects | Meaning |\n"
              "|---|---|---|---|---|\n",
              row ? "\n" : "", setting->section, is_task_row(row) ? ".NAME" : "");
    char accepts[RC_KEY_TEXT];
    fprintf(stream, "| `%s` | %s | %s | %s | %s", setting->name,
            setting->initial ? setting->initial : "", rc_setting_accepts(setting, accepts),
            effects[setting->effect], setting->help);
    if (setting->search) fprintf(stream, "; searched over `%s`", setting->search);
    if (setting->wide_search) fprintf(stream, ", or `%s` for files", setting->wide_search);
    fputs(" |\n", stream);
  }
}
