/* rc_ensemble show: a result's summary, and its tables as CSV. */
#include <inttypes.h>
#include <math.h>

#include "cli/ensemble/analysis_print.h"
#include "cli/ensemble/commands.h"
#include "cli/ensemble/summary.h"
#include "table/table.h"

static rc_status print_sizes(const rc_point_summary *summary) {
  const int sizes = summary->settings.reservoir.nodes + 1;
  static const char *const columns[] = {"histogram", "p", "driven/histogram", "driven/p"};
  RC_AUTO double *values = NULL;
  RC_ALLOCATE(values, RC_COUNT(columns) * sizes);
  printf("task,s,count,p,driven_count,driven_p\n");
  for (const struct rc_recall_summary *recall = summary->recalls;
       recall < summary->recalls + summary->recall_count; recall++) {
    const bool driven = rc_h5_exists(recall->group, "driven");
    for (int column = 0; column < (driven ? 4 : 2); column++)
      RC_TRY(rc_h5_read(recall->group, columns[column], H5T_NATIVE_DOUBLE, RC_SHAPE(sizes),
                        values + column * sizes));
    for (int s = 1; s < sizes; s++) {
      if (values[s] == 0 && (!driven || values[2 * sizes + s] == 0)) continue;
      rc_csv_write_text(stdout, recall->name);
      printf(",%d,%.0f,%.17g", s, values[s], values[sizes + s]);
      printf(driven ? ",%.0f,%.17g\n" : ",,\n", values[2 * sizes + s], values[3 * sizes + s]);
    }
  }
  return RC_OK;
}

static rc_status print_attempts(const rc_point_summary *summary) {
  const size_t attempts = summary->attempts;
  RC_AUTO double *values = NULL;
  RC_ALLOCATE(values, RC_SCORE_FIELDS * attempts);
  printf("task,attempt,accepted,reason");
  for (int field = 0; field < RC_SCORE_FIELDS; field++) printf(",%s", rc_score_fields[field].name);
  printf("\n");
  for (const struct rc_recall_summary *recall = summary->recalls;
       recall < summary->recalls + summary->recall_count; recall++) {
    for (size_t i = 0; i < RC_SCORE_FIELDS * attempts; i++) values[i] = NAN;
    for (int field = 0; field < RC_SCORE_FIELDS; field++)
      if (rc_h5_exists(recall->group, rc_score_fields[field].name))
        RC_TRY(rc_h5_read(recall->group, rc_score_fields[field].name, H5T_NATIVE_DOUBLE,
                          RC_SHAPE(attempts), values + field * attempts));
    for (size_t attempt = 0; attempt < attempts; attempt++) {
      rc_csv_write_text(stdout, recall->name);
      printf(",%zu,%" PRId32 ",%s", attempt, summary->accepted[attempt],
             rc_reasons[summary->reasons[attempt]].name);
      for (int field = 0; field < RC_SCORE_FIELDS; field++)
        printf(isnan(values[field * attempts + attempt]) ? "," : ",%.17g",
               values[field * attempts + attempt]);
      printf("\n");
    }
  }
  return RC_OK;
}

static rc_status print_csv(const rc_result *result, int point, bool attempts) {
  int complete_points;
  if (point < 0 && !attempts && rc_study_axis_count(result->study) > 0)
    return rc_print_points_table(result, true, &complete_points);
  RC_SCOPED(rc_point_summary_release) rc_point_summary summary = {0};
  RC_H5 hid_t group = 0;
  RC_TRY(rc_result_open_point(result, point, &group, &summary.settings)); /* for its refusals */
  RC_TRY(rc_point_summary_read(result, RC_MAX(point, 0), &summary));
  RC_TRY_IN(attempts ? print_attempts(&summary) : print_sizes(&summary), result->path);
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
