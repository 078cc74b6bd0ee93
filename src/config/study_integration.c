/* How a task is integrated where the study does not say. The table's defaults are the classic ones,
 * so that the fingerprints of release 1.0.0 keep their meaning, and checked work has others. */
#include <string.h>

#include "base/memory.h"
#include "config/study_parts.h"

static bool names_key(const rc_study *study, int task, const char *name) {
  for (const rc_study_entry *entry = study->entries; entry; entry = entry->next)
    if (!strcmp(entry->key.setting->name, name) &&
        (entry->key.task == task || entry->key.task == RC_EVERY_TASK))
      return true;
  return false;
}

void rc_study_check_equations(rc_study *study) {
  for (int task = 0; task < study->base.task_count; task++) {
    rc_signal_spec *signal = &study->base.tasks[task].signal;
    if (signal->equation_count && !names_key(study, task, "integration"))
      signal->integration = RC_INTEGRATION_CHECKED;
    if (signal->integration == RC_INTEGRATION_CHECKED && !names_key(study, task, "substeps"))
      signal->substeps = 0;
  }
}

bool rc_study_keep_classic(rc_study *study, int task) {
  if (study->base.tasks[task].signal.integration == RC_INTEGRATION_CLASSIC ||
      names_key(study, task, "integration"))
    return false;
  for (int point = -1; point < study->point_count; point++) {
    rc_settings *settings = point < 0 ? &study->base : study->points[point];
    rc_signal_spec *signal = &settings->tasks[task].signal;
    signal->integration = RC_INTEGRATION_CLASSIC;
    signal->substeps = RC_MAX(signal->substeps, 1);
  }
  return true;
}
