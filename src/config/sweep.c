/* A sweep: lists of values, and the grid of points that they span. */
#include <ctype.h>
#include <string.h>

#include "config/study_parts.h"

static size_t settings_bytes(const rc_study *study) {
  return offsetof(rc_settings, tasks) + study->base.task_count * sizeof(rc_task_settings);
}

/* Numbers with decimal commas are listed with semicolons. */
static rc_status open_list(const rc_study_entry *entry, char **list, char *separator) {
  const rc_setting_type type = entry->key.setting->type;
  const bool is_text = type == RC_TYPE_TEXT || type == RC_TYPE_PATH || type == RC_TYPE_EQUATION;
  *list = entry->value;
  if (!is_text && strstr(*list, ", ")) RC_TRY(rc_value_read(*list, false, list)); /* "1, 2" */
  *separator = !is_text && strchr(*list, ';') ? ';' : ',';
  if (is_text || *separator == ';' || strpbrk(*list, ".\"'")) return RC_OK;
  bool tight = false, padded = false; /* as in 1,5 and 1,05 */
  for (const char *at = strchr(*list, ','); at; at = strchr(at + 1, ',')) {
    tight |= isdigit((unsigned char)at[1]) != 0;
    padded |= at[1] == '0' && isdigit((unsigned char)at[2]);
  }
  RC_REQUIRE(!padded && !(tight && strstr(*list, ", ")), RC_BAD_INPUT,
             "the commas in '%.100s' are ambiguous: put a space after each one between values, "
             "and none within a number",
             *list);
  return RC_OK;
}

/* Checks a value, and keeps it as the settings would write it. */
static rc_status add_value(rc_study *study, rc_axis *axis, const char *text, rc_settings *scratch) {
  rc_key key = axis->entry->key;
  char buffer[RC_NUMBER_TEXT];
  if (key.task == RC_EVERY_TASK) key.task = 0;
  RC_TRY(rc_settings_assign(scratch, &key, text, axis->entry->folder, &study->pool));
  const char *value = rc_settings_value(scratch, &key, buffer);
  RC_REQUIRE(value, RC_BAD_INPUT, "the list has an empty value");
  for (int i = 0; i < axis->count; i++)
    RC_REQUIRE(strcmp(axis->values[i], value) != 0, RC_BAD_INPUT, "%.100s is listed twice", value);
  return rc_pool_print(&study->pool, &axis->values[axis->count++], "%s", value);
}

static rc_status add_axis(rc_study *study, const rc_study_entry *entry) {
  const rc_setting *setting = entry->key.setting;
  RC_REQUIRE(!rc_setting_is_in(setting, "parallel") && !rc_setting_is_in(setting, "search") &&
                 setting->type != RC_TYPE_VARIABLES,
             RC_BAD_INPUT, "this cannot be swept");
  RC_REQUIRE(study->axis_count < RC_MAX_AXES, RC_BAD_INPUT, "a sweep may have at most %d keys",
             RC_MAX_AXES);
  rc_axis *axis = &study->axes[study->axis_count++];
  axis->entry = entry;
  rc_key_path(&study->base, &entry->key, axis->key);
  const int room = RC_MAX_POINTS / study->point_count;
  RC_TRY(rc_pool_keep(&study->pool, NULL, room * sizeof(char *), &axis->values));
  char separator, *list, *text;
  RC_TRY(open_list(entry, &list, &separator));
  rc_settings scratch = study->base;
  while (list && (*list || !axis->count)) {
    RC_REQUIRE(axis->count < room, RC_BAD_INPUT, "a sweep may have at most %d points",
               RC_MAX_POINTS);
    RC_TRY(rc_value_read_item(&list, separator, &text));
    RC_TRY(add_value(study, axis, text, &scratch));
  }
  study->point_count *= axis->count;
  return RC_OK;
}

static rc_status name_point(const rc_study *study, int point, rc_status status) {
  for (int axis = 0; status != RC_OK && axis < study->axis_count; axis++)
    rc_error_set("%s%s%s = %.100s%s", rc_error_message(), axis ? ", " : " (where the sweep has ",
                 study->axes[axis].key, rc_study_axis_value(study, axis, point),
                 axis + 1 < study->axis_count ? "" : ")");
  return status;
}

rc_status rc_sweep_fill(rc_study *study, int point, rc_settings *settings) {
  memcpy(settings, &study->base, settings_bytes(study));
  for (int axis = 0; axis < study->axis_count; axis++) {
    const rc_study_entry *entry = study->axes[axis].entry;
    const char *value = rc_study_axis_value(study, axis, point);
    RC_TRY(rc_entry_explain(study, entry,
                            rc_settings_assign(settings, &entry->key, value, "/", &study->pool)));
  }
  return RC_OK;
}

rc_status rc_sweep_build_axes(rc_study *study) {
  study->point_count = 1;
  for (const rc_study_entry *entry = study->entries; entry; entry = entry->next)
    if (entry->kind == RC_ENTRY_AXIS && !entry->is_replaced)
      RC_TRY(rc_entry_explain(study, entry, add_axis(study, entry)));
  for (int axis = study->axis_count - 1, stride = 1; axis >= 0; axis--) {
    study->axes[axis].stride = stride;
    stride *= study->axes[axis].count;
  }
  return RC_OK;
}

rc_status rc_sweep_build_points(rc_study *study) {
  RC_TRY(rc_pool_keep(&study->pool, NULL, study->point_count * sizeof(void *), &study->points));
  for (int point = 0; point < study->point_count; point++) {
    rc_settings settings;
    RC_TRY(rc_sweep_fill(study, point, &settings));
    RC_TRY(rc_pool_keep(&study->pool, &settings, settings_bytes(study), &study->points[point]));
  }
  return rc_sweep_check_points(study);
}

rc_status rc_sweep_check_points(const rc_study *study) {
  for (int point = 0; point < study->point_count; point++) {
    const rc_settings *previous = point ? study->points[point - 1] : NULL;
    RC_TRY(name_point(study, point, rc_study_check_point(study, study->points[point], previous)));
  }
  return RC_OK;
}

void rc_sweep_write(const rc_study *study, FILE *stream) {
  if (study->axis_count) fputs("\n[sweep]\n", stream);
  for (const rc_axis *axis = study->axes; axis < study->axes + study->axis_count; axis++) {
    fprintf(stream, "%s = ", axis->key);
    for (int i = 0; i < axis->count; i++) {
      rc_value_write(stream, axis->values[i], true);
      fputs(i + 1 < axis->count ? ", " : "\n", stream);
    }
  }
}

int rc_study_axis_count(const rc_study *study) {
  return study->axis_count;
}

const char *rc_study_axis_key(const rc_study *study, int axis) {
  return study->axes[axis].key;
}

const char *rc_study_axis_value(const rc_study *study, int axis, int point) {
  const rc_axis *along = &study->axes[axis];
  return along->values[point / along->stride % along->count];
}

int rc_study_point_count(const rc_study *study) {
  return study->point_count;
}

void rc_study_point(const rc_study *study, int point, rc_settings *settings) {
  memset(settings, 0, sizeof *settings);
  memcpy(settings, study->points[point], settings_bytes(study));
}
