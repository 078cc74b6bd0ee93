#include "result/recordings_file.h"

#include <limits.h>
#include <string.h>

#include "base/fingerprint.h"
#include "table/task_table.h"

static rc_status add_series(rc_recordings *recordings, const rc_task_settings *task) {
  RC_RESIZE(recordings->series, recordings->count + 1);
  struct rc_measured_series *series = &recordings->series[recordings->count++];
  *series = (struct rc_measured_series){task->name, task->signal.file, task->signal.columns,
                                        task->signal.targets, .missing = task->signal.missing};
  rc_table *table = &series->table;
  RC_TRY(rc_task_table_load(&task->signal, table));
  series->fingerprint =
      rc_fingerprint_add(rc_fingerprint_join(RC_FINGERPRINT_START, table->columns), table->values,
                         sizeof(double) * table->rows * table->columns);
  return RC_OK;
}

/* Tasks may share a series and use different rows of it. Neighbours in a sweep mostly do not. */
static rc_status check_rows(const rc_recordings *recordings, const rc_task_settings *task,
                            rc_task_settings *checked) {
  const rc_signal_spec *now = &task->signal, *before = &checked->signal;
  const struct rc_measured_series *series = rc_recordings_find(recordings, now);
  if (series == rc_recordings_find(recordings, before) && now->first_row == before->first_row &&
      now->last_row == before->last_row)
    return RC_OK;
  *checked = *task;
  return rc_task_table_check(now, &series->table);
}

rc_status rc_recordings_read(const rc_study *study, rc_recordings *recordings) {
  rc_task_settings checked = {0};
  for (int point = 0; point < rc_study_point_count(study); point++) {
    rc_settings settings;
    rc_study_point(study, point, &settings);
    for (const rc_task_settings *task = settings.tasks; task < settings.tasks + settings.task_count;
         task++) {
      if (!task->signal.file) continue;
      if (!rc_recordings_find(recordings, &task->signal)) RC_TRY(add_series(recordings, task));
      RC_TRY(check_rows(recordings, task, &checked));
    }
  }
  return RC_OK;
}

/* A sweep over files gives one task several series; the later ones are numbered. */
void rc_recordings_path(const rc_recordings *recordings, const struct rc_measured_series *series,
                        char *path, size_t size) {
  int earlier = 0;
  for (const struct rc_measured_series *other = recordings->series; other < series; other++)
    earlier += !strcmp(other->task, series->task);
  if (earlier)
    snprintf(path, size, "/series/%s.%d", series->task, earlier);
  else
    snprintf(path, size, "/series/%s", series->task);
}

rc_status rc_recordings_write(hid_t file, const rc_recordings *recordings) {
  for (int i = 0; i < recordings->count; i++) {
    const rc_table *table = &recordings->series[i].table;
    char path[PATH_MAX];
    rc_recordings_path(recordings, &recordings->series[i], path, sizeof path);
    RC_H5 hid_t group = 0;
    RC_TRY(rc_h5_create_group(file, path, &group));
    RC_TRY(rc_h5_write(
        group,
        (rc_dataset){"values", H5T_NATIVE_DOUBLE, RC_SHAPE(table->rows, table->columns),
                     "as in the file",
                     "A task's columns, then its targets; NaN in gaps and between files"},
        table->values));
  }
  return RC_OK;
}
