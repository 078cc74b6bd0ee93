/* A replica's readout for the equation that will run, and what the refit gained. */
#include "replica/refit.h"

#include <stdio.h>

#include "cli/dde/judge.h"

static rc_status forecast_tasks(rc_dde_judge *judge, rc_dde_loaded *loaded,
                                rc_dde_forecast *forecasts) {
  const rc_dde_plan plan = {.timing = loaded->network.timing, .closed = judge->steps};
  /* Backwards, which leaves the network at its first task. */
  for (int k = loaded->origin.task_count - 1; k >= 0; k--) {
    const rc_dde_task *task = &loaded->origin.tasks[k];
    RC_SCOPED(rc_dde_record_release) rc_dde_record record = {0};
    rc_dde_take_task(task, &loaded->network);
    RC_TRY(rc_dde_run(&loaded->network, &plan, &record));
    RC_TRY(rc_dde_judge_outputs(judge, loaded, task, record.outputs));
    forecasts[k] = judge->forecast;
    forecasts[k].truth = NULL;
  }
  return RC_OK;
}

rc_status rc_dde_refit(rc_dde_loaded *loaded, rc_dde_refit_report *report) {
  rc_dde_origin *origin = &loaded->origin;
  RC_SCOPED(rc_dde_judge_release) rc_dde_judge judge = {0};
  RC_TRY(rc_dde_judge_create(origin, &judge));
  RC_TRY(forecast_tasks(&judge, loaded, report->before));
  rc_dde_start starts[RC_MAX_TASKS] = {0};
  const rc_status status =
      rc_refit_readout(&judge.experiment, (uint32_t)origin->attempt, &loaded->network, starts);
  for (int k = 0; k < origin->task_count; k++) {
    rc_dde_task *task = &origin->tasks[k];
    rc_dde_start_release(&task->start);
    task->start = starts[rc_settings_find_task(&judge.settings, task->name)];
  }
  RC_TRY(status);
  origin->refitted = true;
  report->task_count = origin->task_count;
  return forecast_tasks(&judge, loaded, report->after);
}

void rc_dde_print_refit(const rc_dde_refit_report *report) {
  printf("readout    refitted to this equation, on the study's own training data\n");
  for (int k = 0; k < report->task_count; k++) {
    const rc_dde_forecast *after = &report->after[k];
    printf("valid time %s: %.4g %s before the refit, %.4g after; the reservoir's is %.4g\n",
           after->task->name, report->before[k].quality.valid_time, rc_dde_time_unit(after),
           after->quality.valid_time, after->task->valid_time);
    rc_dde_print_deviation(after);
  }
}
