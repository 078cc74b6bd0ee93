/* Keys: from what a user typed to a row of the table, and back. */
#include <string.h>

#include "config/settings_table.h"

bool rc_setting_is_in(const rc_setting *setting, const char *section) {
  return !strcmp(setting->section, section);
}

int rc_settings_find_task(const rc_settings *settings, const char *name) {
  for (int task = 0; task < settings->task_count; task++)
    if (!strcmp(settings->tasks[task].name, name)) return task;
  return -1;
}

rc_status rc_section_find(const char *text, const char **section) {
  rc_suggestion guess = {.word = text};
  for (int i = 0; i <= rc_setting_count; i++) {
    *section = i < rc_setting_count ? rc_setting_table[i].section : "sweep";
    if (!strcasecmp(*section, text)) return RC_OK;
    rc_suggest(&guess, *section, strcmp(*section, "task") ? *section : "task.NAME");
  }
  return RC_FAIL(RC_BAD_INPUT, "unknown section [%.100s]; did you mean [%s]?", text,
                 strncasecmp(text, "task", 4) ? guess.nearest : "task.NAME");
}

/* Whether `name` is the setting's name, with a word in the place of NAME. */
static bool matches(const rc_setting *setting, const char *name, char item[RC_MAX_ITEM + 1]) {
  const char *hole = strstr(setting->name, "NAME");
  if (!hole) return !strcasecmp(setting->name, name);
  const size_t before = hole - setting->name, after = strlen(hole + 4), length = strlen(name);
  if (length <= before + after || length > before + after + RC_MAX_ITEM ||
      strncasecmp(name, setting->name, before) != 0 ||
      strcasecmp(name + length - after, hole + 4) != 0)
    return false;
  const size_t item_length = length - before - after;
  for (size_t i = 0; i < item_length; i++)
    if (strchr(".=:#;", name[before + i]) || (unsigned char)name[before + i] <= ' ') return false;
  memcpy(item, name + before, item_length);
  return true;
}

/* As x', x_dot, dx / dt, x(n+1) or next_x. */
static bool may_start_equation(const char *name) {
  return strpbrk(name, "'`/([{") || strstr(name, "’") || strstr(name, "′") ||
         strcasestr(name, "dot") || strcasestr(name, "next");
}

static rc_status refuse_key(const char *section, const char *name) {
  rc_suggestion here = {.word = name}, anywhere = here;
  for (int i = 0; i < rc_setting_count; i++) {
    const rc_setting *setting = &rc_setting_table[i];
    char shown[RC_KEY_TEXT];
    snprintf(shown, sizeof shown, "'%s' in [%s%s]", setting->name, setting->section,
             rc_setting_is_in(setting, "task") ? ".NAME" : "");
    rc_suggest(&anywhere, setting->name, shown);
    snprintf(shown, sizeof shown, "'%s'", setting->name);
    if (rc_setting_is_in(setting, section)) rc_suggest(&here, setting->name, shown);
  }
  const bool misplaced = !anywhere.distance || (anywhere.distance <= 3 && here.distance > 4);
  const bool in_task = !strcmp(section, "task") && !misplaced;
  const bool is_foreign = in_task && (size_t)here.distance >= strlen(name); /* half its letters */
  RC_REQUIRE(!is_foreign || !may_start_equation(name), RC_BAD_INPUT,
             "unknown key '%.100s' in [task]; write a variable's first derivative as 'dx/dt = "
             "...', or a map as "
             "'next.x = ...', and list the variables, as in 'variables = x, y'",
             name);
  return RC_FAIL(RC_BAD_INPUT, "unknown key '%.100s' in [%s]; did you mean %s?%s", name, section,
                 misplaced ? anywhere.nearest : here.nearest,
                 is_foreign || (in_task && here.distance > 3)
                     ? " (A parameter is written param.NAME, an equation dNAME/dt.)"
                     : "");
}

rc_status rc_key_find(const char *section, int task, const char *name, rc_key *key) {
  for (int i = 0; i < rc_setting_count; i++) {
    *key = (rc_key){.setting = &rc_setting_table[i], .task = task};
    if (rc_setting_is_in(key->setting, section) && matches(key->setting, name, key->item))
      return RC_OK;
  }
  return refuse_key(section, name);
}

static rc_status parse_task_key(const rc_settings *settings, const char *text, rc_key *key) {
  const char *dot = strchr(text, '.');
  if (!dot) return rc_key_find("task", RC_EVERY_TASK, text, key);
  char name[RC_KEY_TEXT];
  snprintf(name, sizeof name, "%.*s", (int)(dot - text), text);
  const int task = rc_settings_find_task(settings, name);
  if (task >= 0) return rc_key_find("task", task, dot + 1, key);
  if (!strcmp(name, "*")) return rc_key_find("task", RC_EVERY_TASK, dot + 1, key);
  if (!strcasecmp(name, "param") || !strcasecmp(name, "next"))
    return rc_key_find("task", RC_EVERY_TASK, text, key);
  rc_suggestion guess = {.word = name};
  for (int i = 0; i < settings->task_count; i++)
    rc_suggest(&guess, settings->tasks[i].name, settings->tasks[i].name);
  return RC_FAIL(RC_BAD_INPUT, "there is no task '%s'; did you mean '%s'?", name, guess.nearest);
}

rc_status rc_key_parse(const rc_settings *settings, const char *text, rc_key *key) {
  const char *dot = strchr(text, '.'), *section;
  char name[RC_KEY_TEXT];
  if (!dot) {
    rc_suggestion guess = {.word = text};
    for (int i = 0; i < rc_setting_count; i++) {
      snprintf(name, sizeof name, "%s.%s", rc_setting_table[i].section, rc_setting_table[i].name);
      rc_suggest(&guess, rc_setting_table[i].name, name);
    }
    return RC_FAIL(RC_BAD_INPUT, "'%.100s' lacks its section; did you mean '%s'?", text,
                   guess.nearest);
  }
  snprintf(name, sizeof name, "%.*s", (int)(dot - text), text);
  RC_TRY(rc_section_find(name, &section));
  RC_REQUIRE(strcmp(section, "sweep") != 0, RC_BAD_INPUT, "'%.100s' is not a setting", text);
  if (!strcmp(section, "task")) return parse_task_key(settings, dot + 1, key);
  return rc_key_find(section, RC_NO_TASK, dot + 1, key);
}

char *rc_key_name(const rc_key *key, char text[RC_KEY_TEXT]) {
  const char *name = key->setting->name, *hole = strstr(name, "NAME");
  if (hole)
    snprintf(text, RC_KEY_TEXT, "%.*s%s%s", (int)(hole - name), name, key->item, hole + 4);
  else
    snprintf(text, RC_KEY_TEXT, "%s", name);
  return text;
}

char *rc_key_path(const rc_settings *settings, const rc_key *key, char text[RC_KEY_TEXT]) {
  const char *task = key->task >= 0 ? settings->tasks[key->task].name : NULL;
  /* Without the star, task.param.X or task.next.X would name a key of that task. */
  if (key->task == RC_EVERY_TASK && (rc_settings_find_task(settings, "param") >= 0 ||
                                     rc_settings_find_task(settings, "next") >= 0))
    task = "*";
  char name[RC_KEY_TEXT];
  snprintf(text, RC_KEY_TEXT, "%.20s.%.*s%s%.100s", key->setting->section, RC_MAX_TASK_NAME,
           task ? task : "", task ? "." : "", rc_key_name(key, name));
  return text;
}

bool rc_key_covers(const rc_key *a, const rc_key *b) {
  return a->setting == b->setting && (a->task == b->task || a->task == RC_EVERY_TASK) &&
         !strcmp(a->item, b->item);
}

bool rc_key_overlaps(const rc_key *a, const rc_key *b) {
  return rc_key_covers(a, b) || rc_key_covers(b, a);
}
