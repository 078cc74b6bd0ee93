/* The pilot's choice of settings, for a series in memory. */
#include <string.h>

#include "api/c_locale.h"
#include "api/callers_poll.h"
#include "api/settings_texts.h"
#include "api/train.h"
#include "pilot/pilot.h"
#include "reservoir/forecast.h"
#include "reservoir/reservoir.h"

enum { MOST_TRIAL_ROWS = 8000 };
static const char DIRECTED[] = "reservoir.symmetric=false";

/* On the last quarter of the latest rows. */
static rc_status held_out_error(const void *context, const rc_settings *settings, double *error) {
  rc_training_data part = *(const rc_training_data *)context;
  const int rows = RC_MIN(part.rows, MOST_TRIAL_ROWS), held_out = rows / 4;
  part.series += (size_t)(part.rows - rows) * part.columns;
  part.targets += (size_t)(part.rows - rows) * part.target_columns;
  part.rows = rows - held_out;
  RC_SCOPED(rc_reservoir_release) rc_reservoir *trained = NULL;
  RC_AUTO double *outputs = NULL;
  RC_TRY(rc_reservoir_learn(settings, part, &trained));
  RC_ALLOCATE(outputs, (size_t)held_out * part.target_columns);
  RC_TRY(rc_reservoir_run(trained, part.series + (size_t)part.rows * part.columns, held_out,
                          part.columns, outputs, NULL, NULL));
  const rc_forecast_plan truth = {.observed =
                                      part.targets + (size_t)part.rows * part.target_columns,
                                  .observed_rows = held_out};
  *error = rc_forecast_error(&truth, part.target_columns, outputs);
  return RC_OK;
}

/* From lines such as "  task.series.scaling = standard", of which some concern only a study. */
static rc_status list_changes(const char *changes, bool directs, char **list) {
  static const char nothing_is_open[] = "ensemble.defaults=fixed\n";
  RC_ALLOCATE(*list, sizeof nothing_is_open + sizeof DIRECTED + strlen(changes));
  char *end = stpcpy(*list, nothing_is_open);
  if (directs) end += sprintf(end, "%s\n", DIRECTED);
  char key[64], value[64], text[160];
  for (int used; sscanf(changes, "%63s = %63s%n", key, value, &used) == 2; changes += used) {
    snprintf(text, sizeof text, "%.*s%s=%s\n", (int)strcspn(key, "."), key, strrchr(key, '.'),
             value);
    if (rc_concerns_reservoir(text)) end = stpcpy(end, text);
  }
  return RC_OK;
}

static bool gives_symmetry(const char *const *texts) {
  for (; texts && *texts; texts++)
    if (!strncmp(*texts, DIRECTED, strcspn(DIRECTED, "="))) return true;
  return false;
}

/* As in a study with targets, the matrix is directed, which gives it a longer memory. */
static rc_status direct(const char *const *texts, rc_study **study, rc_settings *settings) {
  int count = 0;
  while (texts && texts[count]) count++;
  RC_AUTO const char **more = NULL;
  RC_ALLOCATE(more, count + 2);
  for (int i = 0; i < count; i++) more[i] = texts[i];
  more[count] = DIRECTED;
  rc_study_release(study);
  return rc_settings_of_texts(more, study, settings);
}

rc_status rc_reservoir_choose(const char *const *texts, const double *series, int rows, int columns,
                              const double *targets, int target_columns, const rc_poll *poll,
                              char **chosen) {
  RC_HEED(poll);
  RC_USE_C_LOCALE;
  RC_SCOPED(rc_study_release) rc_study *study = NULL;
  rc_settings settings;
  RC_TRY(rc_settings_of_texts(texts, &study, &settings));
  const bool directs =
      targets && settings.ensemble.defaults == RC_DEFAULTS_SIGNAL && !gives_symmetry(texts);
  if (directs) RC_TRY(direct(texts, &study, &settings));
  RC_TRY(rc_require_finite("series", series, rows, columns));
  if (targets) RC_TRY(rc_require_finite("targets", targets, rows, target_columns));
  const rc_pilot_judge judge = {
      held_out_error, &(rc_training_data){series, targets, rows, columns, target_columns}};
  struct rc_measured_series measured = {.task = settings.tasks->name,
                                        .file = settings.tasks->signal.file,
                                        .table = {rows, columns, .values = (double *)series}};
  RC_TRY(
      rc_pilot_choose(study, &(rc_recordings){1, &measured}, targets ? &judge : NULL, &settings));
  RC_AUTO char *changes = NULL;
  RC_TRY(rc_study_fill(study, &settings, &changes));
  return list_changes(changes, directs, chosen);
}
