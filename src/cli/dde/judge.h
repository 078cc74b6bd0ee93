/* A replica's closed loop against the truth of its own study. */
#pragma once

#include "cli/dde/commands.h"
#include "config/study.h"

typedef struct {
  rc_study *study;
  rc_settings settings;
  int steps; /* the outputs that a verdict needs */
  rc_dde_forecast forecast;
} rc_dde_judge;

rc_status rc_dde_judge_create(const rc_dde_origin *origin, rc_dde_judge *judge);
void rc_dde_judge_release(rc_dde_judge *judge);

/* Fills judge->forecast from judge->steps outputs in the reservoir's units. */
rc_status rc_dde_judge_outputs(rc_dde_judge *judge, const rc_dde_loaded *loaded,
                               const rc_dde_task *task, const double *outputs);
void rc_dde_print_verdict(const rc_dde_forecast *forecast);
