/* Defaults that depend on the rest of the study. They are the same at every point of a sweep. */
#include "config/study_parts.h"

bool rc_study_gives(const rc_study *study, const char *section, int task, const char *name) {
  rc_key key;
  if (rc_key_find(section, task, name, &key) != RC_OK) return false;
  for (const rc_study_entry *entry = study->entries; entry; entry = entry->next)
    if (entry->kind == RC_ENTRY_SETTING && rc_key_covers(&entry->key, &key)) return true;
  return false;
}

/* A forecast of a noisy record does not stay on its attractor for thousands of steps. So it is
 * trained with noise, and judged over a short stretch, which the default window fills. */
static rc_status suit_measured_series(rc_study *study) {
  rc_settings *base = &study->base;
  if (!rc_study_gives(study, "training", RC_NO_TASK, "noise")) base->training.noise = 0.01;
  for (int task = 0; task < base->task_count; task++)
    if (!rc_study_gives(study, "task", task, "window_start"))
      base->tasks[task].window_start = base->protocol.washout;
  if (rc_study_gives(study, "validation", RC_NO_TASK, "steps")) return RC_OK;
  return rc_settings_set_number(base, "validation.steps", 150);
}

/* Inference lives on memory, of which a symmetric matrix has little. */
static void suit_targets(rc_study *study) {
  if (!rc_study_gives(study, "reservoir", RC_NO_TASK, "symmetric"))
    study->base.reservoir.symmetric = false;
  if (!rc_study_gives(study, "search", RC_NO_TASK, "objective"))
    study->base.search.objective = RC_OBJECTIVE_TARGET_ERROR;
}

rc_status rc_study_adapt_defaults(rc_study *study) {
  if (study->axis_count && !rc_study_gives(study, "output", RC_NO_TASK, "networks"))
    study->base.output.networks = 1;
  rc_settings first;
  RC_TRY(rc_sweep_fill(study, 0, &first));
  if (rc_has_targets(&first)) {
    suit_targets(study);
    return RC_OK;
  }
  for (int task = 0; task < first.task_count; task++)
    if (!first.tasks[task].signal.file) return RC_OK;
  return suit_measured_series(study);
}
