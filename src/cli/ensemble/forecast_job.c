#include "cli/ensemble/forecast_job.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "cli/ensemble/trained_rows.h"
#include "replica/experiment.h"
#include "result/stored_series.h"
#include "table/table.h"
#include "table/task_table.h"

enum {
  DEFAULT_STEPS = 500,
  MOST_STEPS = 100000000,
  AMPLE_HISTORY = 500, /* rows after which a reservoir has forgotten where it began */
};

static const rc_signal_spec *signal_of(const rc_forecast_job *job) {
  return &job->settings.tasks[job->task].signal;
}

static int ample_history(const rc_forecast_job *job) {
  return RC_MAX(job->settings.protocol.washout, AMPLE_HISTORY);
}

static rc_status choose_networks(const rc_arguments *arguments, rc_forecast_job *job) {
  int point = -1;
  RC_TRY(rc_argument_integer(arguments, "point", 0, INT_MAX, &point));
  RC_TRY(rc_result_open(arguments->operands[0], &job->result));
  RC_TRY(rc_result_open_point(&job->result, point, &job->point, &job->settings));
  RC_TRY(rc_result_open_task(job->point, &job->settings, rc_argument(arguments, "task"),
                             &job->task_group, &job->task));
  RC_TRY(rc_result_network_count(job->point, &job->replicas));
  RC_REQUIRE(job->replicas > 0, RC_BAD_INPUT, "%s stores no network; run the study with %s",
             job->result.path,
             job->settings.output.networks ? "ensemble.accept = all" : "output.networks = all");
  job->ensemble = !rc_argument(arguments, "replica");
  RC_TRY(rc_argument_integer(arguments, "replica", 0, job->replicas - 1, &job->first_replica));
  if (!job->ensemble) job->replicas = 1;
  return RC_OK;
}

static rc_status read_list(hid_t task, const char *key, char **text, const char **names,
                           int *count) {
  RC_TRY(rc_h5_get_text(task, key, text));
  for (char *rest = *text; rest && *rest && *count < RC_MAX_DIMENSION;)
    names[(*count)++] = strsep(&rest, "\n");
  RC_REQUIRE(*count > 0, RC_BAD_INPUT, "the task's '%s' are damaged", key);
  return RC_OK;
}

static rc_status read_names(rc_forecast_job *job) {
  RC_TRY(read_list(job->task_group, "components", &job->name_text, job->names, &job->dimension));
  return read_list(job->task_group, signal_of(job)->targets ? "targets" : "components",
                   &job->target_text, job->output_names, &job->outputs);
}

/* Appends rows to the history, of which only the last ones are kept. */
static rc_status remember(rc_forecast_job *job, const double *values, size_t rows) {
  const size_t dimension = job->dimension, room = ample_history(job);
  if (!job->history) RC_ALLOCATE(job->history, room * dimension);
  const size_t added = RC_MIN(rows, room), had = job->plan.history_rows;
  const size_t kept = RC_MIN(had, room - added);
  memmove(job->history, job->history + (had - kept) * dimension, kept * dimension * sizeof *values);
  memcpy(job->history + kept * dimension, values + (rows - added) * dimension,
         added * dimension * sizeof *values);
  job->plan.history = job->history;
  job->plan.history_rows = (int)(kept + added);
  return RC_OK;
}

/* Stored states lie on different orbits, whose median would forecast nothing. */
static rc_status join_first_orbit(rc_forecast_job *job) {
  uint32_t attempt;
  RC_SCOPED(rc_source_release) rc_source *source = NULL;
  RC_SCOPED(rc_signal_release) rc_signal signal = {0};
  RC_TRY(rc_h5_read_slab(
      job->point, (rc_slab){"replicas/attempt", H5T_NATIVE_UINT32, {0}, RC_SHAPE(1)}, &attempt));
  RC_TRY(rc_source_create(signal_of(job), &job->settings.protocol, job->task, NULL, &source));
  const rc_source_info *info = rc_source_about(source);
  RC_REQUIRE(info->dimension == job->dimension, RC_BAD_INPUT,
             "the task's 'components' are damaged");
  RC_TRY(rc_source_draw(source, attempt, &signal));
  const size_t rows = (size_t)info->training_steps + rc_warm_start_steps(&job->settings);
  rc_units_restore(&(rc_units){signal.scale, signal.offset, signal_of(job)->shift}, job->dimension,
                   rows, signal.values);
  fprintf(stderr, "Each replica learned from its own orbit; all now continue that of replica 0.\n");
  return remember(job, signal.values, rows);
}

static rc_status load_series(const rc_forecast_job *job, int task, rc_stored_series *series) {
  RC_TRY(rc_stored_series_load(job->point, &job->settings, task, series));
  RC_REQUIRE(series->info->dimension == job->dimension, RC_BAD_INPUT,
             "the stored series is damaged");
  return RC_OK;
}

/* Starts where the study left off: after its training, or, for an input that continues a measured
 * series, after the last row that the study used. */
static rc_status continue_study(rc_forecast_job *job, bool has_input) {
  const rc_signal_spec *spec = signal_of(job);
  if (!spec->file)
    return job->replicas > 1 && !job->settings.protocol.shared_series ? join_first_orbit(job)
                                                                      : RC_OK;
  RC_SCOPED(rc_stored_series_release) rc_stored_series series = {0};
  RC_TRY(load_series(job, job->task, &series));
  const rc_pieces *record = series.record;
  if (has_input) {
    const struct rc_piece *last = &record->pieces[record->count - 1];
    const size_t end = spec->last_row ? (size_t)spec->last_row : series.table.rows;
    RC_REQUIRE((size_t)last->origin + last->rows.count == end, RC_BAD_INPUT,
               "the study's series has a gap near its end, so nothing continues it");
    fprintf(stderr, "The input is taken to follow row %zu of the study's series.\n", end);
    const int stop = last->rows.first + last->rows.count; /* row by row, to pass over any targets */
    for (int row = RC_MAX(last->rows.first, stop - ample_history(job)); row < stop; row++)
      RC_TRY(remember(job, record->values + (size_t)row * series.table.columns, 1));
    return RC_OK;
  }
  fprintf(
      stderr, "Step 1 predicts row %d of the study's series.\n",
      rc_pieces_origin(record, series.info->training_steps + rc_warm_start_steps(&job->settings)) +
          1);
  return RC_OK;
}

/* If the header has all the components, takes those, in their order. */
static void pick_by_name(const rc_forecast_job *job, rc_table *table) {
  int place[RC_MAX_DIMENSION];
  if (!table->names || table->columns < job->dimension) return;
  for (int i = 0; i < job->dimension; i++) {
    place[i] = -1;
    for (int j = 0; j < table->columns; j++)
      if (strcmp(table->names[j], job->names[i]) == 0) place[i] = place[i] == -1 ? j : -2;
    if (place[i] < 0) return;
  }
  for (size_t t = 0; t < table->rows; t++) {
    double row[RC_MAX_DIMENSION];
    for (int i = 0; i < job->dimension; i++) row[i] = table->values[t * table->columns + place[i]];
    memcpy(table->values + t * job->dimension, row, job->dimension * sizeof *row);
  }
  char *names[RC_MAX_DIMENSION];
  for (int i = 0; i < job->dimension; i++)
    names[i] = table->names[place[i]], table->names[place[i]] = NULL;
  for (int j = 0; j < table->columns; j++) free(table->names[j]);
  memcpy(table->names, names, job->dimension * sizeof *names);
  table->columns = job->dimension;
}

static rc_status split_off_targets(rc_forecast_job *job) {
  const size_t rows = job->input.rows, inputs = job->dimension, targets = job->outputs;
  job->targets = (rc_table){.rows = rows, .columns = job->outputs};
  RC_ALLOCATE(job->targets.values, rows * targets);
  rc_split_columns(job->input.values, rows, inputs, targets, job->targets.values);
  job->input.columns = job->dimension;
  return RC_OK;
}

/* The input need not hold them. They are found by name or, in a table that has none and is read as
 * the study's was, in their place. */
static rc_status read_targets(const char *path, const char *chosen, int last,
                              rc_forecast_job *job) {
  if (!job->input.names) {
    rc_signal_spec spec = *signal_of(job);
    spec.file = path, spec.missing = NULL, spec.first_row = 0, spec.last_row = last;
    RC_SCOPED(rc_table_release) rc_table both = {0};
    if (chosen || !signal_of(job)->file || rc_task_file_load(&spec, path, &both) != RC_OK ||
        both.columns != job->dimension + job->outputs)
      return RC_OK;
    const rc_table inputs = job->input;
    job->input = both;
    both = inputs;
    return split_off_targets(job);
  }
  RC_AUTO char *list = NULL;
  size_t size = 1;
  for (int i = 0; i < job->outputs; i++) size += strlen(job->output_names[i]) + 3;
  RC_ALLOCATE(list, size);
  for (int i = 0; i < job->outputs; i++) rc_append(list, size, ",", "\"%s\"", job->output_names[i]);
  const rc_table_request request = {.columns = list, .keep_gaps = true};
  return rc_table_load(path, request, &job->targets) == RC_FAILED ? RC_FAILED : RC_OK;
}

static rc_status read_input(const char *path, const char *chosen, int last, rc_forecast_job *job) {
  const char *study_columns = signal_of(job)->file ? signal_of(job)->columns : NULL;
  const rc_table_request request = {
      .columns = chosen ? chosen : study_columns, .last_row = last, .plain_gaps = true};
  const rc_status status = rc_table_load(path, request, &job->input);
  RC_REQUIRE(status == RC_OK, status, "%s%s", rc_error_message(),
             !chosen && study_columns ? " (without --columns, the study's columns are read)" : "");
  rc_table_print_note(path, &job->input);
  if (!request.columns && job->dimension == 1) rc_table_stand_upright(&job->input);
  if (!chosen) pick_by_name(job, &job->input);
  if (signal_of(job)->targets) RC_TRY(read_targets(path, chosen, last, job));
  const int columns = job->input.columns;
  RC_REQUIRE(columns == job->dimension, RC_BAD_INPUT,
             "%s gives %d columns, and the networks take %d; choose them with --columns", path,
             columns, job->dimension);
  RC_REQUIRE(job->input.rows <= INT_MAX, RC_BAD_INPUT, "%s has more than %d rows", path, INT_MAX);
  return RC_OK;
}

static rc_status read_rows(const char *text, int rows, int *first, int *last) {
  RC_REQUIRE(rc_parse_rows(text, first, last), RC_BAD_INPUT,
             "--rows takes FIRST:LAST with 1 <= FIRST <= LAST, not '%s'", text);
  if (!*first) *first = 1;
  if (!*last) *last = rows;
  RC_REQUIRE(*first <= *last && *last <= rows, RC_BAD_INPUT,
             "--rows %s does not lie within the input's %d rows", text, rows);
  return RC_OK;
}

/* Of every task, and up to the target of the last training step. */
static rc_status find_trained_rows(rc_forecast_job *job) {
  RC_ALLOCATE(job->trained, job->input.rows);
  for (int task = 0; task < job->settings.task_count; task++) {
    const rc_signal_spec *spec = &job->settings.tasks[task].signal;
    if (!spec->file) continue;
    RC_SCOPED(rc_stored_series_release) rc_stored_series series = {0};
    RC_TRY(load_series(job, task, &series));
    const rc_table input = {
        .rows = job->input.rows, .columns = job->dimension, .values = job->input.values};
    const rc_table known = {.rows = series.record->rows,
                            .columns = series.table.columns,
                            .values = (double *)series.record->values};
    rc_mark_trained_rows(&known, series.info->training_steps + !series.info->targets, &input,
                         job->trained);
  }
  return RC_OK;
}

/* The rows up to the last gap before row `first`. */
static int rows_before_gap(const rc_table *input, int first) {
  size_t at = (size_t)(first - 1) * input->columns;
  while (at > 0 && isfinite(input->values[at - 1])) at--;
  return (int)((at + input->columns - 1) / input->columns);
}

static rc_status find_truth(const char *missing, int last, rc_forecast_job *job) {
  job->truth = job->plan.observed;
  if (!signal_of(job)->targets) return RC_OK;
  RC_TRY(rc_table_mark_gaps(&job->targets, missing));
  const bool is_whole = job->targets.rows >= (size_t)last &&
                        rows_before_gap(&job->targets, last + 1) < job->first_row;
  job->truth = is_whole ? job->targets.values + (size_t)(job->first_row - 1) * job->outputs : NULL;
  if (!is_whole)
    fputs("The input does not hold the targets of all these rows, so no error is measured.\n",
          stderr);
  return RC_OK;
}

static rc_status follow_input(const rc_arguments *arguments, const char *path,
                              rc_forecast_job *job) {
  const char *rows = rc_argument(arguments, "rows") ?: ":";
  const char *missing = rc_argument(arguments, "missing") ?: signal_of(job)->missing;
  const int washout = RC_MAX(job->settings.protocol.washout, 1);
  int first, last;
  RC_TRY(read_rows(rows, INT_MAX, &first, &last));
  RC_TRY(read_input(path, rc_argument(arguments, "columns"), last, job));
  RC_TRY(read_rows(rows, (int)job->input.rows, &first, &last));
  RC_TRY(rc_table_mark_gaps(&job->input, missing));
  const int skipped = rows_before_gap(&job->input, first);
  RC_TRY(rc_table_check_series(path, &job->input, skipped + 1, last, missing));
  if (!skipped && rc_argument(arguments, "continues")) {
    RC_TRY(continue_study(job, true));
  } else if (first <= skipped + washout) {
    RC_REQUIRE(!skipped || last > skipped + washout, RC_BAD_INPUT,
               "the %d rows after the gap in row %d of %s only wash out the networks' state, which "
               "leaves none to predict",
               washout, skipped, path);
    RC_REQUIRE(last > washout, RC_BAD_INPUT,
               "the first %d rows of %s only wash out the networks' state, which leaves none to "
               "predict; if it follows the study's series, add --continues",
               washout, path);
    fprintf(stderr, "Rows %d to %d wash out the state, and are not predicted%s.\n", skipped + 1,
            skipped + washout, skipped ? "" : " (see --continues)");
    first = skipped + washout + 1;
  }
  RC_TRY(find_trained_rows(job));
  job->first_row = first;
  job->plan.observed = job->input.values + (size_t)(first - 1) * job->dimension;
  job->plan.observed_rows = last - first + 1;
  RC_TRY(find_truth(missing, last, job));
  return remember(job, job->input.values + (size_t)skipped * job->dimension, first - 1 - skipped);
}

rc_status rc_forecast_job_prepare(const rc_arguments *arguments, rc_forecast_job *job) {
  static const char *const ABOUT_INPUT[] = {"columns", "rows", "missing", "continues"};
  const char *input = rc_argument(arguments, "input");
  for (int i = 0; i < RC_COUNT(ABOUT_INPUT); i++)
    RC_REQUIRE(input || !rc_argument(arguments, ABOUT_INPUT[i]), RC_BAD_INPUT, "--%s needs --input",
               ABOUT_INPUT[i]);
  job->plan.closed_steps = input ? 0 : DEFAULT_STEPS;
  RC_TRY(rc_argument_integer(arguments, "steps", !input, MOST_STEPS, &job->plan.closed_steps));
  RC_TRY(choose_networks(arguments, job));
  RC_TRY(read_names(job));
  RC_REQUIRE(!signal_of(job)->targets || !job->plan.closed_steps, RC_BAD_INPUT,
             "the networks of %s infer targets from inputs, and cannot go on alone: give --input, "
             "and no --steps",
             job->result.path);
  return input ? follow_input(arguments, input, job) : continue_study(job, false);
}

rc_status rc_forecast_job_baselines(const rc_forecast_job *job, rc_baselines *baselines) {
  const rc_forecast_plan *plan = &job->plan;
  const bool *skipped = job->trained + job->first_row - 1;
  *baselines = (rc_baselines){NAN, NAN, 0};
  if (plan->history_rows == 0 || signal_of(job)->targets) return RC_OK;
  if (!signal_of(job)->file)
    return rc_baselines_measure(plan->history, plan->history_rows, job->dimension, plan, skipped,
                                baselines);
  RC_SCOPED(rc_stored_series_release) rc_stored_series series = {0};
  RC_TRY(load_series(job, job->task, &series));
  const rc_signal signal = rc_recorded_signal(series.source);
  return rc_baselines_trained_on(series.info, &signal, job->settings.protocol.washout, plan,
                                 skipped, baselines);
}

void rc_forecast_job_release(rc_forecast_job *job) {
  free(job->history);
  free(job->trained);
  free(job->name_text);
  free(job->target_text);
  rc_table_release(&job->targets);
  rc_table_release(&job->input);
  rc_h5_release(&job->task_group);
  rc_h5_release(&job->point);
  rc_result_release(&job->result);
}
