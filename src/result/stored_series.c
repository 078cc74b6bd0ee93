#include "result/stored_series.h"

rc_status rc_stored_series_load(hid_t point, const rc_settings *settings, int task,
                                rc_stored_series *series) {
  const rc_signal_spec *spec = &settings->tasks[task].signal;
  RC_AUTO char *path = NULL;
  RC_H5 hid_t recall = 0, group = 0;
  rc_shape shape;
  *series = (rc_stored_series){0};
  RC_TRY(rc_h5_open_object(point, rc_result_recall_path(settings, task).text, &recall));
  RC_TRY(rc_h5_get_text(recall, "series", &path));
  RC_TRY(rc_h5_open_object(point, path, &group));
  RC_TRY(rc_h5_load(group, "values", H5T_NATIVE_DOUBLE, 2, &shape, &series->table.values));
  RC_REQUIRE(shape.extent[1] >= 1 && shape.extent[1] <= RC_MAX_DIMENSION, RC_BAD_INPUT,
             "'%s' is damaged", path);
  series->table.rows = shape.extent[0];
  series->table.columns = (int)shape.extent[1];
  RC_TRY(rc_source_open(spec, &settings->protocol, &series->table, &series->source));
  series->info = rc_source_about(series->source);
  series->record = rc_source_pieces(series->source);
  return RC_OK;
}

void rc_stored_series_release(rc_stored_series *series) {
  rc_source_release(&series->source);
  rc_table_release(&series->table);
}

rc_status rc_task_baselines(const rc_source *source, const rc_settings *settings, int task,
                            rc_baselines *baselines) {
  const rc_source_info *info = rc_source_about(source);
  const int lead = rc_warm_start_steps(settings);
  const rc_span test = {info->training_steps + lead,
                        RC_MAX(0, RC_MIN(rc_one_step_rows(settings, task), info->held_out - lead))};
  const rc_signal signal = rc_recorded_signal(source);
  return rc_baselines_of_signal(info, &signal, settings->protocol.washout, test, baselines);
}
