#include "pilot/trial.h"

#include <math.h>

#include "base/memory.h"
#include "pilot/scales.h"
#include "replica/replica.h"

enum { MOST_NODES = 400, MOST_TRAINING = 20000, MOST_VALIDATION = 30000, MOST_ROWS = 8000 };
enum { HOPELESS = 3 }; /* failures with no success */
/* Past those of any ensemble, whose replicas are thus not the ones that the choice was made on. */
static const uint32_t FIRST_ATTEMPT = 3u << 30;
static const double DENSE = 0.1, WORST_ERROR = 1e6, TRIFLE = 0.01;
static const double NEAR_MISS_GAIN = 0.04; /* less is luck */

bool rc_all_tasks_are_measured(const rc_settings *settings) {
  for (int task = 0; task < settings->task_count; task++)
    if (!settings->tasks[task].signal.file) return false;
  return true;
}

/* Or the error that the study reports for its held-out rows would have been fitted to them. */
static rc_status keep_to_training_rows(const rc_recordings *recordings, rc_settings *small) {
  for (int task = 0; task < small->task_count; task++) {
    rc_signal_spec *signal = &small->tasks[task].signal;
    RC_SCOPED(rc_source_release) rc_source *whole = NULL;
    RC_TRY(rc_source_open(signal, &small->protocol, &rc_recordings_find(recordings, signal)->table,
                          &whole));
    const int rows = rc_source_about(whole)->training_steps;
    signal->last_row = 1 + rc_pieces_origin(rc_source_pieces(whole), rows - 1);
    signal->first_row =
        1 + rc_pieces_origin(rc_source_pieces(whole), rows - RC_MIN(rows, MOST_ROWS));
  }
  small->protocol.training_steps = 0;
  small->protocol.one_step = MOST_ROWS / 4;
  return RC_OK;
}

rc_status rc_trial_prepare(const rc_settings *settings, rc_aim aim, const rc_recordings *recordings,
                           rc_experiment *experiment) {
  rc_settings small = *settings;
  rc_protocol *protocol = &small.protocol;
  small.parallel.ranks_per_replica = 1;
  small.diagnostics = (__typeof__(small.diagnostics)){0};
  small.label_switch.from = small.label_switch.to = NULL;
  rc_limit_nodes(MOST_NODES, &small);
  const double share = (double)small.reservoir.nodes / settings->reservoir.nodes;
  const double density = settings->reservoir.density; /* a sparse network keeps its degree */
  small.reservoir.density = fmax(density, fmin(density / share, DENSE));
  /* Against noise, a ridge acts in proportion to a sum over the nodes. */
  if (rc_all_tasks_are_measured(settings)) small.training.ridge *= share;
  protocol->one_step = 0;
  if (rc_has_targets(settings)) {
    protocol->shared_series = false; /* or the choice would be fitted to the held-out rows */
    protocol->validation_steps = RC_MIN(protocol->validation_steps, MOST_ROWS / 4);
    small.tasks[0].window = 2;
  }
  if (aim == RC_AIM_ONE_STEP && rc_all_tasks_are_measured(settings))
    RC_TRY(keep_to_training_rows(recordings, &small));
  protocol->training_steps = RC_MIN(protocol->training_steps, protocol->washout + MOST_TRAINING);
  protocol->validation_steps = RC_MIN(protocol->validation_steps, MOST_VALIDATION);
  for (int task = 0; task < small.task_count; task++) small.tasks[task].signal.rough = true;
  return rc_experiment_prepare(&small, recordings, experiment);
}

static double merit(const rc_source_info *info, rc_aim aim, const rc_attempt *attempt, int task) {
  const bool ran = rc_verdict_has_network(&attempt->verdict);
  if (aim == RC_AIM_ONE_STEP)
    return -fmin(
        rc_attempt_value(attempt, task, info->targets ? RC_TARGET_ERROR : RC_ONE_STEP_ERROR),
        WORST_ERROR);
  if (attempt->verdict.reason == RC_REASON_NONE || !ran) return ran;
  const double lasting = rc_attempt_value(attempt, task, RC_VALID_TIME) / info->min_valid_time;
  const double off =
      rc_attempt_value(attempt, task, RC_DEVIATION) - rc_attempt_value(attempt, task, RC_D0);
  return (fmin(1, lasting) + fmin(1, info->deviation_tolerance / fabs(off))) / 4;
}

rc_status rc_trial_run(const rc_experiment *experiment, rc_aim aim, int attempts,
                       const rc_trial_score *rival, rc_trial_score *score) {
  const int tasks = experiment->settings.task_count;
  *score = (rc_trial_score){0};
  for (double sum = 0; score->attempts < attempts;) {
    RC_SCOPED(rc_attempt_release) rc_attempt attempt = {0};
    RC_TRY(rc_attempt_create(experiment, &attempt));
    RC_TRY(rc_attempt_run(&(rc_attempt_request){.experiment = experiment,
                                                .number = FIRST_ATTEMPT + score->attempts,
                                                .group = rc_group_alone()},
                          &attempt));
    for (int task = 0; task < tasks; task++)
      sum += merit(&experiment->info[task], aim, &attempt, task) / tasks;
    score->proficient += aim == RC_AIM_PROFICIENCY && attempt.verdict.reason == RC_REASON_NONE;
    score->short_lived += attempt.verdict.reason == RC_REASON_VALID_TIME;
    score->sums[score->attempts++] = sum;
    if (score->attempts == 1 && score->short_lived) continue; /* that may be its orbit's fault */
    if (rival->attempts && sum < rival->sums[score->attempts - 1]) break;
    if (rival->attempts && !score->proficient && !rc_trial_leads(score, rival)) break;
    if (score->attempts == HOPELESS && !score->proficient) break;
  }
  for (int later = score->attempts; later < attempts; later++)
    score->sums[later] = score->sums[score->attempts - 1] / score->attempts * (later + 1);
  return RC_OK;
}

bool rc_trial_leads(const rc_trial_score *score, const rc_trial_score *rival) {
  const int last = score->attempts - 1;
  if (score->proficient < rival->proficient) return false;
  const bool all_fail = !score->proficient && score->sums[last] >= 0;
  const double margin =
      all_fail ? NEAR_MISS_GAIN * score->attempts : TRIFLE * fabs(rival->sums[last]);
  return !rival->attempts || score->sums[last] > rival->sums[last] + margin;
}
