/* Values: from text into rc_settings, and back. */
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/file_list.h"
#include "base/memory.h"
#include "config/settings_table.h"

static void *field_of(const rc_settings *settings, const rc_key *key) {
  char *owner = key->task >= 0 ? (char *)&settings->tasks[key->task] : (char *)settings;
  return owner + key->setting->offset;
}

static rc_status assign_number(const rc_setting *setting, const char *text, void *field) {
  double value = setting->word_value;
  if (setting->automatic && !strcasecmp(text, "auto"))
    value = RC_AUTOMATIC;
  else if (!setting->word || strcasecmp(text, setting->word) != 0)
    RC_TRY(rc_setting_parse_number(setting, text, &value));
  if (setting->type == RC_TYPE_INTEGER)
    *(int *)field = (int)value;
  else
    *(double *)field = value;
  return RC_OK;
}

static rc_status assign_seed(const rc_setting *setting, const char *text, uint64_t *seed) {
  char *end;
  errno = 0;
  *seed = strtoull(text, &end, 10);
  return !strchr(text, '-') && end > text && !*end && !errno ? RC_OK
                                                             : rc_setting_refuse(setting, text);
}

static rc_status assign_choice(const rc_setting *setting, const char *text, void *field) {
  static const char *const no_or_yes[] = {"no", "yes", "off", "on", "0", "1"};
  int choice = -1;
  for (int i = 0; setting->choices[i]; i++)
    if (!strcasecmp(text, setting->choices[i])) choice = i;
  for (int i = 0; setting->type == RC_TYPE_BOOLEAN && i < RC_COUNT(no_or_yes); i++)
    if (!strcasecmp(text, no_or_yes[i])) choice = i % 2;
  if (choice < 0) return rc_setting_refuse(setting, text);
  if (setting->size == sizeof(bool))
    *(bool *)field = choice;
  else
    *(unsigned *)field = choice;
  return RC_OK;
}

static rc_status assign_rows(const rc_setting *setting, const char *text, rc_signal_spec *signal) {
  const char *at = strcasecmp(text, "all") != 0 && strcasecmp(text, "auto") != 0 ? text : ":";
  return rc_parse_rows(at, &signal->first_row, &signal->last_row)
             ? RC_OK
             : rc_setting_refuse(setting, text);
}

static rc_status assign_path(const char *text, const char *folder, rc_pool **pool,
                             const char **paths) {
  *paths = NULL;
  if (!*text) return RC_OK;
  RC_AUTO char *list = NULL;
  size_t size;
  RC_SCOPED(rc_file_release) FILE *stream = open_memstream(&list, &size);
  RC_REQUIRE(stream, RC_FAILED, "out of memory");
  for (char path[PATH_MAX]; text;) {
    RC_TRY(rc_next_file(&text, folder, path));
    fprintf(stream, "%s%s", path, text ? ", " : "");
  }
  RC_REQUIRE(!fflush(stream), RC_FAILED, "out of memory");
  return rc_pool_print(pool, (char **)paths, "%s", list);
}

static int find_variable(const rc_signal_spec *signal, const char *name) {
  for (int i = 0; i < signal->equation_count; i++)
    if (!strcmp(signal->equations[i].variable, name)) return i;
  return -1;
}

static rc_status assign_variables(const char *text, rc_pool **pool, rc_task_settings *task) {
  rc_signal_spec *signal = &task->signal;
  rc_equation *equations;
  char *names, *joined, *rest;
  RC_TRY(rc_pool_keep(pool, NULL, RC_MAX_DIMENSION * sizeof *equations, &equations));
  RC_TRY(rc_pool_keep(pool, NULL, 2 * strlen(text) + 1, &joined));
  RC_TRY(rc_pool_print(pool, &names, "%s", text));
  signal->equations = equations;
  signal->equation_count = 0;
  char *end = joined;
  for (char *name = strtok_r(names, ",; \t", &rest); name; name = strtok_r(NULL, ",; \t", &rest)) {
    RC_REQUIRE(signal->equation_count < RC_MAX_DIMENSION, RC_BAD_INPUT,
               "a task may have at most %d variables", RC_MAX_DIMENSION);
    RC_REQUIRE(strlen(name) <= RC_MAX_ITEM, RC_BAD_INPUT, "a name may have at most %d letters",
               RC_MAX_ITEM);
    RC_REQUIRE(find_variable(signal, name) < 0, RC_BAD_INPUT, "%s is listed twice", name);
    equations[signal->equation_count++].variable = name;
    end = stpcpy(stpcpy(end, end > joined ? ", " : ""), name);
  }
  task->variables = signal->equation_count ? joined : NULL;
  if (!signal->equation_count) signal->equations = NULL;
  return RC_OK;
}

static bool is_map(const rc_key *key) {
  return !strcmp(key->setting->name, "next.NAME");
}

static rc_status assign_equation(const rc_key *key, const char *text, rc_pool **pool,
                                 rc_signal_spec *signal) {
  const char *variable = key->item;
  const int index = find_variable(signal, variable);
  RC_REQUIRE(index >= 0, RC_BAD_INPUT, "%s is not listed in the task's 'variables'", variable);
  RC_REQUIRE(*text, RC_BAD_INPUT, "the expression is missing");
  for (int i = 0; signal->is_map != is_map(key) && i < signal->equation_count; i++)
    RC_REQUIRE(!signal->equations[i].right_side, RC_BAD_INPUT,
               "a task has either dNAME/dt or next.NAME for all its variables");
  signal->is_map = is_map(key);
  rc_equation *copy; /* other points of a sweep share the original */
  RC_TRY(rc_pool_keep(pool, signal->equations, signal->equation_count * sizeof *copy, &copy));
  copy[index].right_side = text;
  signal->equations = copy;
  return RC_OK;
}

/* Parameters are kept in alphabetical order, so that the order of their lines changes nothing. */
static rc_status set_parameter(rc_signal_spec *signal, const char *name, double value) {
  int i = 0;
  while (i < signal->parameter_count && strcmp(signal->parameters[i].name, name) < 0) i++;
  rc_parameter *parameter = signal->parameters + i;
  if (i == signal->parameter_count || strcmp(parameter->name, name) != 0) {
    RC_REQUIRE(signal->parameter_count < RC_MAX_PARAMETERS, RC_BAD_INPUT,
               "a task may have at most %d parameters", RC_MAX_PARAMETERS);
    memmove(parameter + 1, parameter, (signal->parameter_count++ - i) * sizeof *parameter);
    parameter->name = name;
  }
  parameter->value = value;
  return RC_OK;
}

static rc_status assign_parameter(const rc_key *key, const char *text, rc_pool **pool,
                                  rc_signal_spec *signal) {
  double value;
  char *name;
  RC_TRY(rc_setting_parse_number(key->setting, text, &value));
  RC_TRY(rc_pool_print(pool, &name, "%s", key->item));
  return set_parameter(signal, name, value);
}

rc_status rc_settings_assign(rc_settings *settings, const rc_key *key, const char *text,
                             const char *folder, rc_pool **pool) {
  if (key->task == RC_EVERY_TASK) {
    rc_key one = *key;
    for (one.task = 0; one.task < settings->task_count; one.task++)
      RC_TRY(rc_settings_assign(settings, &one, text, folder, pool));
    return RC_OK;
  }
  void *field = field_of(settings, key);
  rc_task_settings *task = &settings->tasks[RC_MAX(key->task, 0)];
  switch (key->setting->type) {
  case RC_TYPE_INTEGER:
  case RC_TYPE_REAL:
  case RC_TYPE_DURATION:
    return assign_number(key->setting, text, field);
  case RC_TYPE_SEED:
    return assign_seed(key->setting, text, field);
  case RC_TYPE_BOOLEAN:
  case RC_TYPE_CHOICE:
    return assign_choice(key->setting, text, field);
  case RC_TYPE_PATH:
    return assign_path(text, folder, pool, field);
  case RC_TYPE_ROWS:
    return assign_rows(key->setting, text, &task->signal);
  case RC_TYPE_FIT_RANGE:
    return rc_fit_range_parse(text, field);
  case RC_TYPE_VARIABLES:
    return assign_variables(text, pool, task);
  case RC_TYPE_PARAMETER:
    return assign_parameter(key, text, pool, &task->signal);
  case RC_TYPE_EQUATION:
    return assign_equation(key, text, pool, &task->signal);
  case RC_TYPE_TEXT:
    *(const char **)field = *text ? text : NULL;
  }
  return RC_OK;
}

rc_status rc_settings_reset(rc_settings *settings, int task) {
  for (int i = 0; i < rc_setting_count; i++) {
    const rc_key key = {.setting = &rc_setting_table[i], .task = task};
    if (key.setting->initial && rc_setting_is_in(key.setting, "task") == (task >= 0))
      RC_TRY(rc_settings_assign(settings, &key, key.setting->initial, "/", NULL));
  }
  return RC_OK;
}

rc_status rc_settings_set_number(rc_settings *settings, const char *key, double value) {
  rc_key found;
  char text[RC_NUMBER_TEXT];
  RC_TRY(rc_key_parse(settings, key, &found));
  const rc_setting_type type = found.setting->type;
  RC_REQUIRE(type <= RC_TYPE_SEED || type == RC_TYPE_PARAMETER, RC_BAD_INPUT, "%s is not a number",
             key);
  if (type == RC_TYPE_INTEGER || type == RC_TYPE_SEED)
    snprintf(text, sizeof text, "%.0f", round(value));
  else
    rc_format_real(value, text);
  if (type != RC_TYPE_PARAMETER) {
    RC_TRY_IN(rc_settings_assign(settings, &found, text, "/", NULL), key);
    return RC_OK;
  }
  RC_TRY_IN(rc_setting_parse_number(found.setting, text, &value), key);
  for (int task = 0; task < settings->task_count; task++)
    if (found.task == task || found.task == RC_EVERY_TASK)
      RC_TRY(set_parameter(&settings->tasks[task].signal, strrchr(key, '.') + 1, value));
  return RC_OK;
}

static const char *format_number(const rc_setting *setting, double value, char *buffer) {
  if (setting->automatic && value == RC_AUTOMATIC) return "auto";
  if (setting->word && (value == setting->word_value || isnan(value))) return setting->word;
  return rc_format_real(value, buffer);
}

static const char *format_rows(const rc_signal_spec *signal, char *buffer) {
  /* A precision of 0 prints nothing for 0. */
  snprintf(buffer, RC_NUMBER_TEXT, "%.0d:%.0d", signal->first_row, signal->last_row);
  return buffer[1] ? buffer : "all";
}

const char *rc_settings_value(const rc_settings *settings, const rc_key *key,
                              char buffer[RC_NUMBER_TEXT]) {
  const rc_setting *setting = key->setting;
  const void *field = field_of(settings, key);
  const rc_signal_spec *signal = &settings->tasks[RC_MAX(key->task, 0)].signal;
  switch (setting->type) {
  case RC_TYPE_INTEGER:
    return format_number(setting, *(const int *)field, buffer);
  case RC_TYPE_REAL:
  case RC_TYPE_DURATION:
    return format_number(setting, *(const double *)field, buffer);
  case RC_TYPE_SEED:
    snprintf(buffer, RC_NUMBER_TEXT, "%" PRIu64, *(const uint64_t *)field);
    return buffer;
  case RC_TYPE_BOOLEAN:
  case RC_TYPE_CHOICE:
    if (setting->size == sizeof(bool)) return setting->choices[*(const bool *)field];
    return setting->choices[*(const unsigned *)field];
  case RC_TYPE_ROWS:
    return format_rows(signal, buffer);
  case RC_TYPE_FIT_RANGE:
    rc_fit_range_format(*(const rc_fit_range *)field, buffer, RC_NUMBER_TEXT);
    return buffer;
  case RC_TYPE_PARAMETER:
    for (int i = 0; i < signal->parameter_count; i++)
      if (!strcmp(signal->parameters[i].name, key->item))
        return rc_format_real(signal->parameters[i].value, buffer);
    return NULL;
  case RC_TYPE_EQUATION: {
    const int index = find_variable(signal, key->item);
    return index < 0 || signal->is_map != is_map(key) ? NULL : signal->equations[index].right_side;
  }
  default:
    return *(const char *const *)field;
  }
}
