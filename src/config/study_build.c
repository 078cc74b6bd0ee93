#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "config/study_parts.h"

rc_status rc_entry_explain(const rc_study *study, const rc_study_entry *entry, rc_status status) {
  char path[RC_KEY_TEXT];
  RC_REQUIRE(status == RC_OK, status, "%s: %s: %s", entry->place,
             rc_key_path(&study->base, &entry->key, path), rc_error_message());
  return RC_OK;
}

/* Equations come in a second round, when the variables are known. */
static rc_status apply_entries(rc_study *study) {
  for (int round = 0; round < 2; round++)
    for (const rc_study_entry *entry = study->entries; entry; entry = entry->next)
      if (entry->kind == RC_ENTRY_SETTING && !entry->is_replaced &&
          (entry->key.setting->type == RC_TYPE_EQUATION) == round)
        RC_TRY(rc_entry_explain(study, entry,
                                rc_settings_assign(&study->base, &entry->key, entry->value,
                                                   entry->folder, &study->pool)));
  return RC_OK;
}

static bool is_blamed(const rc_key *key, const rc_blame *blame) {
  char name[RC_KEY_TEXT];
  snprintf(name, sizeof name, "%s.%s", key->setting->section, key->setting->name);
  for (int i = 0; i < RC_COUNT(blame->keys) && blame->keys[i]; i++)
    if (!strcmp(name, blame->keys[i])) return key->task < 0 || key->task == blame->task;
  return false;
}

/* Names the last entry that had a part in the fault, or else its task's heading. */
static rc_status explain(const rc_study *study, const rc_blame *blame, rc_status status) {
  if (status == RC_OK) return RC_OK;
  const char *place = blame->task >= 0 ? study->task_places[blame->task] : study->origin;
  for (const rc_study_entry *entry = study->entries; entry; entry = entry->next)
    if (entry->kind != RC_ENTRY_RANGE && is_blamed(&entry->key, blame)) place = entry->place;
  if (blame->task < 0) return RC_FAIL(status, "%s: %s", place, rc_error_message());
  return RC_FAIL(status, "%s: task %s: %s", place, study->base.tasks[blame->task].name,
                 rc_error_message());
}

/* Compiling equations again for each of many points would be slow. */
static bool same_signal(const rc_settings *a, const rc_settings *b, int task) {
  /* NOLINTBEGIN(bugprone-suspicious-memory-comparison): a false difference costs only time */
  return !memcmp(&a->tasks[task].signal, &b->tasks[task].signal, sizeof(rc_signal_spec)) &&
         !memcmp(&a->protocol, &b->protocol, sizeof a->protocol);
  /* NOLINTEND(bugprone-suspicious-memory-comparison) */
}

rc_status rc_study_check_point(const rc_study *study, const rc_settings *point,
                               const rc_settings *previous) {
  rc_blame blame;
  RC_TRY(explain(study, &blame, rc_settings_cross_check(point, &blame)));
  for (int task = 0; task < point->task_count; task++)
    if (!previous || !same_signal(point, previous, task))
      RC_TRY(explain(study, &(rc_blame){.task = task}, rc_settings_check_signal(point, task)));
  return RC_OK;
}

static rc_status absolute_folder(const char *folder, char absolute[PATH_MAX]) {
  RC_REQUIRE(realpath(folder, absolute), RC_BAD_INPUT, "cannot find the folder %s: %s", folder,
             strerror(errno));
  return RC_OK;
}

static rc_status build(const char *text, const char *origin, const char *folder, int override_count,
                       const char *const *overrides, bool is_stored, rc_study **result) {
  RC_SCOPED(rc_study_release) rc_study *study = NULL;
  RC_ALLOCATE(study, 1);
  char *copy, home[PATH_MAX], here[PATH_MAX];
  RC_TRY(rc_pool_print(&study->pool, (char **)&study->origin, "%s", origin));
  RC_TRY(rc_settings_reset(&study->base, RC_NO_TASK));
  RC_TRY(absolute_folder(folder, home));
  RC_TRY(rc_pool_print(&study->pool, &copy, "%s", text));
  rc_text_clean(copy);
  RC_TRY(rc_study_add_file(study, copy, home));
  if (override_count) RC_TRY(absolute_folder(".", here));
  for (int i = 0; i < override_count; i++) {
    RC_TRY(rc_pool_print(&study->pool, &copy, "%s", overrides[i]));
    RC_TRY(rc_study_add_override(study, copy, here));
  }
  RC_TRY(apply_entries(study));
  RC_TRY(rc_study_build_ranges(study, true));
  RC_TRY(rc_sweep_build_axes(study));
  if (!is_stored) RC_TRY(rc_study_open_defaults(study));
  RC_TRY(rc_study_adapt_defaults(study));
  RC_TRY(rc_sweep_build_points(study));
  if (!is_stored) RC_TRY(rc_study_refuse_unheeded(study));
  *result = study;
  study = NULL;
  return RC_OK;
}

rc_status rc_study_read(const char *path, int override_count, const char *const *overrides,
                        rc_study **study) {
  RC_AUTO char *text = NULL;
  RC_TRY(rc_text_read(path, RC_MAX_STUDY_BYTES, &text));
  char folder[PATH_MAX];
  snprintf(folder, sizeof folder, "%s", path);
  return build(text, path, dirname(folder), override_count, overrides, false, study);
}

rc_status rc_study_parse(const char *text, const char *origin, rc_study **study) {
  return build(text, origin, ".", 0, NULL, true, study);
}

rc_status rc_study_of_series(int override_count, const char *const *overrides, rc_study **study) {
  RC_TRY(build("[task.series]\nfile = series", "settings", ".", override_count, overrides, false,
               study));
  return rc_study_refuse_unheeded(*study);
}

void rc_study_release(rc_study **study) {
  if (*study) rc_study_release_matrices(*study);
  if (*study) rc_pool_release(&(*study)->pool);
  free(*study);
  *study = NULL;
}

rc_status rc_study_text(const rc_study *study, char **text) {
  size_t size;
  FILE *stream = open_memstream(text, &size);
  RC_REQUIRE(stream, RC_FAILED, "out of memory while writing the study");
  rc_settings_write(&study->base, stream); /* ends within [search] */
  rc_ranges_write(study, stream);
  rc_sweep_write(study, stream);
  const bool failed = ferror(stream);
  if (!fclose(stream) && !failed) return RC_OK;
  free(*text);
  *text = NULL;
  return RC_FAIL(RC_FAILED, "out of memory while writing the study");
}
