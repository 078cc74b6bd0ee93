#include <math.h>

#include "cli/ensemble/analysis_print.h"
#include "cli/ensemble/forecast_print.h"
#include "cli/ensemble/signatures_print.h"
#include "cli/ensemble/summary.h"
#include "matrix/own_matrix.h"
#include "result/analysis_file.h"

static void print_network(const rc_settings *settings) {
  const rc_matrix_spec matrix = rc_network_spec_of(settings, 1, 0).matrix;
  if (matrix.own)
    printf("  The matrix was read as %s.\n", matrix.own->note);
  else if (matrix.topology.kind == RC_TOPOLOGY_DELAYS)
    printf("  The links lie on %d delays, the same in every network.\n", matrix.topology.delays);
  else if (matrix.topology.kind != RC_TOPOLOGY_RANDOM)
    printf("  The topology is drawn for a mean degree of %.3g; reservoir.density does not apply.\n",
           rc_matrix_density(&matrix) * matrix.nodes);
}

static void print_ensemble(const rc_point_summary *summary) {
  printf("%d of %d replicas of %d nodes, from %d attempts (%.3g%% accepted)%s\n", summary->replicas,
         summary->settings.ensemble.replicas, summary->settings.reservoir.nodes, summary->attempts,
         100.0 * summary->replicas / summary->attempts, summary->diagnosis ? ": INCOMPLETE" : "");
  print_network(&summary->settings);
  const bool keeps_all = summary->settings.ensemble.accept == RC_ACCEPT_ALL;
  int reasons[RC_REASONS] = {0};
  for (int attempt = 0; attempt < summary->attempts; attempt++)
    reasons[summary->reasons[attempt]]++;
  for (int reason = RC_REASON_NONE + 1; !summary->diagnosis && reason < RC_REASONS; reason++)
    if (reasons[reason] > 0)
      printf("  %d %s%s\n", reasons[reason], rc_reasons[reason].meaning,
             keeps_all && rc_reason_leaves_network(reason) ? ", but accept = all keeps them" : "");
  if (summary->networks > 0)
    printf("  %d stored as delay equations, with dde_error at most %.1e\n", summary->networks,
           summary->dde_error);
  if (summary->networks < summary->replicas)
    printf("  To store the other %d, without training, run again with --set output.networks=all.\n",
           summary->replicas - summary->networks);
  if (summary->ridge > summary->settings.training.ridge)
    printf("  training.ridge is below the rounding error of the regression, and was raised to at "
           "most %.1e.\n",
           summary->ridge);
  if (summary->settings.protocol.shared_series)
    printf("  All replicas share one series. Another series can move gamma by far more than the "
           "intervals below.\n");
}

static void print_means(const rc_point_summary *summary, const rc_column *column, int row) {
  for (int i = 0; i < column->length; i++) {
    const rc_estimate mean = rc_column_estimate(column, i, summary->accepted);
    printf("  %-19s ", i ? "" : rc_measurements[row].label);
    if (isnan(mean.value))
      printf("%s", row == RC_KAPLAN_YORKE ? "unknown for some replicas: raise diagnostics.spectrum"
                                          : "-");
    else
      printf("%.3f", mean.value);
    if (!isnan(mean.low)) printf(" [%.3f, %.3f]", mean.low, mean.high);
    printf(i || isnan(mean.value) ? "\n" : " (mean)\n");
  }
}

static void print_measurement(const rc_point_summary *summary, const rc_columns *columns, int row) {
  const rc_measurement *about = &rc_measurements[row];
  const rc_column *column = &columns->of[RC_TRAINED][row];
  const char *label = about->label ? about->label : about->name;
  const bool median = about->combination == RC_EACH_ATTEMPT;
  int shown = 0;
  for (; *label && rc_has_rows(row) && shown < column->length; shown++) {
    const double value = median ? rc_column_median(column, shown, summary->accepted)
                                : rc_columns_mean(columns, row, shown);
    if (isnan(value)) break;
    if (shown == 0) printf("  %-19s", label);
    printf(" %.3g", value);
  }
  if (shown) printf(median ? " (median)\n" : " (mean)\n");
}

static void print_inference(const rc_point_summary *summary) {
  const rc_settings *settings = &summary->settings;
  const rc_baselines *baselines = &summary->recalls[0].baselines;
  double error = rc_summary_median(summary, 0, RC_TARGET_ERROR, true);
  printf("  target error        %.3g (median RMSE/sd on held-out rows)\n", error);
  printf("  on the same rows    %.3g a linear regression on the last %d rows of inputs",
         baselines->linear, baselines->order);
  const rc_column *errors = &summary->recalls[0].columns.of[RC_TRAINED][RC_TARGET_ERROR];
  if (!settings->tasks[0].signal.file && !settings->protocol.shared_series && errors->length) {
    int first = 0;
    while (!summary->accepted[first]) first++;
    printf(", against %.3g of the first replica", error = errors->values[first]);
  }
  printf("\n%s",
         error > baselines->linear ? "  The reservoir loses to the linear regression.\n" : "");
  printf("  With no closed loop, clusters are counted in the driven states, which training cannot "
         "change.\n");
}

static void print_measurements(const rc_point_summary *summary, int index) {
  const struct rc_recall_summary *recall = &summary->recalls[index];
  const double valid_time = rc_summary_median(summary, index, RC_VALID_TIME, true),
               one_step_error = rc_summary_median(summary, index, RC_ONE_STEP_ERROR, true);
  if (!isnan(recall->lyapunov)) printf("  Lyapunov exponent   %.3g\n", recall->lyapunov);
  for (int row = 0; row < rc_measurement_count; row++)
    if (rc_measurements[row].interval)
      print_means(summary, &recall->columns.of[RC_TRAINED][row], row);
    else
      print_measurement(summary, &recall->columns, row);
  if (!isnan(valid_time))
    printf("  valid time          %.*f %s (median)\n", isnan(recall->lyapunov) ? 0 : 2, valid_time,
           isnan(recall->lyapunov) ? "steps" : "Lyapunov times");
  if (!isnan(one_step_error))
    printf("  one-step error      %.3g (median RMSE/sd)\n", one_step_error);
  if (rc_has_targets(&summary->settings))
    print_inference(summary);
  else if (recall->has_baselines)
    rc_print_baselines(stdout, one_step_error, &recall->baselines);
  if (!rc_has_targets(&summary->settings))
    printf("  deviation           D = %.3f (median), D0 = %.3f\n",
           rc_summary_median(summary, index, RC_DEVIATION, true),
           rc_columns_mean(&recall->columns, RC_D0, 0));
  printf("  clusters            %.1f a replica, with %.1f silent nodes\n",
         rc_columns_mean(&recall->columns, RC_CLUSTER_SIZES, 0),
         rc_columns_mean(&recall->columns, RC_SILENT, 0));
}

static void print_recall(const rc_point_summary *summary, int index) {
  const struct rc_recall_summary *recall = &summary->recalls[index];
  const rc_settings *settings = &summary->settings;
  if (index < settings->task_count)
    printf("\nTask %s\n", recall->name);
  else
    printf("\nAfter switching the label from %s to %s\n", settings->label_switch.from,
           settings->label_switch.to);
  if (*recall->note) printf("  %s\n", recall->note);
  print_measurements(summary, index);
  rc_analysis_print(stdout, &recall->analysis, "  ");
  if (settings->diagnostics.control && index < settings->task_count &&
      !recall->analysis.has_control[RC_DRIVEN])
    printf("  No untrained control: the window is longer than the training pass.\n");
  if (!recall->signatures) return;
  if (rc_has_targets(settings))
    printf("\nSignatures of criticality in up to %d driven steps", rc_recorded_steps(settings));
  else
    printf("\nSignatures of criticality in the closed loop's last %d steps",
           rc_recorded_steps(settings));
  printf(", on %d of its %d nodes\n", rc_recorded_units(settings), settings->reservoir.nodes);
  rc_signatures_print(stdout, recall->signatures);
}

static rc_status print_point(const rc_result *result, int point, int *complete_points) {
  RC_SCOPED(rc_point_summary_release) rc_point_summary summary;
  RC_TRY(rc_point_summary_read(result, point, &summary));
  *complete_points = !summary.error && !summary.diagnosis;
  printf("%s", result->path);
  for (int axis = 0; axis < rc_study_axis_count(result->study); axis++)
    printf(", %s = %s", rc_study_axis_key(result->study, axis),
           rc_study_axis_value(result->study, axis, point));
  printf(": ");
  if (summary.error) {
    printf("could not run: %s\n", summary.error);
    return RC_OK;
  }
  print_ensemble(&summary);
  for (int recall = 0; summary.replicas > 0 && recall < summary.recall_count; recall++)
    print_recall(&summary, recall);
  if (summary.diagnosis) printf("\n%s", summary.diagnosis);
  return RC_OK;
}

static rc_status print_scaling(const rc_result *result) {
  rc_settings settings;
  rc_study_point(result->study, 0, &settings);
  for (int task = 0; task < settings.task_count; task++) {
    rc_size_scaling scaling;
    RC_TRY_IN(rc_scaling_read(result->file, settings.tasks[task].name, &scaling), result->path);
    printf("\nFinite-size scaling of %s\n", settings.tasks[task].name);
    rc_scaling_print(stdout, &scaling, "  ");
  }
  return RC_OK;
}

rc_status rc_summary_print(const rc_result *result, int point, int *complete_points) {
  if (point >= 0 || rc_study_axis_count(result->study) == 0)
    return print_point(result, RC_MAX(point, 0), complete_points);
  RC_TRY(rc_print_points_table(result, false, complete_points));
  rc_settings first;
  rc_study_point(result->study, 0, &first);
  printf("\n%s over all attempts, rejected ones too.",
         rc_has_targets(&first) ? "Target errors are medians"
                                : "Valid time and deviation are medians");
  printf("\n%s: %d of %d points are complete. 'rc_ensemble show --point P' tells more of one.\n",
         result->path, *complete_points, rc_study_point_count(result->study));
  return rc_h5_exists(result->file, "scaling") ? print_scaling(result) : RC_OK;
}
