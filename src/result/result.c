/* Finding one's way in a result file. */
#include "result/result.h"

#include <inttypes.h>
#include <string.h>

#include "result/matrices_file.h"

static bool is_recording(hid_t file) {
  RC_AUTO char *kind = NULL;
  return rc_h5_has(file, "kind") && rc_h5_get_text(file, "kind", &kind) == RC_OK &&
         !strcmp(kind, RC_RECORDING_KIND);
}

/* To a fit, a recording is a study of one task, whose signal does not matter. */
static rc_status stand_in_study(rc_result *result) {
  const char *path = "tasks/" RC_RECORDING_KIND "/fit";
  RC_REQUIRE(rc_h5_exists(result->file, path), RC_BAD_INPUT,
             "this recording has no clusters: it has one unit, or they were not asked for");
  RC_H5 hid_t fit = 0;
  RC_AUTO char *range = NULL;
  int64_t seed, resamples;
  RC_TRY(rc_h5_open_object(result->file, path, &fit));
  RC_TRY(rc_h5_get_text(fit, "range", &range));
  RC_TRY(rc_h5_get_integer(fit, "resamples", &resamples));
  RC_TRY(rc_h5_get_integer(result->file, "seed", &seed));
  char text[256];
  snprintf(text, sizeof text,
           "[ensemble]\nseed = %" PRId64 "\n[fit]\nresamples = %" PRId64
           "\n[task." RC_RECORDING_KIND "]\nsystem = lorenz\nfit_range = %.48s\n",
           seed, resamples, range);
  return rc_study_parse(text, path, &result->study);
}

static rc_status read_study(rc_result *result, bool for_fits) {
  const bool recording = is_recording(result->file);
  RC_REQUIRE(for_fits || !recording, RC_BAD_INPUT,
             "this is an analysed recording, which fit, compare and rc_plot read");
  RC_REQUIRE(rc_h5_has(result->file, "format_version") &&
                 (recording || rc_h5_exists(result->file, "config")),
             RC_BAD_INPUT, "this is not a result of rc_ensemble");
  int64_t version;
  RC_TRY(rc_h5_get_integer(result->file, "format_version", &version));
  RC_REQUIRE(version >= 1 && version <= RC_FORMAT_VERSION, RC_BAD_INPUT,
             "it has format %" PRId64 ", and this rc_ensemble reads up to format %d", version,
             RC_FORMAT_VERSION);
  if (recording) return stand_in_study(result);
  RC_AUTO char *text = NULL;
  RC_TRY(rc_h5_read_text(result->file, "config", &text));
  RC_TRY(rc_study_parse(text, "/config", &result->study));
  return rc_matrices_restore(result->file, result->study);
}

static rc_status open_file(const char *path, bool for_fits, rc_result *result) {
  *result = (rc_result){.path = path};
  RC_TRY(rc_h5_open(path, &result->file));
  RC_TRY_IN(read_study(result, for_fits), path);
  return RC_OK;
}

rc_status rc_result_open(const char *path, rc_result *result) {
  return open_file(path, false, result);
}

rc_status rc_result_open_for_fits(const char *path, rc_result *result) {
  return open_file(path, true, result);
}

void rc_result_release(rc_result *result) {
  rc_h5_release(&result->file);
  rc_study_release(&result->study);
  *result = (rc_result){0};
}

rc_result_path rc_result_point_path(const rc_study *study, int point) {
  rc_result_path path = {"/"};
  if (rc_study_axis_count(study) > 0) snprintf(path.text, sizeof path.text, "/points/%d", point);
  return path;
}

rc_result_path rc_result_recall_path(const rc_settings *settings, int recall) {
  rc_result_path path = {"switch"};
  if (recall < settings->task_count)
    snprintf(path.text, sizeof path.text, "tasks/%s", settings->tasks[recall].name);
  return path;
}

rc_status rc_result_open_point(const rc_result *result, int point, hid_t *group,
                               rc_settings *settings) {
  const int points = rc_study_point_count(result->study);
  RC_REQUIRE(point >= 0 || points == 1, RC_BAD_INPUT,
             "%s is a sweep; choose a point from 0 to %d with --point", result->path, points - 1);
  RC_REQUIRE(point < points, RC_BAD_INPUT, "%s has no point %d; its last is %d", result->path,
             point, points - 1);
  point = RC_MAX(point, 0);
  rc_study_point(result->study, point, settings);
  RC_TRY_IN(rc_h5_open_object(result->file, rc_result_point_path(result->study, point).text, group),
            result->path);
  if (!rc_h5_has(*group, "error")) return RC_OK;
  RC_AUTO char *error = NULL;
  RC_TRY(rc_h5_get_text(*group, "error", &error));
  return RC_FAIL(RC_BAD_INPUT, "point %d of %s could not run: %s", point, result->path, error);
}

rc_status rc_result_open_task(hid_t point, const rc_settings *settings, const char *name,
                              hid_t *group, int *task) {
  *task = name ? rc_settings_find_task(settings, name) : 0;
  if (*task >= 0)
    return rc_h5_open_object(point, rc_result_recall_path(settings, *task).text, group);
  rc_error_set("there is no task '%s'; choose from '%s'", name, settings->tasks[0].name);
  for (int i = 1; i < settings->task_count; i++)
    rc_error_set("%s, '%s'", rc_error_message(), settings->tasks[i].name);
  return RC_BAD_INPUT;
}
