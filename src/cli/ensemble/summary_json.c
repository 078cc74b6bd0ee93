#include <math.h>
#include <string.h>

#include "cli/ensemble/analysis_print.h"
#include "cli/ensemble/summary.h"
#include "criticality/criticality_json.h"
#include "result/analysis_file.h"

static json_t *column_json(const rc_column *column, int row) {
  const rc_measurement *about = &rc_measurements[row];
  const bool whole = about->whole || about->combination == RC_HISTOGRAM;
  if (!rc_has_rows(row)) return rc_values_json(column->values, column->length, whole);
  if (!about->vector) return rc_values_json(column->values, column->members, whole);
  json_t *rows = json_array();
  for (size_t i = 0; i < (size_t)column->members; i++)
    json_array_append_new(
        rows, rc_values_json(column->values + i * column->length, column->length, whole));
  return rows;
}

static json_t *medians_json(const rc_column *column, bool vector, const int32_t *accepted) {
  if (!vector) return rc_real_json(rc_column_median(column, 0, accepted));
  json_t *array = json_array();
  for (int i = 0; i < column->length; i++)
    json_array_append_new(array, rc_real_json(rc_column_median(column, i, accepted)));
  return array;
}

static json_t *means_json(const rc_column *column, bool vector, const int32_t *accepted) {
  if (!vector) return rc_estimate_json(rc_column_estimate(column, 0, accepted));
  json_t *array = json_array();
  for (int i = 0; i < column->length; i++)
    json_array_append_new(array, rc_estimate_json(rc_column_estimate(column, i, accepted)));
  return array;
}

/* Under the names that `analyse` has for a recording. */
static void add_signatures(json_t *object, const rc_signatures *signatures) {
  json_object_set_new(object, "clusters",
                      json_pack("{sOsO}", "histogram", json_object_get(object, "histogram"), "fit",
                                json_object_get(object, "fit")));
  json_object_update_new(object, rc_signatures_json(signatures));
}

/* A measurement's key is its path, with _ for /. */
static void set_at_path(json_t *object, rc_name path, json_t *value) {
  for (char *slash; (slash = strchr(path.text, '/'));) *slash = '_';
  json_object_set_new(object, path.text, value);
}

static void add_recall(json_t *object, const struct rc_recall_summary *recall,
                       const int32_t *accepted) {
  const rc_columns *columns = &recall->columns;
  json_t *median = json_object();
  json_object_set_new(object, "lyapunov", rc_real_json(recall->lyapunov));
  json_object_set_new(object, "mean_d0", rc_real_json(rc_columns_mean(columns, RC_D0, 0)));
  json_object_set_new(object, "clusters_per_replica",
                      rc_real_json(rc_columns_mean(columns, RC_CLUSTER_SIZES, 0)));
  json_object_set_new(object, "median", median);
  json_object_set_new(object, "fit", rc_analysis_json(&recall->analysis));
  if (recall->has_baselines)
    json_object_set_new(
        object, "baselines",
        json_pack("{s:o, s:o, s:i}", "last_row", rc_real_json(recall->baselines.last_row), "linear",
                  rc_real_json(recall->baselines.linear), "linear_order", recall->baselines.order));
  for (int row = 0; row < rc_measurement_count; row++) {
    if (rc_measurements[row].combination == RC_EACH_ATTEMPT)
      set_at_path(
          median, rc_measurement_path(RC_TRAINED, row),
          medians_json(&columns->of[RC_TRAINED][row], rc_measurements[row].vector, accepted));
    if (rc_measurements[row].interval && columns->of[RC_TRAINED][row].length)
      json_object_set_new(
          object, rc_measurement_mean(row).text,
          means_json(&columns->of[RC_TRAINED][row], rc_measurements[row].vector, accepted));
    for (rc_condition condition = 0; condition < RC_CONDITIONS; condition++) {
      const rc_column *column = &columns->of[condition][row];
      if (column->length)
        set_at_path(object, rc_measurement_path(condition, row), column_json(column, row));
      if (column->p)
        set_at_path(object, rc_measurement_beside(condition, row, "p"),
                    rc_values_json(column->p, column->length, false));
    }
  }
  if (recall->signatures) add_signatures(object, recall->signatures);
}

static rc_status add_point(json_t *object, const rc_result *result, int point) {
  RC_SCOPED(rc_point_summary_release) rc_point_summary summary;
  RC_TRY(rc_point_summary_read(result, point, &summary));
  for (int axis = 0; axis < rc_study_axis_count(result->study); axis++)
    json_object_set_new(object, rc_study_axis_key(result->study, axis),
                        json_string(rc_study_axis_value(result->study, axis, point)));
  json_t *reasons = json_array(), *tasks = json_object();
  json_auto_t *accepted = json_array();
  for (int attempt = 0; attempt < summary.attempts; attempt++) {
    json_array_append_new(reasons, json_string(rc_reasons[summary.reasons[attempt]].name));
    json_array_append_new(accepted, json_integer(summary.accepted[attempt]));
  }
  json_object_update_new(
      object, json_pack("{s:b, s:s*, s:s*, s:i, s:i, s:i, s:o, s:o, s:o}", "complete",
                        !summary.error && !summary.diagnosis, "error", summary.error, "diagnosis",
                        summary.diagnosis, "replicas", summary.replicas, "attempts",
                        summary.attempts, "networks", summary.networks, "dde_error",
                        rc_real_json(summary.networks ? summary.dde_error : NAN), "reason", reasons,
                        "tasks", tasks));
  RC_REQUIRE(json_object_get(object, "tasks"), RC_BAD_INPUT, "%s holds damaged text", result->path);
  if (!summary.error) json_object_set_new(object, "accepted", json_incref(accepted));
  for (int recall = 0; recall < summary.recall_count; recall++) {
    json_t *own = json_object();
    RC_REQUIRE(json_object_set_new(recall < summary.settings.task_count ? tasks : object,
                                   summary.recalls[recall].name, own) == 0,
               RC_BAD_INPUT, "%s holds damaged text", result->path);
    add_recall(own, &summary.recalls[recall], summary.accepted);
  }
  return RC_OK;
}

static rc_status add_scaling(json_t *object, const rc_result *result) {
  rc_settings settings;
  rc_study_point(result->study, 0, &settings);
  json_t *tasks = json_object();
  json_object_set_new(object, "scaling", tasks);
  for (int task = 0; task < settings.task_count; task++) {
    rc_size_scaling scaling;
    RC_TRY_IN(rc_scaling_read(result->file, settings.tasks[task].name, &scaling), result->path);
    json_object_set_new(tasks, settings.tasks[task].name, rc_scaling_json(&scaling));
  }
  return RC_OK;
}

rc_status rc_summary_json(const rc_result *result, int point, json_t **json) {
  *json = json_object();
  if (point >= 0 || rc_study_axis_count(result->study) == 0)
    return add_point(*json, result, RC_MAX(point, 0));
  json_t *points = json_array();
  json_object_set_new(*json, "points", points);
  for (int each = 0; each < rc_study_point_count(result->study); each++) {
    json_t *own = json_object();
    json_array_append_new(points, own);
    RC_TRY(add_point(own, result, each));
  }
  return rc_h5_exists(result->file, "scaling") ? add_scaling(*json, result) : RC_OK;
}
