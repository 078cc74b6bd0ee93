/* What the user asked `forecast` for, and the data that it takes. */
#pragma once

#include "cli/command.h"
#include "forecast/baselines.h"
#include "result/result.h"

typedef struct {
  rc_result result;
  rc_settings settings;
  hid_t point, task_group;
  int task;
  int first_replica, replicas;
  bool ensemble; /* the median and the band are wanted, not one replica */
  int dimension, outputs;
  char *name_text, *target_text;
  const char *names[RC_MAX_DIMENSION], *output_names[RC_MAX_DIMENSION];
  rc_forecast_plan plan;
  int first_row; /* of the input, 1-based, that is predicted; 0 without an input */
  rc_table input, targets;
  const double *truth; /* for the observed rows; NULL if the input lacks the targets */
  bool *trained;       /* for each row of the input, whether the networks learned from it */
  double *history;
} rc_forecast_job;

/* Fills a zeroed job, and tells the user where the forecast starts. */
rc_status rc_forecast_job_prepare(const rc_arguments *arguments, rc_forecast_job *job);
/* On the held-out rows of the input; NAN if no row comes before them. */
rc_status rc_forecast_job_baselines(const rc_forecast_job *job, rc_baselines *baselines);
void rc_forecast_job_release(rc_forecast_job *job);
