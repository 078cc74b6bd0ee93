#include "result/stored_series.h"

rc_status rc_stored_series_load(hid_t point, const rc_settings *settings, int task,
                                rc_stored_series *series) {
  const rc_signal_spec *spec = &settings->tasks[task].signal;
  RC_AUTO char *path = NULL;
  RC_H5 hid_t recall = 0, group = 0;
  rc_shape shape;
  *series = (rc_stored_series){.skipped_rows = RC_MAX(spec->first_row - 1, 0)};
  RC_TRY(rc_h5_open_object(point, rc_result_recall_path(settings, task).text, &recall));
  RC_TRY(rc_h5_get_text(recall, "series", &path));
  RC_TRY(rc_h5_open_object(point, path, &group));
  RC_TRY(rc_h5_load(group, "values", H5T_NATIVE_DOUBLE, 2, &shape, &series->table.values));
  RC_REQUIRE(shape.extent[1] >= 1 && shape.extent[1] <= RC_MAX_DIMENSION, RC_BAD_INPUT,
             "'%s' is damaged", path);
  series->table.rows = shape.extent[0];
  series->table.columns = (int)shape.extent[1];
  return rc_source_describe(spec, &settings->protocol, &series->table, &series->info);
}

void rc_stored_series_release(rc_stored_series *series) {
  rc_table_release(&series->table);
}

rc_status rc_stored_series_baselines(const rc_stored_series *series, const rc_settings *settings,
                                     int task, rc_baselines *baselines) {
  const rc_source_info *info = &series->info;
  const int lead = rc_warm_start_steps(settings), before = info->training_steps + lead;
  const double *start = rc_stored_series_start(series);
  const rc_forecast_plan test = {.history = start,
                                 .history_rows = before,
                                 .observed = start + (size_t)before * info->dimension,
                                 .observed_rows = RC_MAX(0, RC_MIN(rc_one_step_rows(settings, task),
                                                                   info->truth_steps - lead))};
  return rc_baselines_measure(start, info->training_steps + 1, info->dimension, &test, NULL,
                              baselines);
}

rc_status rc_task_baselines(const rc_experiment *experiment, const rc_recordings *recordings,
                            int task, rc_baselines *baselines) {
  const rc_signal_spec *spec = &experiment->settings.tasks[task].signal;
  const rc_stored_series borrowed = {rc_recordings_find(recordings, spec)->table,
                                     experiment->info[task], RC_MAX(spec->first_row - 1, 0)};
  return rc_stored_series_baselines(&borrowed, &experiment->settings, task, baselines);
}
