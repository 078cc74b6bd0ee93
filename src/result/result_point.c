/* One point of a result: its attempts, and the measurements of each task. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "forecast/baselines.h"
#include "replica/diagnosis.h"
#include "replica/replica_signatures.h"
#include "result/analysis_file.h"
#include "result/criticality_file.h"
#include "result/measurements_file.h"
#include "result/recordings_file.h"
#include "result/result_write.h"
#include "result/stored_series.h"

/* One field of each of `count` structs. */
static rc_status write_column(hid_t group, rc_dataset column, const void *first, size_t stride) {
  const size_t bytes = H5Tget_size(column.type), count = column.shape.extent[0];
  RC_AUTO char *values = NULL;
  RC_ALLOCATE(values, count * bytes);
  for (size_t i = 0; i < count; i++)
    memcpy(values + i * bytes, (const char *)first + i * stride, bytes);
  return rc_h5_write(group, column, values);
}

static rc_status write_attempts(hid_t point, const rc_point_records *records,
                                const rc_verdict *verdicts) {
  RC_H5 hid_t attempts = 0, replicas = 0, reason = H5Tenum_create(H5T_NATIVE_INT32),
              core = H5Tcopy(H5T_C_S1);
  for (int32_t value = 0; value < RC_REASONS; value++)
    H5Tenum_insert(reason, rc_reasons[value].name, &value);
  H5Tset_size(core, sizeof verdicts->blas_core);
  const rc_shape shape = RC_SHAPE(records->attempts);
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
                     (rc_dataset){"attempt", H5T_NATIVE_INT32, RC_SHAPE(records->replicas), "1",
                                  "The attempt number of each replica"},
                     records->attempt_of);
}

static rc_status write_signatures(hid_t task, const rc_settings *settings, const rc_column *sums) {
  if (sums->length == 0 || sums->members == 0) return RC_OK;
  RC_AUTO rc_signatures *signatures = NULL;
  RC_ALLOCATE(signatures, 1);
  RC_TRY(rc_signatures_of_replicas(sums, &settings->diagnostics, signatures));
  return rc_signatures_write(task, signatures);
}

/* `typical` gets the medians over all attempts. */
static rc_status write_measurements(hid_t task, const rc_point_records *records, int recall,
                                    const rc_recall_fit *fit, double *typical) {
  RC_SCOPED(rc_columns_release) rc_columns columns = {0};
  RC_AUTO int32_t *accepted = NULL;
  RC_ALLOCATE(accepted, records->attempts);
  for (int i = 0; i < records->replicas; i++) accepted[records->attempt_of[i]] = true;
  RC_TRY(rc_point_columns(records, recall, false, &columns));
  RC_TRY(rc_point_columns(records, recall, true, &columns));
  for (int row = 0; row < rc_measurement_count; row++) {
    const rc_measurement *about = &rc_measurements[row];
    const rc_column *column = &columns.of[RC_TRAINED][row];
    if (about->combination != RC_EACH_ATTEMPT || about->vector) continue;
    typical[row] = column->length ? rc_column_median(column, 0, NULL) : fit->first_attempt[row];
    rc_name name;
    snprintf(name.text, sizeof name.text, "attempts_median_%s", about->name);
    RC_TRY(rc_h5_set_real(task, name.text, typical[row]));
    RC_TRY(rc_h5_set_real(task, name.text + strlen("attempts_"),
                          rc_column_median(column, 0, accepted)));
  }
  RC_TRY(rc_measurements_write(task, &columns));
  RC_TRY(rc_means_write(task, &columns, accepted));
  RC_TRY(write_signatures(task, &records->experiment.settings,
                          &columns.of[RC_TRAINED][RC_SIGNATURE_SUMS]));
  return rc_analysis_write(task, &fit->analysis);
}

static rc_status write_names(hid_t task, const char *key, const char *const *names, int count) {
  RC_AUTO char *text = NULL;
  size_t length;
  FILE *stream = open_memstream(&text, &length);
  RC_REQUIRE(stream, RC_FAILED, "out of memory");
  for (int d = 0; d < count; d++) fprintf(stream, "%s%s", d ? "\n" : "", names[d]);
  fclose(stream);
  return rc_h5_set_text(task, key, text);
}

static rc_status write_pieces(hid_t task, const rc_pieces *record) {
  RC_AUTO int32_t *rows = NULL;
  RC_ALLOCATE(rows, 2 * (size_t)record->count);
  for (size_t i = 0; i < (size_t)record->count; i++) {
    rows[2 * i] = record->pieces[i].origin;
    rows[2 * i + 1] = record->pieces[i].origin + record->pieces[i].rows.count;
  }
  return rc_h5_write(
      task,
      (rc_dataset){"pieces", H5T_NATIVE_INT32, RC_SHAPE(record->count, 2), "rows",
                   "Start and stop, from 0, of each stretch of the series that is used"},
      rows);
}

/* On the rows of the first replica. Fitting it to every attempt's could cost more than training. */
static rc_status write_linear_baseline(hid_t task, const rc_point_records *records,
                                       const rc_experiment *prepared) {
  const rc_source_info *info = &prepared->info[0];
  RC_SCOPED(rc_signal_release) rc_signal signal = {0};
  rc_baselines baselines = {NAN, NAN, 0};
  const int attempt = records->replicas ? records->attempt_of[0] : 0;
  const rc_status drawn = rc_source_draw(prepared->sources[0], attempt, &signal);
  if (drawn == RC_FAILED) return drawn;
  if (drawn == RC_OK)
    RC_TRY(rc_baselines_of_signal(info, &signal, prepared->settings.protocol.washout,
                                  (rc_span){info->training_steps, info->held_out}, &baselines));
  RC_TRY(rc_h5_set_real(task, "linear_target_error", baselines.linear));
  return rc_h5_set_integer(task, "linear_order", baselines.order);
}

static rc_status write_task_attributes(hid_t group, const rc_point_records *records,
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
  RC_TRY(write_names(group, "components", info->names, info->dimension));
  if (info->targets) {
    RC_TRY(write_names(group, "targets", info->names + info->dimension, info->targets));
    RC_TRY(rc_h5_set_real(group, "max_target_error", settings->protocol.max_target_error));
    RC_TRY(write_linear_baseline(group, records, prepared));
  }
  const rc_pieces *record = rc_source_pieces(prepared->sources[task]);
  if (record->ages) RC_TRY(write_pieces(group, record));
  const struct rc_measured_series *series =
      rc_recordings_find(records->plan->recordings, &own->signal);
  if (series) {
    rc_result_path path;
    rc_recordings_path(records->plan->recordings, series, path.text, sizeof path.text);
    RC_TRY(rc_h5_set_text(group, "series", path.text));
  }
  if (recall == task) return RC_OK;
  RC_TRY(rc_h5_set_text(group, "from", settings->label_switch.from));
  return rc_h5_set_text(group, "to", settings->label_switch.to);
}

static rc_status write_baselines(hid_t group, const rc_experiment *prepared, int task) {
  rc_baselines baselines;
  RC_TRY(rc_task_baselines(prepared->sources[task], &prepared->settings, task, &baselines));
  RC_TRY(rc_h5_set_real(group, "last_row_error", baselines.last_row));
  RC_TRY(rc_h5_set_real(group, "linear_error", baselines.linear));
  return rc_h5_set_integer(group, "linear_order", baselines.order);
}

static rc_status write_diagnosis(hid_t point, const rc_point_records *records,
                                 const rc_experiment *prepared, const rc_verdict *verdicts,
                                 double typical[][RC_MOST_MEASUREMENTS]) {
  int reasons[RC_REASONS] = {0};
  for (int attempt = 0; attempt < records->attempts; attempt++)
    reasons[verdicts[attempt].reason] += !verdicts[attempt].accepted;
  RC_AUTO char *text = NULL;
  size_t length;
  FILE *stream = open_memstream(&text, &length);
  RC_REQUIRE(stream, RC_FAILED, "out of memory");
  rc_diagnose(prepared, records->attempts, records->replicas, reasons, typical, stream);
  fclose(stream);
  return rc_h5_set_text(point, "diagnosis", text);
}

static rc_status open_point(hid_t file, const rc_point_records *records, hid_t *point) {
  const rc_study *study = records->plan->study;
  const rc_result_path path = rc_result_point_path(study, records->point);
  RC_TRY(rc_plan_is_sweep(records->plan) ? rc_h5_create_group(file, path.text, point)
                                         : rc_h5_open_object(file, path.text, point));
  for (int axis = 0; axis < rc_study_axis_count(study); axis++) {
    const char *key = rc_study_axis_key(study, axis),
               *value = rc_study_axis_value(study, axis, records->point);
    char *end;
    const double number = strtod(value, &end);
    RC_TRY(*value && !*end ? rc_h5_set_real(*point, key, number)
                           : rc_h5_set_text(*point, key, value));
  }
  RC_TRY(rc_h5_set_real(*point, "acceptance",
                        records->attempts ? (double)records->replicas / records->attempts : 0));
  return rc_h5_set_integer(*point, "complete", records->complete);
}

rc_status rc_lay_out_point(hid_t file, const rc_point_records *records, rc_experiment *prepared,
                           const rc_recall_fit *fits, rc_places *places) {
  RC_H5 hid_t point = 0, tasks = 0;
  RC_TRY(open_point(file, records, &point));
  const rc_status status = rc_plan_prepare(records->plan, records->point, prepared);
  if (status == RC_BAD_INPUT) return rc_h5_set_text(point, "error", rc_error_message());
  RC_TRY(status);
  RC_REQUIRE(records->attempts > 0, RC_FAILED, "the attempts are missing from %s",
             records->journals->folder);

  const rc_settings *settings = &prepared->settings;
  double typical[RC_MAX_RECALLS][RC_MOST_MEASUREMENTS] = {0};
  RC_AUTO rc_verdict *verdicts = NULL;
  RC_TRY(rc_point_verdicts(records, &verdicts));
  RC_TRY(write_attempts(point, records, verdicts));
  RC_TRY(rc_h5_create_group(point, "tasks", &tasks));
  for (int recall = 0; recall < rc_recall_count(settings); recall++) {
    RC_H5 hid_t task = 0;
    RC_TRY(rc_h5_create_group(point, rc_result_recall_path(settings, recall).text, &task));
    RC_TRY(write_task_attributes(task, records, prepared, recall));
    RC_TRY(write_measurements(task, records, recall, &fits[recall], typical[recall]));
    if (recall < settings->task_count && settings->tasks[recall].signal.file &&
        !isnan(typical[recall][RC_ONE_STEP_ERROR]))
      RC_TRY(write_baselines(task, prepared, recall));
  }
  if (!records->complete) RC_TRY(write_diagnosis(point, records, prepared, verdicts, typical));
  RC_TRY(rc_lay_out_example(point, records, verdicts, places));
  return rc_lay_out_networks(point, records, verdicts, places);
}
