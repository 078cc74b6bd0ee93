#include <stdlib.h>
#include <string.h>

#include "cli/ensemble/fit.h"

enum { MOST_RESAMPLES = 1000000 };

rc_status rc_read_fit_options(const rc_arguments *arguments, rc_fit_request *request) {
  const char *range = rc_argument(arguments, "range");
  if (range) RC_TRY_IN(rc_fit_range_parse(range, &request->range), "--range");
  int seed = -1;
  RC_TRY(rc_argument_integer(arguments, "seed", 0, INT32_MAX, &seed));
  if (seed >= 0) request->seed = seed;
  return rc_argument_integer(arguments, "resamples", 0, MOST_RESAMPLES, &request->resamples);
}

rc_status rc_open_point(const char *path, int point, bool if_sweep, rc_opened_point *opened) {
  RC_TRY(rc_result_open(path, &opened->result));
  if (if_sweep && rc_study_axis_count(opened->result.study) == 0) point = -1;
  return rc_result_open_point(&opened->result, point, &opened->point, &opened->settings);
}

void rc_opened_point_release(rc_opened_point *opened) {
  rc_h5_release(&opened->point);
  rc_result_release(&opened->result);
}

static rc_status open_recall(const rc_opened_point *opened, const char *name, hid_t *group,
                             int *task) {
  const rc_settings *settings = &opened->settings;
  if (!name || strcmp(name, "switch") != 0 || !settings->label_switch.to ||
      rc_settings_find_task(settings, name) >= 0)
    return rc_result_open_task(opened->point, settings, name, group, task);
  *task = rc_settings_find_task(settings, settings->label_switch.to);
  return rc_h5_open_object(opened->point,
                           rc_result_recall_path(settings, settings->task_count).text, group);
}

static rc_status load_histograms(hid_t group, int nodes, rc_loaded_task *task) {
  rc_shape shape;
  RC_TRY(rc_h5_load(group, "replica_histograms", H5T_NATIVE_INT32, 2, &shape, &task->trained));
  RC_REQUIRE(shape.extent[1] == (hsize_t)nodes + 1, RC_BAD_INPUT,
             "the shape of the dataset 'replica_histograms' does not fit the rest of the file");
  if (rc_h5_exists(group, "driven")) {
    RC_ALLOCATE(task->driven, rc_shape_size(shape));
    RC_TRY(rc_h5_read(group, "driven/replica_histograms", H5T_NATIVE_INT32, shape, task->driven));
  }
  task->histograms =
      (rc_ensemble_histograms){(int)shape.extent[0], nodes + 1, task->trained, task->driven};
  return RC_OK;
}

rc_status rc_load_task(const rc_opened_point *opened, const char *name, rc_loaded_task *task) {
  const rc_settings *settings = &opened->settings;
  RC_H5 hid_t group = 0;
  int index;
  RC_TRY_IN(open_recall(opened, name, &group, &index), opened->result.path);
  task->name = name ? name : settings->tasks[index].name;
  task->request = (rc_fit_request){settings->tasks[index].fit_range, settings->fit.resamples,
                                   settings->protocol.seed};
  RC_TRY_IN(load_histograms(group, settings->reservoir.nodes, task), opened->result.path);
  return RC_OK;
}

void rc_loaded_task_release(rc_loaded_task *task) {
  free(task->trained);
  free(task->driven);
  *task = (rc_loaded_task){0};
}
