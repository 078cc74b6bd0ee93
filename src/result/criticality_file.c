#include "result/criticality_file.h"

#include "criticality/criticality_json.h"
#include "result/analysis_file.h"
#include "result/measurements_file.h"
#include "result/result.h"

/* Objects become groups and the rest attributes, so the file has the names of the JSON. What is
 * null is left out. */
static rc_status write_object(hid_t group, json_t *object) {
  const char *name;
  json_t *value;
  json_object_foreach(object, name, value) {
    if (json_is_object(value)) {
      RC_H5 hid_t inner = 0;
      RC_TRY(rc_h5_open_or_create_group(group, name, &inner));
      RC_TRY(write_object(inner, value));
    } else if (json_is_string(value)) {
      RC_TRY(rc_h5_set_text(group, name, json_string_value(value)));
    } else if (json_is_real(value)) {
      RC_TRY(rc_h5_set_real(group, name, json_real_value(value)));
    } else if (json_is_integer(value) || json_is_boolean(value)) {
      RC_TRY(rc_h5_set_integer(group, name, json_integer_value(value) + json_is_true(value)));
    }
  }
  return RC_OK;
}

static rc_status write_curves(hid_t task, const char *path, const rc_findings *findings) {
  RC_H5 hid_t group = 0;
  RC_TRY(rc_h5_create_group(task, path, &group));
  for (int i = 0; i < RC_CURVES; i++) {
    const rc_signature_curve *curve = &findings->curves[i];
    if (curve->count == 0) continue;
    char description[200];
    snprintf(description, sizeof description, "%s. Columns: x, y, ci_low, ci_high, the fit or NaN",
             rc_curve_fields[i].description);
    const rc_shape shape = RC_SHAPE(curve->count, sizeof *curve->rows / sizeof(double));
    RC_TRY(rc_h5_write(
        group, (rc_dataset){rc_curve_fields[i].name, H5T_NATIVE_DOUBLE, shape, "1", description},
        curve->rows));
  }
  return RC_OK;
}

rc_status rc_signatures_write(hid_t task, const rc_signatures *signatures) {
  json_auto_t *json = rc_signatures_json(signatures);
  RC_TRY(write_object(task, json));
  RC_TRY(write_curves(task, "curves", &signatures->of[RC_OBSERVED]));
  if (json_is_null(json_object_get(json, "shifted"))) return RC_OK;
  return write_curves(task, "shifted/curves", &signatures->of[RC_SHIFTED]);
}

static rc_status write_view(hid_t group, const rc_recorded_clusters *clusters, rc_view view) {
  const rc_histograms *blocks = &clusters->histograms[view];
  RC_AUTO double *p = NULL;
  RC_ALLOCATE(p, blocks->sizes);
  double *counts = clusters->pooled[view], total = 0;
  for (int size = 0; size < blocks->sizes; size++) total += counts[size];
  for (int size = 0; size < blocks->sizes; size++) p[size] = counts[size] / total;
  const rc_columns columns = {
      .of[RC_TRAINED][RC_CLUSTER_SIZES] = {blocks->replicas, blocks->sizes, counts, p},
      .histograms[RC_CLUSTER_SIZES][RC_TRAINED] = *blocks};
  return rc_measurements_write(group, &columns);
}

static rc_status write_clusters(hid_t task, const rc_recorded_clusters *clusters) {
  RC_H5 hid_t shifted = 0;
  RC_TRY(write_view(task, clusters, RC_OBSERVED));
  RC_TRY(rc_h5_open_or_create_group(task, "shifted", &shifted));
  RC_TRY(write_view(shifted, clusters, RC_SHIFTED));
  return rc_analysis_write(task, &clusters->fit);
}

static rc_status write_task(hid_t file, const rc_recording_analysis *analysis) {
  RC_H5 hid_t task = 0;
  RC_TRY(rc_h5_create_group(file, "tasks/" RC_RECORDING_KIND, &task));
  RC_TRY(rc_signatures_write(task, analysis->signatures));
  json_auto_t *json = rc_recording_json(analysis);
  RC_TRY(write_object(file, json_object_get(json, "recording")));
  RC_TRY(rc_h5_set_text(task, "note", analysis->note));
  if (!analysis->clusters.windows) return RC_OK;
  json_t *clusters = json_object_get(json, "clusters");
  json_object_del(clusters, "fit");
  json_object_set(clusters, "shifted_comparison", json_object_get(clusters, "shifted"));
  json_object_del(clusters, "shifted");
  RC_TRY(write_object(task, clusters));
  return write_clusters(task, &analysis->clusters);
}

rc_status rc_recording_write(const char *path, const char *source,
                             const rc_recording_analysis *analysis) {
  RC_H5 hid_t file = 0;
  RC_TRY(rc_h5_create(path, &file));
  RC_TRY(rc_h5_set_text(file, "kind", RC_RECORDING_KIND));
  RC_TRY(rc_h5_set_integer(file, "format_version", RC_FORMAT_VERSION));
  RC_TRY(rc_h5_set_text(file, "version", RC_VERSION));
  RC_TRY(rc_h5_set_text(file, "source", source));
  RC_TRY(write_task(file, analysis));
  return rc_h5_close(&file);
}
