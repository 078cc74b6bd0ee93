/* rc_ensemble forecast: what the stored networks predict, or how a series goes on, as CSV. */
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "cli/ensemble/commands.h"
#include "cli/ensemble/forecast_job.h"
#include "cli/ensemble/forecast_print.h"
#include "cli/ensemble/forecast_series.h"

static const double DEFAULT_BAND = 90; /* percent */
static const double MOST_VALUES = 250e6;

/* One network is in memory at a time. */
static rc_status run_network(const rc_forecast_job *job, int replica, double *forecast) {
  RC_SCOPED(rc_reservoir_release) rc_reservoir *reservoir = NULL;
  RC_TRY(rc_result_load_network(job->point, &job->settings, replica, job->task, &reservoir));
  RC_REQUIRE(reservoir->network.inputs == job->dimension &&
                 reservoir->network.outputs == job->outputs,
             RC_BAD_INPUT, "the task's 'components' do not match its networks");
  return rc_forecast_run(reservoir, &job->plan, forecast);
}

static rc_status run_networks(const rc_forecast_job *job, size_t size, double *forecasts) {
  const bool watched = job->replicas > 1 && isatty(STDERR_FILENO);
  rc_status status = RC_OK;
  for (int k = 0; k < job->replicas && status == RC_OK; k++) {
    if (watched) fprintf(stderr, "\rnetwork %d of %d", k + 1, job->replicas);
    status = run_network(job, job->first_replica + k, forecasts + k * size);
  }
  if (watched) fputs("\r\033[K", stderr);
  return status;
}

/* The predicted rows of the input that were trained on, or the others, as "1 to 5, 9 to 12". */
static void print_rows(const rc_forecast_job *job, bool trained) {
  const int end = job->first_row + job->plan.observed_rows;
  const char *separator = "";
  for (int row = job->first_row, next; row < end; row = next) {
    for (next = row; next < end && job->trained[next - 1] == job->trained[row - 1];) next++;
    if (job->trained[row - 1] != trained) continue;
    fprintf(stderr, "%s%d to %d", separator, row, next - 1);
    separator = ", ";
  }
}

/* Copies the held-out rows of `values`, which has a row for each prediction. */
static int keep_held_out(const rc_forecast_job *job, const double *values, double *kept) {
  const size_t width = job->outputs;
  int count = 0;
  for (int t = 0; t < job->plan.observed_rows; t++)
    if (!job->trained[job->first_row - 1 + t])
      memcpy(kept + width * count++, values + width * t, width * sizeof *kept);
  return count;
}

static rc_status report_errors(const rc_forecast_job *job, const double *forecasts, size_t size,
                               const rc_band *band) {
  RC_AUTO double *observed = NULL, *predicted = NULL, *errors = NULL;
  RC_SCOPED(rc_band_release) rc_band spread = {0};
  if (!job->truth) return RC_OK;
  RC_ALLOCATE(observed, size);
  RC_ALLOCATE(predicted, size);
  RC_ALLOCATE(errors, job->replicas);
  const rc_forecast_plan held_out = {.observed = observed,
                                     .observed_rows = keep_held_out(job, job->truth, observed)};
  if (held_out.observed_rows < job->plan.observed_rows) {
    fputs("Rows ", stderr);
    print_rows(job, true);
    fprintf(stderr, " were trained on, so %s.\n",
            held_out.observed_rows ? "the error is of the held-out rows alone"
                                   : "none is held out to measure an error on");
  }
  keep_held_out(job, band->median, predicted);
  const double joint = rc_forecast_error(&held_out, job->outputs, predicted);
  if (isnan(joint)) return RC_OK;
  for (int k = 0; k < job->replicas; k++) {
    keep_held_out(job, forecasts + k * size, predicted);
    errors[k] = rc_forecast_error(&held_out, job->outputs, predicted);
  }
  RC_TRY(rc_band_create(errors, job->replicas, 1, 1, &spread));
  fprintf(stderr, "%s RMSE/sd on rows ", rc_has_targets(&job->settings) ? "Targets'" : "One-step");
  print_rows(job, false);
  fputs(": ", stderr);
  if (job->ensemble)
    fprintf(stderr, "median replica %.4g (best %.4g, worst %.4g), ensemble of %d %.4g\n",
            *spread.median, *spread.low, *spread.high, job->replicas, joint);
  else
    fprintf(stderr, "%.4g\n", joint);
  rc_baselines baselines;
  RC_TRY(rc_forecast_job_baselines(job, &baselines));
  if (!isnan(baselines.linear)) rc_print_baselines(stderr, joint, &baselines);
  return RC_OK;
}

static rc_status forecast_result(const rc_arguments *arguments, double share) {
  RC_SCOPED(rc_forecast_job_release) rc_forecast_job job = {0};
  RC_TRY(rc_forecast_job_prepare(arguments, &job));
  const size_t size = rc_forecast_rows(&job.plan) * job.outputs;
  RC_REQUIRE((double)size * (job.replicas + 3) <= MOST_VALUES, RC_BAD_INPUT,
             "%zu rows from %d networks need more than %g GB; ask for fewer rows or one --replica",
             rc_forecast_rows(&job.plan), job.replicas, MOST_VALUES * sizeof(double) / 1e9);
  RC_AUTO double *forecasts = NULL;
  RC_SCOPED(rc_band_release) rc_band band = {0};
  RC_ALLOCATE(forecasts, job.replicas * size);
  RC_TRY_IN(run_networks(&job, size, forecasts), job.result.path);
  RC_TRY(rc_band_create(forecasts, job.replicas, size, share, &band));
  rc_forecast_plan shown = job.plan;
  shown.observed = job.truth;
  const rc_forecast_table table = {.dimension = job.outputs,
                                   .names = job.output_names,
                                   .plan = &shown,
                                   .first_row = job.first_row,
                                   .has_band = job.ensemble};
  RC_TRY(rc_print_forecast(&table, &band));
  if (job.ensemble && job.replicas == 1)
    fputs("The result stores one network, so the band has no width; output.networks keeps more.\n",
          stderr);
  return report_errors(&job, forecasts, size, &band);
}

/* A dataset is named as FILE:/dataset, so an HDF5 file as a whole is meant as a result. */
static bool is_result(const char *path) {
  const char *extension = strrchr(path, '.');
  return (extension && !strcmp(extension, ".h5")) || rc_h5_is_hdf5(path);
}

static rc_status forecast(const rc_arguments *arguments) {
  static const char *const ABOUT_RESULTS[] = {"replica", "task", "point", "input", "continues"};
  const char *path = arguments->operands[0];
  double percent = DEFAULT_BAND;
  RC_TRY(rc_argument_real(arguments, "band", 0, 100, &percent));
  if (is_result(path)) return forecast_result(arguments, percent / 100);
  for (int i = 0; i < RC_COUNT(ABOUT_RESULTS); i++)
    RC_REQUIRE(!rc_argument(arguments, ABOUT_RESULTS[i]), RC_BAD_INPUT,
               "--%s needs a result, and %s is none", ABOUT_RESULTS[i], path);
  return rc_forecast_series(arguments, percent / 100);
}

const rc_command rc_command_forecast = {
    .name = "forecast",
    .operands = "SERIES | RESULT.h5",
    .summary = "Learn a table and continue it, or run a result's stored networks; prints CSV.",
    .fewest_operands = 1,
    .most_operands = 1,
    .options =
        {
            {"steps", 0, "N", "closed-loop steps (default 500; with --rows or --input, 0)"},
            {"columns", 0, "LIST", "the table's columns (default: all, or as in the study)"},
            {"rows", 0, "FIRST:LAST", "the table's rows to predict, each from those before it"},
            {"band", 0, "PERCENT",
             "of the truth, or of a result's networks, within the band (default 90)"},
            {"missing", 0, "VALUE",
             "the table's code for a gap; none takes every number as it stands"},
            {"replica", 0, "K", "a result's one network, from 0 (default: the median of all)"},
            {"task", 0, "NAME", "a result's task to recall (default: the first)"},
            {"point", 0, "P", "the point of a sweep, from 0"},
            {"input", 0, "SERIES", "a table for a result's networks to follow"},
            {"continues", 0, NULL, "the input's first row follows the study's series"},
        },
    .run = forecast,
};
