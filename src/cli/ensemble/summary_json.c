#include <math.h>

#include "cli/ensemble/analysis_print.h"
#include "cli/ensemble/summary.h"
#include "result/analysis_file.h"

static rc_status add_dataset(json_t *object, const char *key, hid_t group, const char *name,
                             bool whole) {
  if (!rc_h5_exists(group, name)) return RC_OK;
  RC_AUTO double *values = NULL;
  rc_shape shape;
  RC_TRY(rc_h5_load(group, name, H5T_NATIVE_DOUBLE, 1, &shape, &values));
  json_t *array = json_array();
  for (size_t i = 0; i < shape.extent[0]; i++)
    json_array_append_new(array, whole && fabs(values[i]) < 0x1p62
                                     ? json_integer((json_int_t)values[i])
                                     : rc_real_json(values[i]));
  json_object_set_new(object, key, array);
  return RC_OK;
}

static rc_status add_recall(json_t *object, struct rc_recall_summary *recall) {
  json_t *median = json_object();
  json_object_set_new(object, "lyapunov", rc_real_json(recall->lyapunov));
  json_object_set_new(object, "mean_d0", rc_real_json(recall->statistics.mean_d0));
  json_object_set_new(object, "clusters_per_replica",
                      rc_real_json(recall->statistics.clusters_per_replica));
  json_object_set_new(object, "median", median);
  json_object_set_new(object, "fit", rc_analysis_json(&recall->statistics.analysis));
  for (int field = 0; field < RC_SCORE_FIELDS; field++) {
    const char *name = rc_score_fields[field].name;
    json_object_set_new(median, name,
                        rc_real_json(*rc_score_field(&recall->statistics.median, field)));
    RC_TRY(add_dataset(object, name, recall->group, name, false));
  }
  RC_TRY(add_dataset(object, "histogram", recall->group, "histogram", true));
  RC_TRY(add_dataset(object, "p", recall->group, "p", false));
  return add_dataset(object, "driven_histogram", recall->group, "driven/histogram", true);
}

static rc_status add_point(json_t *object, const rc_result *result, int point) {
  RC_SCOPED(rc_point_summary_release) rc_point_summary summary;
  RC_TRY(rc_point_summary_read(result, point, &summary));
  for (int axis = 0; axis < rc_study_axis_count(result->study); axis++)
    json_object_set_new(object, rc_study_axis_key(result->study, axis),
                        json_string(rc_study_axis_value(result->study, axis, point)));
  json_t *reasons = json_array(), *tasks = json_object();
  for (int attempt = 0; attempt < summary.attempts; attempt++)
    json_array_append_new(reasons, json_string(rc_reasons[summary.reasons[attempt]].name));
  json_object_update_new(
      object, json_pack("{s:b, s:s*, s:s*, s:i, s:i, s:i, s:o, s:o, s:o}", "complete",
                        !summary.error && !summary.diagnosis, "error", summary.error, "diagnosis",
                        summary.diagnosis, "replicas", summary.replicas, "attempts",
                        summary.attempts, "networks", summary.networks, "dde_error",
                        rc_real_json(summary.networks ? summary.dde_error : NAN), "reason", reasons,
                        "tasks", tasks));
  RC_REQUIRE(json_object_get(object, "tasks"), RC_BAD_INPUT, "%s holds damaged text", result->path);
  RC_TRY(add_dataset(object, "accepted", summary.group, "attempts/accepted", true));
  for (int recall = 0; recall < summary.recall_count; recall++) {
    json_t *own = json_object();
    RC_REQUIRE(json_object_set_new(recall < summary.settings.task_count ? tasks : object,
                                   summary.recalls[recall].name, own) == 0,
               RC_BAD_INPUT, "%s holds damaged text", result->path);
    RC_TRY_IN(add_recall(own, &summary.recalls[recall]), result->path);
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
