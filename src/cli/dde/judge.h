/* A replica's closed loop against the truth of its own study. */
#pragma once

#include "cli/dde/commands.h"
#include "config/study.h"
#include "replica/experiment.h"

typedef struct {
  rc_study *study;
  rc_settings settings;
  rc_experiment experiment; /* prepared by the first verdict */
  int steps;                /* the outputs that a verdict needs */
  rc_dde_forecast forecast;
} rc_dde_judge;

rc_status rc_dde_judge_create(const rc_dde_origin *origin, rc_dde_judge *judge);
void rc_dde_judge_release(rc_dde_judge *judge);

/* Fills judge->forecast from judge->steps outputs in the reservoir's units. */
rc_status rc_dde_judge_outputs(rc_dde_judge *judge, const rc_dde_loaded *loaded,
                               const rc_dde_task *task, const double *outputs);
const char *rc_dde_time_unit(const rc_dde_forecast *forecast);
void rc_dde_print_deviation(const rc_dde_forecast *forecast);
void rc_dde_print_verdict(const rc_dde_forecast *forecast);

typedef struct {
  int task_count;
  rc_dde_forecast before[RC_MAX_TASKS], after[RC_MAX_TASKS];
} rc_dde_refit_report;

/* Trains a replica's readout again, on the states of its network as that now stands. */
rc_status rc_dde_refit(rc_dde_loaded *loaded, rc_dde_refit_report *report);
void rc_dde_print_refit(const rc_dde_refit_report *report);
