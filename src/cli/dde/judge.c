#include "cli/dde/judge.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "replica/experiment.h"

rc_status rc_dde_judge_create(const rc_dde_origin *origin, rc_dde_judge *judge) {
  RC_TRY(rc_study_parse(origin->study, "/study", &judge->study));
  rc_study_point(judge->study, 0, &judge->settings);
  judge->steps = rc_closed_loop_steps(&judge->settings);
  return RC_OK;
}

void rc_dde_judge_release(rc_dde_judge *judge) {
  rc_study_release(&judge->study);
  free(judge->forecast.truth);
}

rc_status rc_dde_judge_outputs(rc_dde_judge *judge, const rc_dde_loaded *loaded,
                               const rc_dde_task *task, const double *outputs) {
  const rc_settings *settings = &judge->settings;
  const int index = rc_settings_find_task(settings, task->name), width = loaded->network.outputs;
  RC_REQUIRE(index >= 0 && !settings->tasks[index].signal.file == !task->series.rows, RC_BAD_INPUT,
             "the task '%s' does not fit the file's study", task->name);
  RC_SCOPED(rc_source_release) rc_source *source = NULL;
  RC_SCOPED(rc_signal_release) rc_signal signal = {0};
  RC_TRY(rc_source_create(&settings->tasks[index].signal, &settings->protocol, index,
                          task->series.rows ? &task->series : NULL, &source));
  const rc_source_info *info = rc_source_about(source);
  RC_REQUIRE(info->dimension == width, RC_BAD_INPUT,
             "the file's study has %d components, but its network has %d", info->dimension, width);
  RC_TRY(rc_source_draw(source, (uint32_t)loaded->origin.attempt, &signal));
  const int lead = rc_warm_start_steps(settings);
  rc_dde_forecast *forecast = &judge->forecast;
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

void rc_dde_print_verdict(const rc_dde_forecast *forecast) {
  const rc_quality *quality = &forecast->quality;
  printf("valid time %.4g %s; the reservoir's is %.4g\n", quality->valid_time,
         isnan(forecast->lyapunov) ? "steps" : "Lyapunov times", forecast->task->valid_time);
  printf("deviation  %.3f; the reservoir's is %.3f. %s the test |D - %.3f| < %.3g\n",
         quality->deviation, forecast->task->deviation,
         fabs(quality->deviation - quality->d0) < forecast->deviation_tolerance ? "Passes"
                                                                                : "Fails",
         quality->d0, forecast->deviation_tolerance);
}
