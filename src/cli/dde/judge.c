#include "cli/dde/judge.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

rc_status rc_dde_judge_create(const rc_dde_origin *origin, rc_dde_judge *judge) {
  RC_TRY(rc_study_parse(origin->study, "/study", &judge->study));
  rc_study_point(judge->study, 0, &judge->settings);
  judge->steps = rc_closed_loop_steps(&judge->settings);
  return RC_OK;
}

void rc_dde_judge_release(rc_dde_judge *judge) {
  rc_experiment_release(&judge->experiment);
  rc_study_release(&judge->study);
  free(judge->forecast.truth);
}

static rc_status prepare_experiment(rc_dde_judge *judge, const rc_dde_loaded *loaded) {
  const rc_dde_origin *origin = &loaded->origin;
  rc_settings settings = judge->settings;
  struct rc_measured_series series[RC_MAX_TASKS];
  rc_recordings recordings = {.series = series};
  RC_REQUIRE(origin->task_count == settings.task_count, RC_BAD_INPUT,
             "the file has %d tasks, but its study has %d", origin->task_count,
             settings.task_count);
  for (const rc_dde_task *task = origin->tasks; task < origin->tasks + origin->task_count; task++) {
    const int index = rc_settings_find_task(&settings, task->name);
    RC_REQUIRE(index >= 0 && !settings.tasks[index].signal.file == !task->series.rows, RC_BAD_INPUT,
               "the task '%s' does not fit the file's study", task->name);
    const rc_signal_spec *signal = &settings.tasks[index].signal;
    if (signal->file)
      series[recordings.count++] =
          (struct rc_measured_series){task->name, signal->file, signal->columns,
                                      .missing = signal->missing, .table = task->series};
  }
  /* The equation stands in for the study's reservoir: in float64, on one rank, and unobserved. */
  settings.reservoir.nodes = loaded->network.nodes;
  settings.reservoir.weights = RC_WEIGHTS_FLOAT64;
  settings.parallel.ranks_per_replica = 1;
  memset(&settings.diagnostics, 0, sizeof settings.diagnostics);
  RC_TRY(rc_experiment_prepare(&settings, &recordings, &judge->experiment));
  RC_REQUIRE(judge->experiment.dimension == loaded->network.outputs, RC_BAD_INPUT,
             "the file's study has %d components, but its network has %d",
             judge->experiment.dimension, loaded->network.outputs);
  return RC_OK;
}

rc_status rc_dde_judge_outputs(rc_dde_judge *judge, const rc_dde_loaded *loaded,
                               const rc_dde_task *task, const double *outputs) {
  const rc_settings *settings = &judge->settings;
  const int width = loaded->network.outputs;
  if (!judge->experiment.sources[0]) RC_TRY(prepare_experiment(judge, loaded));
  const rc_source *source = judge->experiment.sources[rc_settings_find_task(settings, task->name)];
  const rc_source_info *info = rc_source_about(source);
  RC_SCOPED(rc_signal_release) rc_signal signal = {0};
  RC_TRY(rc_source_draw(source, (uint32_t)loaded->origin.attempt, &signal));
  const int lead = rc_warm_start_steps(settings);
  rc_dde_forecast *forecast = &judge->forecast;
  free(forecast->truth);
  *forecast = (rc_dde_forecast){.task = task,
                                .dt = info->dt,
                                .lyapunov = info->lyapunov,
                                .deviation_tolerance = info->deviation_tolerance,
                                .steps = RC_MIN(judge->steps, info->truth_steps - lead)};
  RC_TRY(rc_source_judge(source, &signal, lead, outputs, &forecast->quality));
  RC_ALLOCATE(forecast->truth, (size_t)forecast->steps * width);
  memcpy(forecast->truth, signal.values + ((size_t)info->training_steps + lead) * width,
         (size_t)forecast->steps * width * sizeof(double));
  rc_units_restore(&task->units, width, forecast->steps, forecast->truth);
  return RC_OK;
}

const char *rc_dde_time_unit(const rc_dde_forecast *forecast) {
  return isnan(forecast->lyapunov) ? "steps" : "Lyapunov times";
}

void rc_dde_print_deviation(const rc_dde_forecast *forecast) {
  const rc_quality *quality = &forecast->quality;
  printf("deviation  %.3f; the reservoir's is %.3f. %s the test |D - %.3f| < %.3g\n",
         quality->deviation, forecast->task->deviation,
         fabs(quality->deviation - quality->d0) < forecast->deviation_tolerance ? "Passes"
                                                                                : "Fails",
         quality->d0, forecast->deviation_tolerance);
}

void rc_dde_print_verdict(const rc_dde_forecast *forecast) {
  printf("valid time %.4g %s; the reservoir's is %.4g\n", forecast->quality.valid_time,
         rc_dde_time_unit(forecast), forecast->task->valid_time);
  rc_dde_print_deviation(forecast);
}
