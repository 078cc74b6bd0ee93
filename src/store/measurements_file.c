#include "rc/measurements_file.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "rc/fingerprint.h"
#include "rc/table.h"

static rc_status add_series(rc_measurements *measurements, const rc_task_settings *task) {
  RC_RESIZE(measurements->series, measurements->count + 1);
  struct rc_measured_series *series = &measurements->series[measurements->count++];
  *series = (struct rc_measured_series){
      .task = task->name, .file = task->signal.file, .columns = task->signal.columns};
  RC_TRY(rc_table_read(series->file, series->columns, &series->table));
  const rc_table *table = &series->table;
  series->fingerprint =
      rc_fingerprint_add(rc_fingerprint_join(RC_FINGERPRINT_START, table->columns), table->values,
                         sizeof(double) * table->rows * table->columns);
  return RC_OK;
}

rc_status rc_measurements_read(const rc_study *study, rc_measurements *measurements) {
  for (int point = 0; point < rc_study_point_count(study); point++) {
    rc_settings settings;
    rc_study_point(study, point, &settings);
    for (const rc_task_settings *task = settings.tasks; task < settings.tasks + settings.task_count;
         task++)
      if (task->signal.file && !rc_measurements_find(measurements, &task->signal))
        RC_TRY(add_series(measurements, task));
  }
  return RC_OK;
}

/* A sweep over files gives one task several series; the later ones are numbered. */
void rc_measurements_path(const rc_measurements *measurements,
                          const struct rc_measured_series *series, char *path, size_t size) {
  int earlier = 0;
  for (const struct rc_measured_series *other = measurements->series; other < series; other++)
    earlier += !strcmp(other->task, series->task);
  if (earlier)
    snprintf(path, size, "/series/%s.%d", series->task, earlier);
  else
    snprintf(path, size, "/series/%s", series->task);
}

rc_status rc_measurements_write(hid_t file, const rc_measurements *measurements) {
  for (int i = 0; i < measurements->count; i++) {
    const rc_table *table = &measurements->series[i].table;
    char path[PATH_MAX];
    rc_measurements_path(measurements, &measurements->series[i], path, sizeof path);
    RC_H5 hid_t group = 0;
    RC_TRY(rc_h5_create_group(file, path, &group));
    RC_TRY(
        rc_h5_write(group,
                    (rc_dataset){"values", H5T_NATIVE_DOUBLE, RC_SHAPE(table->rows, table->columns),
                                 "as in the file", "The chosen columns of a task's file"},
                    table->values));
  }
  return RC_OK;
}
