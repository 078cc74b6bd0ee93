/* From a replica of a result file to a folded network that stands alone. */
#include <string.h>

#include "replica/experiment.h"
#include "result/dde_parts.h"
#include "result/result.h"

static rc_status read_task(hid_t point, const rc_settings *settings, int inputs, int index,
                           rc_dde_origin *origin) {
  rc_dde_task *task = &origin->tasks[index];
  task->label = rc_task_label(settings, index);
  RC_REQUIRE((task->name = strdup(settings->tasks[index].name)), RC_FAILED, "out of memory");
  RC_TRY(rc_result_read_start(point, settings, (int)origin->replica, index, inputs,
                              &task->start.state, &task->units));
  RC_H5 hid_t group = 0;
  RC_TRY(rc_h5_open_object(point, rc_result_recall_path(settings, index).text, &group));
  rc_slab own = {"valid_time", H5T_NATIVE_DOUBLE, {origin->attempt}, RC_SHAPE(1)};
  RC_TRY(rc_h5_read_slab(group, own, &task->valid_time));
  own.name = "deviation";
  RC_TRY(rc_h5_read_slab(group, own, &task->deviation));
  if (!settings->tasks[index].signal.file) return RC_OK;
  RC_AUTO char *path = NULL;
  RC_H5 hid_t series = 0;
  RC_TRY(rc_h5_get_text(group, "series", &path));
  RC_TRY(rc_h5_open_object(point, path, &series));
  return rc_dde_get_series(series, "values", inputs, &task->series);
}

static rc_status fold_replica(hid_t point, const rc_settings *settings, int replica,
                              rc_dde_network *network, rc_dde_origin *origin) {
  RC_REQUIRE(!rc_has_targets(settings), RC_BAD_INPUT,
             "its networks infer targets, and have no closed loop to run as a delay equation; "
             "'rc_ensemble forecast --input' runs them");
  RC_SCOPED(rc_reservoir_release) rc_reservoir *reservoir = NULL;
  RC_TRY(rc_result_load_network(point, settings, replica, 0, &reservoir));
  RC_TRY(rc_dde_fold_reservoir(reservoir, network));
  origin->replica = replica;
  origin->attempt = reservoir->matrix.attempt;
  origin->task_count = settings->task_count;
  for (int k = 0; k < origin->task_count; k++)
    RC_TRY(read_task(point, settings, network->inputs, k, origin));
  return rc_settings_text(settings, &origin->study);
}

rc_status rc_dde_read_replica(const char *path, int point, int replica, rc_dde_network *network,
                              rc_dde_origin *origin) {
  RC_SCOPED(rc_result_release) rc_result result = {0};
  RC_H5 hid_t group = 0;
  rc_settings settings;
  RC_TRY(rc_result_open(path, &result));
  RC_TRY(rc_result_open_point(&result, point, &group, &settings));
  RC_TRY_IN(fold_replica(group, &settings, replica, network, origin), path);
  return RC_OK;
}
