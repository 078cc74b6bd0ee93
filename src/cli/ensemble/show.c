/* rc_ensemble show: a result's summary, and its tables as CSV. */
#include <inttypes.h>
#include <math.h>

#include "cli/ensemble/analysis_print.h"
#include "cli/ensemble/commands.h"
#include "cli/ensemble/summary.h"
#include "table/table.h"

static void print_sizes(const rc_point_summary *summary) {
  printf("task,s,count,p");
  for (rc_condition control = RC_TRAINED + 1; control < RC_CONDITIONS; control++)
    printf(",%s_count,%s_p", rc_conditions[control].group, rc_conditions[control].group);
  printf("\n");
  for (const struct rc_recall_summary *recall = summary->recalls;
       recall < summary->recalls + summary->recall_count; recall++) {
    for (int s = 1; s <= summary->settings.reservoir.nodes; s++) {
      bool any = false;
      for (rc_condition each = 0; each < RC_CONDITIONS; each++) {
        const rc_column *sizes = &recall->columns.of[each][RC_CLUSTER_SIZES];
        any |= s < sizes->length && sizes->values[s] != 0;
      }
      if (!any) continue;
      rc_csv_write_text(stdout, recall->name);
      printf(",%d", s);
      for (rc_condition each = 0; each < RC_CONDITIONS; each++) {
        const rc_column *sizes = &recall->columns.of[each][RC_CLUSTER_SIZES];
        s < sizes->length ? printf(",%.0f,%.17g", sizes->values[s], sizes->p[s]) : printf(",,");
      }
      printf("\n");
    }
  }
}

/* A scalar has its column even if it was not measured; a vector has NAME_0, NAME_1, ... */
static int column_count(const rc_point_summary *summary, int row) {
  if (rc_measurements[row].combination != RC_EACH_ATTEMPT) return 0;
  int most = !rc_measurements[row].vector;
  for (int recall = 0; recall < summary->recall_count; recall++)
    most = RC_MAX(most, summary->recalls[recall].columns.of[RC_TRAINED][row].length);
  return most;
}

static void print_attempts(const rc_point_summary *summary) {
  printf("task,attempt,accepted,reason");
  for (int row = 0; row < rc_measurement_count; row++)
    for (int i = 0; i < column_count(summary, row); i++)
      printf(rc_measurements[row].vector ? ",%s_%d" : ",%s", rc_measurements[row].name, i);
  printf("\n");
  for (const struct rc_recall_summary *recall = summary->recalls;
       recall < summary->recalls + summary->recall_count; recall++)
    for (size_t attempt = 0; attempt < (size_t)summary->attempts; attempt++) {
      rc_csv_write_text(stdout, recall->name);
      printf(",%zu,%" PRId32 ",%s", attempt, summary->accepted[attempt],
             rc_reasons[summary->reasons[attempt]].name);
      for (int row = 0; row < rc_measurement_count; row++)
        for (int i = 0; i < column_count(summary, row); i++) {
          const rc_column *column = &recall->columns.of[RC_TRAINED][row];
          const double value =
              i < column->length ? column->values[attempt * column->length + i] : NAN;
          printf(isnan(value) ? "," : ",%.17g", value);
        }
      printf("\n");
    }
}

static rc_status print_csv(const rc_result *result, int point, bool attempts) {
  int complete_points;
  if (point < 0 && !attempts && rc_study_axis_count(result->study) > 0)
    return rc_print_points_table(result, true, &complete_points);
  RC_SCOPED(rc_point_summary_release) rc_point_summary summary = {0};
  RC_H5 hid_t group = 0;
  RC_TRY(rc_result_open_point(result, point, &group, &summary.settings)); /* for its refusals */
  RC_TRY(rc_point_summary_read(result, RC_MAX(point, 0), &summary));
  (attempts ? print_attempts : print_sizes)(&summary);
  return RC_OK;
}

static rc_status show(const rc_arguments *arguments) {
  const bool attempts = rc_argument(arguments, "attempts"),
             csv = attempts || rc_argument(arguments, "csv"), json = rc_argument(arguments, "json");
  const bool config = rc_argument(arguments, "config");
  RC_REQUIRE(csv + json + config <= 1, RC_BAD_INPUT, "choose one of --json, --csv and --config");
  int point = -1, complete_points;
  RC_TRY(rc_argument_integer(arguments, "point", 0, INT32_MAX, &point));
  RC_SCOPED(rc_result_release) rc_result result = {0};
  RC_TRY(rc_result_open(arguments->operands[0], &result));
  if (csv) return print_csv(&result, point, attempts);
  if (config) {
    RC_AUTO char *text = NULL;
    RC_TRY(rc_study_text(result.study, &text));
    fputs(text, stdout);
    return RC_OK;
  }
  if (!json) return rc_summary_print(&result, point, &complete_points);
  json_auto_t *summary = NULL;
  RC_TRY(rc_summary_json(&result, point, &summary));
  return rc_json_print(json_incref(summary));
}

const rc_command rc_command_show = {
    .name = "show",
    .operands = "RESULT.h5",
    .summary = "Print a result's summary, or the table of a sweep's points.",
    .fewest_operands = 1,
    .most_operands = 1,
    .options = {{"point", 0, "P", "one point of a sweep"},
                {"json", 0, NULL, "the summary, p(s) and the attempts as JSON"},
                {"csv", 0, NULL, "p(s), or a sweep's points, as CSV"},
                {"attempts", 0, NULL, "the table of attempts as CSV"},
                {"config", 0, NULL, "the resolved study, as a study file"}},
    .run = show};
