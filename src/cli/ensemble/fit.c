/* rc_ensemble fit: the analysis of a stored ensemble, or of sizes from anywhere. */
#include "cli/ensemble/fit.h"

#include <fnmatch.h>

#include "cli/ensemble/analysis_print.h"
#include "cli/ensemble/commands.h"
#include "fit/uncertainty.h"
#include "table/table.h"

rc_status rc_read_fit_options(const rc_arguments *arguments, rc_fit_request *request) {
  const char *range = rc_argument(arguments, "range");
  if (range) RC_TRY_IN(rc_fit_range_parse(range, &request->range), "--range");
  int seed = -1;
  RC_TRY(rc_argument_integer(arguments, "seed", 0, INT32_MAX, &seed));
  if (seed >= 0) request->seed = seed;
  return rc_argument_integer(arguments, "resamples", 0, RC_MOST_RESAMPLES, &request->resamples);
}

/* `task` is NULL for a table. */
static rc_status report(const rc_arguments *arguments, const char *task,
                        const rc_analysis *analysis) {
  RC_REQUIRE(analysis->conclusion != RC_NO_FIT, RC_BAD_INPUT, "%s: %s", arguments->operands[0],
             analysis->verdict);
  if (rc_argument(arguments, "json")) {
    json_t *json = rc_analysis_json(analysis);
    if (task) json_object_set_new(json, "task", json_string(task));
    return rc_json_print(json);
  }
  if (task) printf("Task %s\n", task);
  rc_analysis_print(stdout, analysis, task ? "  " : "");
  return RC_OK;
}

static rc_status fit_result(const rc_arguments *arguments) {
  const char *path = arguments->operands[0];
  RC_REQUIRE(!rc_argument(arguments, "columns"), RC_BAD_INPUT,
             "--columns is for a table; name a dataset of %s as FILE:/dataset", path);
  int point = -1;
  RC_TRY(rc_argument_integer(arguments, "point", 0, INT32_MAX, &point));
  RC_SCOPED(rc_result_release) rc_result result = {0};
  RC_SCOPED(rc_stored_histograms_release) rc_stored_histograms task = {0};
  RC_TRY(rc_result_open_for_fits(path, &result));
  RC_TRY(rc_result_load_histograms(&result, point, rc_argument(arguments, "task"), &task));
  RC_TRY(rc_read_fit_options(arguments, &task.request));
  rc_analysis analysis;
  RC_TRY_IN(rc_analyse_ensemble(task.histograms, task.request.range, task.request.resamples,
                                task.request.seed, &analysis),
            path);
  return report(arguments, task.name, &analysis);
}

static rc_status fit_table(const rc_arguments *arguments) {
  const char *path = arguments->operands[0];
  rc_fit_request request = {.range = {.automatic = true}, .resamples = 1000, .seed = 1};
  RC_TRY(rc_read_fit_options(arguments, &request));
  RC_SCOPED(rc_table_release) rc_table table = {0};
  const char *columns = rc_argument(arguments, "columns");
  RC_TRY(rc_table_load(path, (rc_table_request){.columns = columns, .unordered = true}, &table));
  rc_table_print_note(path, &table);
  RC_REQUIRE(!rc_argument(arguments, "task") && !rc_argument(arguments, "point"), RC_BAD_INPUT,
             "--task and --point are for a result, and %s is a table", path);
  rc_size_list list;
  RC_REQUIRE(fnmatch("*:*tasks/*histogram", path, 0) != 0, RC_BAD_INPUT,
             "%s holds counts, not sizes; give the result itself, with --task", path);
  RC_TRY_IN(rc_sizes_in(&table, columns, &list), path);
  rc_analysis analysis;
  RC_TRY_IN(rc_analyse_sizes(&list, request.range, request.resamples, request.seed, &analysis),
            path);
  return report(arguments, NULL, &analysis);
}

static rc_status run(const rc_arguments *arguments) {
  return rc_h5_is_hdf5(arguments->operands[0]) ? fit_result(arguments) : fit_table(arguments);
}

const rc_command rc_command_fit = {
    .name = "fit",
    .operands = "FILE",
    .summary = "Fits and tests a power law: on a result, a list of sizes, or sizes and counts.",
    .fewest_operands = 1,
    .most_operands = 1,
    .options = {{"range", 0, "RANGE", "LO:HI, LO:, auto or auto: (default: the task's, or auto:)"},
                {"task", 0, "NAME", "the task of a result, or switch (default: the first)"},
                {"columns", 0, "LIST", "a table's column of sizes, or of sizes and of counts"},
                RC_FIT_OPTIONS},
    .run = run,
};
