/* rc_ensemble analyse: the signatures of criticality in any table of times by units. */
#include <string.h>

#include "cli/ensemble/analysis_print.h"
#include "cli/ensemble/commands.h"
#include "cli/ensemble/signatures_print.h"
#include "criticality/criticality_json.h"
#include "fit/uncertainty.h"
#include "result/criticality_file.h"
#include "table/table.h"

enum { TIMES_UNSAID = -1, TIMES_IN_ROWS, TIMES_IN_COLUMNS };

static rc_status read_spec(const rc_arguments *arguments, rc_recording_spec *spec) {
  rc_recording_options options = rc_recording_default_options();
  int rule = options.clusters.rule, seed = (int)options.seed;
  RC_TRY(rc_argument_real(arguments, "threshold", -1, 1, &options.clusters.threshold));
  RC_TRY(rc_argument_integer(arguments, "window", 2, INT32_MAX, &options.window));
  RC_TRY(rc_argument_choice(arguments, "rule", rc_cluster_rule_names, &rule));
  RC_TRY(rc_argument_real(arguments, "event-threshold", -100, 100, &options.event_threshold));
  RC_TRY(rc_argument_integer(arguments, "bin", 1, INT32_MAX, &options.bin));
  RC_TRY(rc_argument_integer(arguments, "lags", 2, INT32_MAX, &options.lags));
  RC_TRY(rc_argument_integer(arguments, "resamples", 0, RC_MOST_RESAMPLES, &options.resamples));
  RC_TRY(rc_argument_integer(arguments, "seed", 0, INT32_MAX, &seed));
  options.clusters.rule = rule;
  options.clusters.absolute = rc_argument(arguments, "absolute");
  options.seed = seed;
  options.only = rc_argument(arguments, "only");
  options.events = rc_argument(arguments, "events");
  options.range = rc_argument(arguments, "range");
  options.sizes = rc_argument(arguments, "sizes");
  options.durations = rc_argument(arguments, "durations");
  RC_TRY(rc_recording_spec_of(&options, spec));
  if (!rc_argument(arguments, "event-threshold")) return RC_OK;
  RC_REQUIRE(spec->events.kind != RC_EVENTS_COUNTS, RC_BAD_INPUT,
             "counts have no --event-threshold");
  spec->events.kind = RC_EVENTS_CROSSINGS;
  return RC_OK;
}

/* The rows that were chosen, within their table. */
typedef struct {
  const double *values;
  size_t rows;
  int columns;
} selection;

/* Bursts are the point of a recording, so the search for strays is kept to columns whose least
 * value looks like a code for a gap: -99, -999.9 and so on. */
static rc_status refuse_codes(const char *path, const rc_table *table, size_t first, size_t last) {
  RC_AUTO double *least = NULL;
  RC_ALLOCATE(least, table->columns);
  for (size_t row = first - 1; row < last; row++)
    for (int i = 0; i < table->columns; i++)
      least[i] = RC_MIN(least[i], table->values[row * table->columns + i]);
  for (int i = 0; i < table->columns; i++) {
    if (least[i] > -99 || pow(10, ceil(log10(-least[i]))) + least[i] > 1) continue;
    RC_AUTO double *values = NULL;
    RC_ALLOCATE(values, last);
    for (size_t row = 0; row < last; row++) values[row] = table->values[row * table->columns + i];
    char number[16], *name = table->names ? table->names[i] : number;
    snprintf(number, sizeof number, "%d", i + 1);
    const rc_table column = {last, 1, &name, values, .lines = table->lines};
    RC_TRY(rc_table_check_series(path, &column, (int)first, (int)last, NULL));
  }
  return RC_OK;
}

static rc_status read_rows(const rc_arguments *arguments, rc_table *table, selection *chosen) {
  const char *path = arguments->operands[0], *rows = rc_argument(arguments, "rows");
  rc_table_request request = {.columns = rc_argument(arguments, "columns")};
  RC_REQUIRE(!rows || rc_parse_rows(rows, &request.first_row, &request.last_row), RC_BAD_INPUT,
             "--rows takes FIRST:LAST, counted from 1, not '%s'", rows);
  RC_TRY(rc_table_load(path, request, table));
  rc_table_print_note(path, table);
  if (!request.columns && !rc_argument(arguments, "times")) rc_table_stand_upright(table);
  const size_t first = RC_MAX(request.first_row, 1);
  const size_t last = request.last_row ? (size_t)request.last_row : table->rows;
  RC_REQUIRE(first <= last && last <= table->rows, RC_BAD_INPUT,
             "%s: rows %zu:%zu do not lie within its %zu rows", path, first, last, table->rows);
  *chosen =
      (selection){table->values + (first - 1) * table->columns, last - first + 1, table->columns};
  const char *missing = rc_argument(arguments, "missing");
  if (!missing) return refuse_codes(path, table, first, last);
  RC_REQUIRE(rc_missing_is_none(missing), RC_BAD_INPUT, "--missing takes only none, not '%s'",
             missing);
  return RC_OK;
}

static rc_status transpose(selection *chosen, double **turned) {
  RC_ALLOCATE(*turned, chosen->rows * chosen->columns);
  for (int column = 0; column < chosen->columns; column++)
    for (size_t row = 0; row < chosen->rows; row++)
      (*turned)[column * chosen->rows + row] = chosen->values[row * chosen->columns + column];
  *chosen = (selection){*turned, chosen->columns, (int)chosen->rows};
  return RC_OK;
}

/* Reports are sent on, and should not tell where the table was kept. */
static const char *name_without_folders(const char *path) {
  const char *end = strstr(path, ":/");
  const char *slash = memrchr(path, '/', end ? (size_t)(end - path) : strlen(path));
  return slash ? slash + 1 : path;
}

static rc_status run(const rc_arguments *arguments) {
  const char *path = arguments->operands[0];
  rc_recording_spec spec;
  int times = TIMES_UNSAID;
  RC_TRY(read_spec(arguments, &spec));
  RC_TRY(rc_argument_choice(arguments, "times", (const char *[]){"rows", "columns", NULL}, &times));
  spec.rows_are_times = times != TIMES_UNSAID;
  RC_SCOPED(rc_output_release) rc_output output = {0};
  const bool stores = rc_argument(arguments, "output");
  if (stores) RC_TRY(rc_argument_output(arguments, &output));

  RC_SCOPED(rc_table_release) rc_table table = {0};
  RC_AUTO double *turned = NULL;
  selection chosen;
  RC_TRY(read_rows(arguments, &table, &chosen));
  if (times == TIMES_IN_COLUMNS) RC_TRY(transpose(&chosen, &turned));
  RC_SCOPED(rc_recording_analysis_release) rc_recording_analysis analysis = {0};
  RC_TRY_IN(rc_analyse_recording(chosen.values, chosen.rows, chosen.columns, &spec, &analysis),
            path);

  if (stores) {
    RC_TRY(rc_recording_write(output.temporary, name_without_folders(path), &analysis));
    RC_TRY(rc_output_commit(&output));
  }
  if (rc_argument(arguments, "json")) return rc_json_print(rc_recording_json(&analysis));
  rc_recording_print(stdout, path, &analysis);
  return RC_OK;
}

const rc_command rc_command_analyse = {
    .name = "analyse",
    .operands = "RECORDING",
    .summary = "Tests a table of times by units for the signatures of criticality.",
    .fewest_operands = 1,
    .most_operands = 1,
    .options = {{"output", 'o', "OUT.h5", "also store a file for fit, compare and rc_plot"},
                {"force", 0, NULL, "replace that file"},
                {"json", 0, NULL, "print JSON"},
                {"columns", 0, "LIST", "the table's columns, by name or number (default: all)"},
                {"rows", 0, "FIRST:LAST", "the table's rows, from 1 (default: all)"},
                {"missing", 0, "none", "take values like -9999 as they are"},
                {"times", 0, "WHERE", "rows (default), or columns if each row is a unit"},
                {"only", 0, "LIST", "some measures, by their names in the JSON (default: all)"},
                {"threshold", 0, "C", "the correlation of synchronous units (default: 0.98)"},
                {"absolute", 0, NULL, "units in opposite phase are synchronous too"},
                {"window", 0, "ROWS", "over which units are correlated (default: 150)"},
                {"rule", 0, "RULE", "of clusters: leader (default) or components"},
                {"range", 0, "RANGE", "of the cluster sizes fitted (default: auto)"},
                {"events", 0, "KIND", "counts, crossings, or auto: counts if the values can be"},
                {"event-threshold", 0, "Z", "of a crossing, in standard deviations (default: 2)"},
                {"bin", 0, "ROWS", "default: 1 for counts, else the mean time between events"},
                {"sizes", 0, "RANGE", "of the avalanches fitted: LO:HI, LO: or auto (default)"},
                {"durations", 0, "RANGE", "likewise, in bins"},
                {"lags", 0, "BINS", "the longest of the regression (default: 2.5 timescales)"},
                {"resamples", 0, "N", "of the clusters' fit (default: 1000)"},
                {"seed", 0, "N", "of those, and of the shifts (default: 1)"}},
    .run = run,
};
