#include "result/point_summary.h"

#include <math.h>
#include <stdlib.h>

#include "result/analysis_file.h"
#include "result/criticality_file.h"
#include "result/measurements_file.h"
#include "result/stored_series.h"

static rc_status read_attempts(rc_point_summary *summary) {
  rc_shape shape;
  RC_TRY(rc_h5_load(summary->group, "attempts/accepted", H5T_NATIVE_INT32, 1, &shape,
                    &summary->accepted));
  summary->attempts = (int)shape.extent[0];
  RC_ALLOCATE(summary->reasons, summary->attempts);
  RC_TRY(rc_h5_read(summary->group, "attempts/reason", H5T_NATIVE_INT32, shape, summary->reasons));
  for (int attempt = 0; attempt < summary->attempts; attempt++) {
    RC_REQUIRE(summary->reasons[attempt] >= 0 && summary->reasons[attempt] < RC_REASONS,
               RC_BAD_INPUT, "'attempts/reason' is damaged");
    summary->replicas += summary->accepted[attempt] != 0;
  }
  return RC_OK;
}

static rc_status read_largest(hid_t group, const char *name, double *largest) {
  RC_AUTO double *values = NULL;
  rc_shape shape;
  RC_TRY(rc_h5_load(group, name, H5T_NATIVE_DOUBLE, 1, &shape, &values));
  for (size_t i = 0; i < shape.extent[0]; i++)
    if (values[i] > *largest || isnan(values[i])) *largest = values[i];
  return RC_OK;
}

/* They follow from the series alone, so they are not measured with every attempt. */
static rc_status measure_baselines(const rc_point_summary *summary, int task) {
  struct rc_recall_summary *own = &summary->recalls[task];
  if (rc_has_targets(&summary->settings)) {
    double order;
    own->has_baselines = true;
    own->baselines.last_row = NAN;
    RC_TRY(rc_h5_get_real(own->group, "linear_order", &order));
    own->baselines.order = (int)fmin(fmax(order, 0), INT32_MAX);
    return rc_h5_get_real(own->group, "linear_target_error", &own->baselines.linear);
  }
  own->has_baselines = summary->settings.tasks[task].signal.file &&
                       !isnan(rc_summary_median(summary, task, RC_ONE_STEP_ERROR, true));
  if (!own->has_baselines) return RC_OK;
  RC_SCOPED(rc_stored_series_release) rc_stored_series series = {0};
  RC_TRY(rc_stored_series_load(summary->group, &summary->settings, task, &series));
  return rc_task_baselines(series.source, &summary->settings, task, &own->baselines);
}

static rc_status read_recalls(rc_point_summary *summary) {
  const rc_settings *settings = &summary->settings;
  RC_ALLOCATE(summary->recalls, rc_recall_count(settings));
  summary->recall_count = rc_recall_count(settings);
  for (int recall = 0; recall < summary->recall_count; recall++) {
    struct rc_recall_summary *own = &summary->recalls[recall];
    own->name = recall < settings->task_count ? settings->tasks[recall].name : "switch";
    RC_TRY(rc_h5_open_object(summary->group, rc_result_recall_path(settings, recall).text,
                             &own->group));
    RC_TRY(rc_h5_get_real(own->group, "lyapunov", &own->lyapunov));
    RC_TRY(rc_h5_get_text(own->group, "note", &own->note));
    RC_TRY(rc_measurements_read(own->group, summary->attempts, summary->replicas, &own->columns));
    RC_TRY(rc_analysis_read(own->group, &own->analysis));
    const unsigned measures = rc_measures_of(&settings->diagnostics);
    if (measures && summary->replicas > 0) {
      RC_ALLOCATE(own->signatures, 1);
      RC_TRY(rc_signatures_read(own->group, measures, own->signatures));
    }
    const rc_column *sizes = &own->columns.of[RC_TRAINED][RC_CLUSTER_SIZES];
    rc_analysis_renew(sizes->p, sizes->length, &own->analysis);
    if (recall < settings->task_count) RC_TRY(measure_baselines(summary, recall));
  }
  return RC_OK;
}

static rc_status read_point(const rc_result *result, int point, rc_point_summary *summary) {
  const int points = rc_study_point_count(result->study);
  RC_REQUIRE(point < points, RC_BAD_INPUT, "there is no point %d; the last is %d", point,
             points - 1);
  rc_study_point(result->study, point, &summary->settings);
  RC_TRY(rc_h5_open_object(result->file, rc_result_point_path(result->study, point).text,
                           &summary->group));
  if (rc_h5_has(summary->group, "error"))
    return rc_h5_get_text(summary->group, "error", &summary->error);
  if (rc_h5_has(summary->group, "diagnosis"))
    RC_TRY(rc_h5_get_text(summary->group, "diagnosis", &summary->diagnosis));
  RC_TRY(read_attempts(summary));
  RC_TRY(rc_result_network_count(summary->group, &summary->networks));
  RC_TRY(read_largest(summary->group, "networks/dde_error", &summary->dde_error));
  RC_TRY(read_largest(summary->group, "attempts/ridge", &summary->ridge));
  return read_recalls(summary);
}

rc_status rc_point_summary_read(const rc_result *result, int point, rc_point_summary *summary) {
  *summary = (rc_point_summary){0};
  RC_TRY_IN(read_point(result, point, summary), result->path);
  return RC_OK;
}

void rc_point_summary_release(rc_point_summary *summary) {
  for (int recall = 0; recall < summary->recall_count; recall++) {
    rc_h5_release(&summary->recalls[recall].group);
    rc_columns_release(&summary->recalls[recall].columns);
    free(summary->recalls[recall].note);
    free(summary->recalls[recall].signatures);
  }
  rc_h5_release(&summary->group);
  free(summary->recalls);
  free(summary->error);
  free(summary->diagnosis);
  free(summary->accepted);
  free(summary->reasons);
  *summary = (rc_point_summary){0};
}
