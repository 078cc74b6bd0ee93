/* One point of a result: its attempts, and the scores and clusters of each task. */
#include <stdlib.h>
#include <string.h>

#include "replica/diagnosis.h"
#include "result/recordings_file.h"
#include "result/result_write.h"

/* One field of each of `count` structs. */
static rc_status write_column(hid_t group, rc_dataset column, const void *first, size_t stride) {
  const size_t bytes = H5Tget_size(column.type), count = column.shape.extent[0];
  RC_AUTO char *values = NULL;
  RC_ALLOCATE(values, count * bytes);
  for (size_t i = 0; i < count; i++)
    memcpy(values + i * bytes, (const char *)first + i * stride, bytes);
  return rc_h5_write(group, column, values);
}

static rc_status write_attempts(hid_t point, const rc_point_records *point_records,
                                const rc_verdict *verdicts) {
  RC_H5 hid_t attempts = 0, replicas = 0, reason = H5Tenum_create(H5T_NATIVE_INT32),
              core = H5Tcopy(H5T_C_S1);
  for (int32_t value = 0; value < RC_REASONS; value++)
    H5Tenum_insert(reason, rc_reasons[value].name, &value);
  H5Tset_size(core, sizeof verdicts->blas_core);
  const rc_shape shape = RC_SHAPE(point_records->attempts);
  RC_TRY(rc_h5_create_group(point, "attempts", &attempts));
  RC_TRY(write_column(
      attempts,
      (rc_dataset){"accepted", H5T_NATIVE_INT32, shape, "1", "1 if the attempt is a replica"},
      &verdicts->accepted, sizeof *verdicts));
  RC_TRY(write_column(
      attempts, (rc_dataset){"reason", reason, shape, "1", "Why the attempt is not proficient"},
      &verdicts->reason, sizeof *verdicts));
  RC_TRY(write_column(
      attempts, (rc_dataset){"blas_core", core, shape, "text", "The BLAS kernel that trained it"},
      verdicts->blas_core, sizeof *verdicts));
  RC_TRY(
      write_column(attempts,
                   (rc_dataset){"ridge", H5T_NATIVE_DOUBLE, shape, "1",
                                "The ridge used: above the setting if that was lost in rounding"},
                   &verdicts->ridge, sizeof *verdicts));
  RC_TRY(rc_h5_create_group(point, "replicas", &replicas));
  return rc_h5_write(replicas,
                     (rc_dataset){"attempt", H5T_NATIVE_INT32, RC_SHAPE(point_records->replicas),
                                  "1", "The attempt number of each replica"},
                     point_records->attempt_of);
}

static rc_status write_scores(hid_t task, const rc_point_records *point_records, rc_score *scores) {
  const rc_settings *settings = &point_records->experiment.settings;
  for (int field = 0; field < RC_SCORE_FIELDS; field++) {
    const struct rc_score_field *about = &rc_score_fields[field];
    if (about->offset == offsetof(rc_score, one_step_error) && settings->protocol.one_step == 0)
      continue;
    if (about->offset >= offsetof(rc_score, closed_loop_exponent) &&
        !settings->diagnostics.exponents)
      continue;
    RC_TRY(
        write_column(task,
                     (rc_dataset){about->name, H5T_NATIVE_DOUBLE, RC_SHAPE(point_records->attempts),
                                  about->units, about->description},
                     rc_score_field(scores, field), sizeof *scores));
  }
  return RC_OK;
}

static rc_status write_histograms(hid_t group, int replicas, int sizes, const int32_t *histograms) {
  RC_AUTO double *p = NULL;
  RC_AUTO int64_t *total = NULL;
  RC_ALLOCATE(p, sizes);
  RC_ALLOCATE(total, sizes);
  for (size_t replica = 0; replica < (size_t)replicas; replica++)
    for (int s = 0; s < sizes; s++) total[s] += histograms[replica * sizes + s];
  int64_t clusters = 0;
  for (int s = 0; s < sizes; s++) clusters += total[s];
  for (int s = 0; clusters > 0 && s < sizes; s++) p[s] = (double)total[s] / (double)clusters;
  RC_TRY(rc_h5_write(group,
                     (rc_dataset){"histogram", H5T_NATIVE_INT64, RC_SHAPE(sizes), "clusters",
                                  "The clusters of size s in the ensemble, at index s"},
                     total));
  RC_TRY(rc_h5_write(group,
                     (rc_dataset){"p", H5T_NATIVE_DOUBLE, RC_SHAPE(sizes), "1",
                                  "p(s): their share of all clusters"},
                     p));
  return rc_h5_write(group,
                     (rc_dataset){"replica_histograms", H5T_NATIVE_INT32, RC_SHAPE(replicas, sizes),
                                  "clusters", "The histogram of each replica"},
                     histograms);
}

static rc_status write_clusters(hid_t task, const rc_point_records *point_records, int recall) {
  RC_SCOPED(rc_census_table_release) rc_census_table table = {0};
  RC_TRY(rc_point_records_census_table(point_records, recall, &table));
  const int sizes = table.histograms.sizes;
  RC_TRY(write_histograms(task, point_records->replicas, sizes, table.trained));
  RC_TRY(rc_h5_write(task,
                     (rc_dataset){"silent", H5T_NATIVE_INT32, RC_SHAPE(point_records->replicas),
                                  "nodes", "The nodes of each replica that do not move"},
                     table.silent));
  if (table.driven) {
    RC_H5 hid_t driven = 0;
    RC_TRY(rc_h5_create_group(task, "driven", &driven));
    RC_TRY(write_histograms(driven, point_records->replicas, sizes, table.driven));
  }
  if (!table.spec.spectra || point_records->replicas == 0) return RC_OK;
  RC_TRY(rc_h5_write(task,
                     (rc_dataset){"eigenvalues", H5T_NATIVE_DOUBLE,
                                  RC_SHAPE(rc_census_eigenvalues(&table.spec)), "1",
                                  "Of the correlation matrix, falling; mean over replicas"},
                     table.eigenvalues));
  return rc_h5_write(
      task,
      (rc_dataset){"power_spectrum", H5T_NATIVE_DOUBLE,
                   RC_SHAPE(rc_census_frequencies(&table.spec)), "1",
                   "Of the mean activity, at k / window cycles a step; mean over replicas"},
      table.power);
}

static rc_status write_components(hid_t task, const rc_source_info *info) {
  RC_AUTO char *text = NULL;
  size_t length;
  FILE *stream = open_memstream(&text, &length);
  RC_REQUIRE(stream, RC_FAILED, "out of memory");
  for (int d = 0; d < info->dimension; d++) fprintf(stream, "%s%s", d ? "\n" : "", info->names[d]);
  fclose(stream);
  return rc_h5_set_text(task, "components", text);
}

static rc_status write_task_attributes(hid_t group, const rc_point_records *point_records,
                                       const rc_experiment *prepared, int recall) {
  const rc_settings *settings = &prepared->settings;
  const int task = rc_recall_task(settings, recall);
  const rc_task_settings *own = &settings->tasks[task];
  const rc_source_info *info = &prepared->info[task];
  const struct {
    const char *name;
    double value;
  } reals[] = {{"dt", info->dt},
               {"lyapunov", info->lyapunov},
               {"deviation_tolerance", info->deviation_tolerance},
               {"min_valid_time", info->min_valid_time},
               {"shift", own->signal.shift},
               {"label", rc_task_label(settings, task)},
               {"threshold", own->clusters.threshold}};
  for (int i = 0; i < RC_COUNT(reals); i++)
    RC_TRY(rc_h5_set_real(group, reals[i].name, reals[i].value));
  RC_TRY(rc_h5_set_integer(group, "training_steps", info->training_steps));
  RC_TRY(rc_h5_set_integer(group, "window", own->window));
  RC_TRY(rc_h5_set_integer(group, "window_start", own->window_start));
  RC_TRY(rc_h5_set_text(group, "note", info->note));
  RC_TRY(write_components(group, info));
  const struct rc_measured_series *series =
      rc_recordings_find(point_records->plan->recordings, &own->signal);
  if (series) {
    rc_result_path path;
    rc_recordings_path(point_records->plan->recordings, series, path.text, sizeof path.text);
    RC_TRY(rc_h5_set_text(group, "series", path.text));
  }
  if (recall == task) return RC_OK;
  RC_TRY(rc_h5_set_text(group, "from", settings->label_switch.from));
  return rc_h5_set_text(group, "to", settings->label_switch.to);
}

static rc_status write_diagnosis(hid_t point, const rc_point_records *point_records,
                                 const rc_experiment *prepared, const rc_verdict *verdicts,
                                 const rc_statistics *statistics) {
  int reasons[RC_REASONS] = {0};
  rc_score typical[RC_MAX_TASKS];
  for (int attempt = 0; attempt < point_records->attempts; attempt++)
    reasons[verdicts[attempt].reason] += !verdicts[attempt].accepted;
  for (int task = 0; task < prepared->settings.task_count; task++)
    typical[task] = statistics[task].attempts_median;
  RC_AUTO char *text = NULL;
  size_t length;
  FILE *stream = open_memstream(&text, &length);
  RC_REQUIRE(stream, RC_FAILED, "out of memory");
  rc_diagnose(prepared, point_records->attempts, point_records->replicas, reasons, typical, stream);
  fclose(stream);
  return rc_h5_set_text(point, "diagnosis", text);
}

static rc_status open_point(hid_t file, const rc_point_records *point_records, hid_t *point) {
  const rc_study *study = point_records->plan->study;
  const rc_result_path path = rc_result_point_path(study, point_records->point);
  RC_TRY(rc_plan_is_sweep(point_records->plan) ? rc_h5_create_group(file, path.text, point)
                                               : rc_h5_open_object(file, path.text, point));
  for (int axis = 0; axis < rc_study_axis_count(study); axis++) {
    const char *key = rc_study_axis_key(study, axis),
               *value = rc_study_axis_value(study, axis, point_records->point);
    char *end;
    const double number = strtod(value, &end);
    RC_TRY(*value && !*end ? rc_h5_set_real(*point, key, number)
                           : rc_h5_set_text(*point, key, value));
  }
  RC_TRY(rc_h5_set_real(
      *point, "acceptance",
      point_records->attempts ? (double)point_records->replicas / point_records->attempts : 0));
  return rc_h5_set_integer(*point, "complete", point_records->complete);
}

rc_status rc_lay_out_point(hid_t file, const rc_point_records *point_records,
                           rc_experiment *prepared, const rc_statistics *statistics,
                           rc_places *places) {
  RC_H5 hid_t point = 0, tasks = 0;
  RC_TRY(open_point(file, point_records, &point));
  const rc_status status = rc_plan_prepare(point_records->plan, point_records->point, prepared);
  if (status == RC_BAD_INPUT) return rc_h5_set_text(point, "error", rc_error_message());
  RC_TRY(status);
  RC_REQUIRE(point_records->attempts > 0, RC_FAILED, "the attempts are missing from %s",
             point_records->journals->folder);

  const rc_settings *settings = &prepared->settings;
  RC_SCOPED(rc_attempt_table_release) rc_attempt_table table = {0};
  RC_TRY(rc_point_records_attempt_table(point_records, &table));
  RC_TRY(write_attempts(point, point_records, table.verdicts));
  RC_TRY(rc_h5_create_group(point, "tasks", &tasks));
  for (size_t recall = 0; recall < (size_t)rc_recall_count(settings); recall++) {
    RC_H5 hid_t task = 0;
    RC_TRY(rc_h5_create_group(point, rc_result_recall_path(settings, recall).text, &task));
    RC_TRY(write_task_attributes(task, point_records, prepared, recall));
    RC_TRY(write_scores(task, point_records, table.scores + recall * point_records->attempts));
    RC_TRY(write_clusters(task, point_records, recall));
    RC_TRY(rc_statistics_write(task, &statistics[recall]));
  }
  if (!point_records->complete)
    RC_TRY(write_diagnosis(point, point_records, prepared, table.verdicts, statistics));
  RC_TRY(rc_lay_out_example(point, point_records, table.verdicts, places));
  return rc_lay_out_networks(point, point_records, table.verdicts, places);
}
