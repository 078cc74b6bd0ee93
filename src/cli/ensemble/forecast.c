/* rc_ensemble forecast: what the stored networks predict, as CSV. */
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "cli/ensemble/commands.h"
#include "cli/ensemble/forecast_job.h"
#include "table/table.h"

static const double DEFAULT_BAND = 90; /* percent */
static const double MOST_VALUES = 250e6;

/* One network is in memory at a time. */
static rc_status run_network(const rc_forecast_job *job, int replica, double *forecast) {
  RC_SCOPED(rc_reservoir_release) rc_reservoir *reservoir = NULL;
  RC_TRY(rc_result_load_network(job->point, &job->settings, replica, job->task, &reservoir));
  RC_REQUIRE(reservoir->network.inputs == job->dimension, RC_BAD_INPUT,
             "the task's 'components' do not match its networks");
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

static rc_status print_heading(const char *name, const char *suffix) {
  RC_AUTO char *text = NULL;
  RC_ALLOCATE(text, strlen(name) + strlen(suffix) + 1);
  stpcpy(stpcpy(text, name), suffix);
  putchar(',');
  rc_csv_write_text(stdout, text);
  return RC_OK;
}

static rc_status print_table(const rc_forecast_job *job, const rc_band *band) {
  const bool has_input = job->first_row > 0;
  fputs(has_input ? "row" : "step", stdout);
  for (int i = 0; i < job->dimension; i++) {
    RC_TRY(print_heading(job->names[i], ""));
    if (job->ensemble) RC_TRY(print_heading(job->names[i], "_low"));
    if (job->ensemble) RC_TRY(print_heading(job->names[i], "_high"));
    if (has_input) RC_TRY(print_heading(job->names[i], "_observed"));
  }
  putchar('\n');
  for (size_t t = 0, at = 0; t < rc_forecast_rows(&job->plan); t++) {
    printf("%zu", t + (has_input ? job->first_row : 1));
    for (int i = 0; i < job->dimension; i++, at++) {
      printf(",%.15g", band->median[at]);
      if (job->ensemble) printf(",%.15g,%.15g", band->low[at], band->high[at]);
      if (t < (size_t)job->plan.observed_rows)
        printf(",%.15g", job->plan.observed[at]);
      else if (has_input)
        putchar(',');
    }
    putchar('\n');
  }
  return RC_OK;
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
  const size_t width = job->dimension;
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
  if (!job->first_row) return RC_OK;
  RC_ALLOCATE(observed, size);
  RC_ALLOCATE(predicted, size);
  RC_ALLOCATE(errors, job->replicas);
  const rc_forecast_plan held_out = {
      .observed = observed, .observed_rows = keep_held_out(job, job->plan.observed, observed)};
  if (held_out.observed_rows < job->plan.observed_rows) {
    fputs("Rows ", stderr);
    print_rows(job, true);
    fprintf(stderr, " were trained on, so %s.\n",
            held_out.observed_rows ? "the error is of the held-out rows alone"
                                   : "none is held out to measure an error on");
  }
  keep_held_out(job, band->median, predicted);
  const double joint = rc_forecast_error(&held_out, job->dimension, predicted);
  if (isnan(joint)) return RC_OK;
  for (int k = 0; k < job->replicas; k++) {
    keep_held_out(job, forecasts + k * size, predicted);
    errors[k] = rc_forecast_error(&held_out, job->dimension, predicted);
  }
  RC_TRY(rc_band_create(errors, job->replicas, 1, 1, &spread));
  fputs("One-step RMSE/sd on rows ", stderr);
  print_rows(job, false);
  fputs(": ", stderr);
  if (job->ensemble)
    fprintf(stderr, "median replica %.4g (best %.4g, worst %.4g), ensemble of %d %.4g\n",
            *spread.median, *spread.low, *spread.high, job->replicas, joint);
  else
    fprintf(stderr, "%.4g\n", joint);
  return RC_OK;
}

static rc_status forecast(const rc_arguments *arguments) {
  double percent = DEFAULT_BAND;
  RC_TRY(rc_argument_real(arguments, "band", 0, 100, &percent));
  RC_SCOPED(rc_forecast_job_release) rc_forecast_job job = {0};
  RC_TRY(rc_forecast_job_prepare(arguments, &job));
  const size_t size = rc_forecast_rows(&job.plan) * job.dimension;
  RC_REQUIRE((double)size * (job.replicas + 3) <= MOST_VALUES, RC_BAD_INPUT,
             "%zu rows from %d networks need more than %g GB; ask for fewer rows or one --replica",
             rc_forecast_rows(&job.plan), job.replicas, MOST_VALUES * sizeof(double) / 1e9);
  RC_AUTO double *forecasts = NULL;
  RC_SCOPED(rc_band_release) rc_band band = {0};
  RC_ALLOCATE(forecasts, job.replicas * size);
  RC_TRY_IN(run_networks(&job, size, forecasts), job.result.path);
  RC_TRY(rc_band_create(forecasts, job.replicas, size, percent / 100, &band));
  RC_TRY(print_table(&job, &band));
  fflush(stdout); /* so that a terminal shows the errors last */
  if (job.ensemble && job.replicas == 1)
    fputs("The result stores one network, so the band has no width; output.networks keeps more.\n",
          stderr);
  return report_errors(&job, forecasts, size, &band);
}

const rc_command rc_command_forecast = {
    .name = "forecast",
    .operands = "RESULT.h5",
    .summary = "Forecast with the stored networks, in closed loop or one step ahead; prints CSV.",
    .fewest_operands = 1,
    .most_operands = 1,
    .options =
        {
            {"replica", 0, "K", "one network, from 0 (default: the median of all, with a band)"},
            {"band", 0, "PERCENT", "the central share of networks within the band (default 90)"},
            {"task", 0, "NAME", "the task to recall (default: the first)"},
            {"point", 0, "P", "the point of a sweep, from 0"},
            {"steps", 0, "N", "closed-loop steps (default 500; after an input, 0)"},
            {"input", 0, "SERIES", "predict each of its rows from the rows before it"},
            {"columns", 0, "LIST", "the input's columns (default: as in the study)"},
            {"rows", 0, "FIRST:LAST", "the rows to predict; earlier ones prepare the state"},
            {"missing", 0, "VALUE",
             "the input's code for a gap, or none (default: as in the study)"},
            {"continues", 0, NULL, "the input's first row follows the study's series"},
        },
    .run = forecast,
};
