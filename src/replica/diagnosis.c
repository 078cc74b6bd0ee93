#include "replica/diagnosis.h"

#include <math.h>

#include "base/memory.h"
#include "dynamics/moments.h"

static void list_reasons(const rc_settings *settings, int attempts, int replicas,
                         const int *reasons, FILE *stream) {
  fprintf(stream, "Gave up with %d of %d replicas after %d attempts:\n", replicas,
          settings->ensemble.replicas, attempts);
  static const char *const remedies[RC_REASONS] = {
      [RC_REASON_ZERO_RADIUS] =
          "; try a higher reservoir.density or degree, or more reservoir.nodes",
      [RC_REASON_SINGULAR] = "; try a higher training.ridge",
      [RC_REASON_ORBIT] = "; try a smaller dt, more substeps or another start"};
  for (int reason = RC_REASON_NONE + 1; reason < RC_REASONS; reason++)
    if (reasons[reason] > 0)
      fprintf(stream, "  %d %s%s\n", reasons[reason], rc_reasons[reason].meaning,
              remedies[reason] ? remedies[reason] : "");
}

static bool has_twin_tasks(const rc_settings *settings) {
  for (const rc_task_settings *a = settings->tasks; a < settings->tasks + settings->task_count; a++)
    for (const rc_task_settings *b = settings->tasks; b < a; b++)
      if (a->label == b->label && a->signal.shift == b->signal.shift) return true;
  return false;
}

/* The exponents separate a reservoir that ignores its input from a readout that is unstable. */
static const char *advice(const rc_settings *settings, const rc_source_info *info,
                          const double *score, bool misses) {
  if (score[RC_CONDITIONAL_EXPONENT] >= 0)
    return "The reservoir does not synchronise with its input: try a lower "
           "reservoir.spectral_radius or a higher reservoir.input_scale.";
  if (has_twin_tasks(settings))
    return "Two tasks have the same label and shift, so nothing tells them apart: give each its "
           "own.";
  if (settings->task_count > 1 && misses &&
      score[RC_CONDITIONAL_EXPONENT] * info->dt * settings->protocol.warm_start > log(0.2))
    return "The reservoir still remembers its random state after the warm start: try a lower "
           "reservoir.spectral_radius, a higher reservoir.leak or a longer validation.warm_start.";
  if (misses && (info->training_steps - settings->protocol.washout) * settings->task_count <
                    settings->reservoir.nodes / 2)
    return "There are far fewer training rows than nodes: try fewer reservoir.nodes, with a higher "
           "training.ridge.";
  if (misses && settings->reservoir.spectral_radius > 1.5)
    return "At this spectral radius one input can hold the reservoir in several states: try a "
           "lower reservoir.spectral_radius.";
  if (misses && settings->training.noise == 0)
    return "The closed loop leaves the attractor, having never been trained off it: try "
           "training.noise = 1e-4.";
  if (misses && isnan(info->lyapunov) && score[RC_CLOSED_LOOP_EXPONENT] < 0)
    return "The closed loop dies down. If noise keeps the signal moving, it has no attractor to "
           "learn; if not, try a lower training.ridge or a higher reservoir.spectral_radius.";
  if (misses && score[RC_CLOSED_LOOP_EXPONENT] < 0.1 * info->lyapunov)
    return "The closed loop settles on a cycle or a fixed point: try another training.noise or "
           "training.ridge.";
  if (misses)
    return "The closed loop does not keep to the attractor: try more training.noise, a higher "
           "training.ridge, or more training.steps.";
  if (settings->task_count == 1 && score[RC_VALID_TIME] < info->min_valid_time)
    return "The attractor is learned, but forecasts are short: try more reservoir.nodes or "
           "training.steps, or less training.noise.";
  return "The typical attempt passes, but too few do: try a higher ensemble.attempts_per_replica.";
}

static bool tell_if_coarse(const rc_experiment *experiment, int task, FILE *stream) {
  const rc_signal_spec *spec = &experiment->settings.tasks[task].signal;
  const rc_source_info *info = &experiment->info[task];
  RC_SCOPED(rc_signal_release) rc_signal signal = {0};
  if (spec->is_map || rc_source_draw(experiment->sources[task], 0, &signal) != RC_OK) return false;
  double correlation = 0;
  for (int i = 0; i < info->dimension; i++)
    correlation +=
        rc_neighbour_correlation(signal.values + i, info->training_steps, info->dimension) /
        info->dimension;
  if (correlation >= 0.5) return false;
  fprintf(stream, "\n  Successive samples correlate by only %.2f: %s.", correlation,
          spec->file
              ? "unless it comes from a map, the record is sampled too coarsely or is mostly noise"
              : "the orbit is sampled too coarsely, so lower dt");
  return true;
}

/* The faults of a signal, which no reservoir makes up for. */
static bool blame_signal(const rc_experiment *experiment, int task, const double *score,
                         FILE *stream) {
  const rc_source_info *info = &experiment->info[task];
  const double span = info->training_steps * info->dt * info->lyapunov;
  if (tell_if_coarse(experiment, task, stream)) return true;
  if (span < 10) {
    fprintf(stream,
            "\n  The training spans only %.2g Lyapunov times, too few to show the attractor: raise "
            "dt or training.steps.",
            span);
    return true;
  }
  if (!experiment->settings.tasks[task].signal.file || !(score[RC_D0] < 0.02)) return false;
  fputs("\n  The held-out rows hardly move against the record's range, and show no attractor: "
        "choose other rows, or take logarithms if rare outbursts set the range.",
        stream);
  return true;
}

static void diagnose_task(const rc_experiment *experiment, int task, const double *score,
                          bool misses, FILE *stream) {
  const rc_settings *settings = &experiment->settings;
  const rc_source_info *info = &experiment->info[task];
  fprintf(
      stream,
      "Task %s, median attempt: D = %.2f against D0 = %.2f (may differ by %.2g); valid time %.3g",
      settings->tasks[task].name, score[RC_DEVIATION], score[RC_D0], info->deviation_tolerance,
      score[RC_VALID_TIME]);
  if (settings->task_count == 1) fprintf(stream, " (needs %.3g)", info->min_valid_time);
  if (!isnan(score[RC_CONDITIONAL_EXPONENT]))
    fprintf(stream, "\n  %sconditional exponent %.3g; closed-loop exponent %.3g",
            settings->diagnostics.exponents ? "" : "first attempt: ",
            score[RC_CONDITIONAL_EXPONENT], score[RC_CLOSED_LOOP_EXPONENT]);
  if (!isnan(score[RC_CONDITIONAL_EXPONENT]) && !isnan(info->lyapunov))
    fprintf(stream, " against the true %.3g", info->lyapunov);
  misses = misses || !(fabs(score[RC_DEVIATION] - score[RC_D0]) < info->deviation_tolerance);
  if ((misses || settings->task_count == 1) && !blame_signal(experiment, task, score, stream))
    fprintf(stream, "\n  %s", advice(settings, info, score, misses));
  fprintf(stream, "\n");
}

void rc_diagnose(const rc_experiment *experiment, int attempts, int replicas,
                 const int reasons[RC_REASONS], double typical[][RC_MOST_MEASUREMENTS],
                 FILE *stream) {
  const rc_settings *settings = &experiment->settings;
  list_reasons(settings, attempts, replicas, reasons, stream);
  if (reasons[RC_REASON_TARGET_ERROR])
    fprintf(stream,
            "The median attempt's target error is %.3g, and validation.max_target_error is %g. An "
            "error near 1 says that the inputs, now and just before, tell nothing of the targets; "
            "one above 1 often wants a higher training.ridge.\n'rc_ensemble search' looks for "
            "better settings; ensemble.accept = all keeps every attempt.\n",
            typical[0][RC_TARGET_ERROR], settings->protocol.max_target_error);
  if (reasons[RC_REASON_DEVIATION] + reasons[RC_REASON_VALID_TIME] == 0) return;
  /* An output at rest misses the attractor whatever its deviation. */
  const bool most_miss = settings->task_count == 1 && 2 * reasons[RC_REASON_DEVIATION] > attempts;
  for (int task = 0; task < settings->task_count; task++)
    diagnose_task(experiment, task, typical[task], most_miss, stream);
  fprintf(stream, "'rc_ensemble search' looks for better settings; ensemble.accept = all keeps "
                  "every attempt.\n");
}
