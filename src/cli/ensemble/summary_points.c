/* The table of a sweep's points, with a row for each task: aligned, or as CSV. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/ensemble/summary.h"
#include "table/table.h"

typedef struct {
  bool csv;
  int task_width;
  unsigned measures; /* that any point has */
  bool has_spectrum, has_targets;
} layout;

static void print_text(const layout *table, int width, const char *text) {
  char *end;
  strtod(text, &end);
  if (!table->csv)
    printf("  %*s", width, text);
  else if (putchar(','), *end)
    rc_csv_write_text(stdout, text);
  else
    printf("%s", text);
}

static int axis_width(const rc_study *study, int axis) {
  size_t width = strlen(rc_study_axis_key(study, axis));
  for (int point = 0; point < rc_study_point_count(study); point++)
    width = RC_MAX(width, strlen(rc_study_axis_value(study, axis, point)));
  return (int)width;
}

static const struct {
  const char *name;
  int decimals;
} FIGURES[] = {{"replicas", 0},  {"attempts", 0},    {"valid_time", 2},
               {"deviation", 3}, {"gamma", 3},       {"ci_low", 3},
               {"ci_high", 3},   {"ks_distance", 4}, {"ls_distance", 4}};

static int figure_width(int figure) {
  return (int)RC_MAX(7, strlen(FIGURES[figure].name));
}

static void print_number(const layout *table, int width, int decimals, double value) {
  if (isnan(value))
    print_text(table, width, table->csv ? "" : "-");
  else if (table->csv)
    printf(",%.10g", value);
  else
    printf("  %*.*f", width, decimals, value);
}

static void print_figures(const layout *table, const rc_point_summary *summary, int recall) {
  const rc_analysis *analysis = summary->error ? NULL : &summary->recalls[recall].analysis;
  const rc_fit *fits = analysis && analysis->conclusion != RC_NO_FIT ? analysis->fits : NULL;
  const rc_estimate gamma = fits ? fits[RC_FIT_ML].gamma : (rc_estimate){NAN, NAN, NAN, NAN};
  const double values[RC_COUNT(FIGURES)] = {
      summary->replicas,
      summary->attempts,
      analysis ? rc_summary_median(summary, recall, RC_VALID_TIME, false) : NAN,
      analysis ? rc_summary_median(summary, recall, RC_DEVIATION, false) : NAN,
      gamma.value,
      gamma.low,
      gamma.high,
      fits ? fits[RC_FIT_ML].ks_distance : NAN,
      fits ? fits[RC_FIT_LS].distance : NAN};
  for (int i = 0; i < RC_COUNT(FIGURES); i++)
    print_number(table, figure_width(i), FIGURES[i].decimals, values[i]);
}

/* Without a `figure`, its heading. CSV has room for the interval too. */
static void print_estimate(const layout *table, const char *name, const rc_estimate *figure) {
  if (figure) {
    const double values[] = {figure->value, figure->low, figure->high};
    for (int i = 0; i < (table->csv ? 3 : 1); i++)
      print_number(table, (int)strlen(name), 3, values[i]);
  } else {
    print_text(table, 0, name);
    if (table->csv) printf(",%s_ci_low,%s_ci_high", name, name);
  }
}

/* Without a `summary`, their headings. */
static void print_diagnostics(const layout *table, const rc_point_summary *summary, int recall) {
  static const bool ALIGNED_TOO[RC_SIGNATURES] = {[RC_SIZE_EXPONENT] = true,
                                                  [RC_DURATION_EXPONENT] = true,
                                                  [RC_BRANCHING_RATIO] = true,
                                                  [RC_VARIANCE_EXPONENT] = true,
                                                  [RC_PARTICIPATION_RATIO] = true};
  const struct rc_recall_summary *own =
      summary && !summary->error ? &summary->recalls[recall] : NULL;
  const rc_estimate none = {NAN, NAN, NAN, NAN};
  const char *error = rc_measurements[RC_TARGET_ERROR].name;
  if (table->has_targets && !summary) print_text(table, 0, error);
  if (table->has_targets && summary)
    print_number(table, (int)strlen(error), 4,
                 own ? rc_summary_median(summary, recall, RC_TARGET_ERROR, false) : NAN);
  for (int row = RC_LYAPUNOV_SPECTRUM; table->has_spectrum && row <= RC_KAPLAN_YORKE; row++) {
    const rc_estimate mean =
        own ? rc_column_estimate(&own->columns.of[RC_TRAINED][row], 0, summary->accepted) : none;
    print_estimate(table, row == RC_KAPLAN_YORKE ? rc_measurements[row].name : "largest_exponent",
                   summary ? &mean : NULL);
  }
  for (int i = 0; i < RC_SIGNATURES; i++) {
    if (!rc_measures_have(table->measures, rc_signature_fields[i].measure) ||
        !(table->csv || ALIGNED_TOO[i]))
      continue;
    const rc_estimate *figure =
        own && own->signatures ? &own->signatures->of[RC_OBSERVED].figures[i] : &none;
    print_estimate(table, rc_signature_fields[i].name, summary ? figure : NULL);
  }
}

rc_status rc_print_points_table(const rc_result *result, bool csv, int *complete_points) {
  const rc_study *study = result->study;
  const int axes = rc_study_axis_count(study);
  RC_AUTO int *widths = NULL;
  RC_ALLOCATE(widths, axes);
  rc_settings first;
  rc_study_point(study, 0, &first);
  layout table = {
      .csv = csv, .has_targets = rc_has_targets(&first), .task_width = (int)strlen("switch")};
  for (int task = 0; task < first.task_count; task++)
    table.task_width = RC_MAX(table.task_width, (int)strlen(first.tasks[task].name));
  for (int point = 0; point < rc_study_point_count(study); point++) {
    rc_settings settings;
    rc_study_point(study, point, &settings);
    table.measures |= rc_measures_of(&settings.diagnostics);
    table.has_spectrum |= settings.diagnostics.spectrum > 0;
  }

  printf("point");
  for (int axis = 0; axis < axes; axis++)
    print_text(&table, widths[axis] = axis_width(study, axis), rc_study_axis_key(study, axis));
  print_text(&table, table.task_width, "task");
  for (int i = 0; i < RC_COUNT(FIGURES); i++) print_text(&table, figure_width(i), FIGURES[i].name);
  print_diagnostics(&table, NULL, 0);
  print_text(&table, 0, "status");
  printf("\n");

  *complete_points = 0;
  for (int point = 0; point < rc_study_point_count(study); point++) {
    RC_SCOPED(rc_point_summary_release) rc_point_summary summary;
    RC_TRY(rc_point_summary_read(result, point, &summary));
    *complete_points += !summary.error && !summary.diagnosis;
    for (int recall = 0; recall < RC_MAX(1, summary.recall_count); recall++) {
      printf("%*d", csv ? 0 : 5, point);
      for (int axis = 0; axis < axes; axis++)
        print_text(&table, widths[axis], rc_study_axis_value(study, axis, point));
      print_text(&table, table.task_width, summary.error ? "" : summary.recalls[recall].name);
      print_figures(&table, &summary, recall);
      print_diagnostics(&table, &summary, recall);
      print_text(&table, 0,
                 summary.error       ? summary.error
                 : summary.diagnosis ? "incomplete"
                                     : "complete");
      printf("\n");
    }
  }
  return RC_OK;
}
