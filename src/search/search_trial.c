/* A trial as settings, and the loss of one of its attempts. */
#include <math.h>
#include <string.h>

#include "base/fingerprint.h"
#include "base/memory.h"
#include "config/study_parts.h"
#include "replica/replica.h"
#include "search/search.h"

static double deviation_loss(const rc_attempt *attempt, int task) {
  return fabs(rc_attempt_value(attempt, task, RC_DEVIATION) -
              rc_attempt_value(attempt, task, RC_D0));
}

static double valid_time_loss(const rc_attempt *attempt, int task) {
  return -rc_attempt_value(attempt, task, RC_VALID_TIME);
}

static double one_step_loss(const rc_attempt *attempt, int task) {
  return rc_attempt_value(attempt, task, RC_ONE_STEP_ERROR);
}

static double target_loss(const rc_attempt *attempt, int task) {
  return rc_attempt_value(attempt, task, RC_TARGET_ERROR);
}

static const struct objective {
  const char *name;
  double (*loss)(const rc_attempt *attempt, int task);
  double worst; /* for an attempt that left nothing to measure */
} objectives[] = {
    [RC_OBJECTIVE_DEVIATION] = {"deviation", deviation_loss, 2},
    [RC_OBJECTIVE_VALID_TIME] = {"valid_time", valid_time_loss, 0},
    [RC_OBJECTIVE_ONE_STEP] = {"one_step", one_step_loss, INFINITY},
    [RC_OBJECTIVE_TARGET_ERROR] = {"target_error", target_loss, INFINITY},
};

const char *rc_search_objective_name(const rc_search *search) {
  return objectives[search->settings.search.objective].name;
}

static double attempt_loss(const rc_settings *settings, const rc_attempt *attempt) {
  const struct objective *objective = &objectives[settings->search.objective];
  double sum = 0;
  for (int task = 0; task < settings->task_count; task++) {
    const double loss = objective->loss(attempt, task);
    sum += isnan(loss) ? objective->worst : loss;
  }
  return sum / settings->task_count;
}

rc_status rc_search_settings(const rc_search *search, int trial, rc_settings *settings) {
  *settings = search->settings;
  for (int i = 0; i < search->range_count; i++)
    RC_TRY(rc_settings_set_number(settings, search->ranges[i].key,
                                  rc_search_values(search, trial)[i]));
  return rc_settings_check(settings);
}

uint64_t rc_search_fingerprint(const rc_search *search, int trial) {
  uint64_t fingerprint =
      rc_fingerprint_join(rc_replica_fingerprint(&search->settings, search->recordings),
                          search->settings.search.objective);
  for (int i = 0; i < search->range_count; i++)
    fingerprint =
        rc_fingerprint_add(fingerprint, search->ranges[i].key, strlen(search->ranges[i].key) + 1);
  return rc_fingerprint_add(fingerprint, rc_search_values(search, trial),
                            search->range_count * sizeof(double));
}

rc_status rc_search_prepare(const rc_search *search, rc_experiment *experiment) {
  const rc_settings *settings = &search->settings;
  RC_TRY(rc_experiment_prepare(settings, search->recordings, experiment));
  RC_REQUIRE(rc_has_targets(settings) == (settings->search.objective == RC_OBJECTIVE_TARGET_ERROR),
             RC_BAD_INPUT, "search.objective = %s needs a task %s targets",
             rc_search_objective_name(search), rc_has_targets(settings) ? "without" : "with");
  if (settings->search.objective == RC_OBJECTIVE_DEVIATION || rc_has_targets(settings))
    return RC_OK;
  RC_REQUIRE(settings->search.objective != RC_OBJECTIVE_ONE_STEP || settings->protocol.one_step > 1,
             RC_BAD_INPUT, "validation.one_step is 1, and the one-step error needs at least 2");
  for (int task = 0; task < settings->task_count; task++)
    RC_REQUIRE(experiment->info[task].truth_steps - rc_warm_start_steps(settings) > 1, RC_BAD_INPUT,
               "[task.%s] holds out too few rows to measure %s on; lower training.steps",
               settings->tasks[task].name, rc_search_objective_name(search));
  return RC_OK;
}

static rc_status prepare_trial(const rc_search *search, int trial, rc_experiment *experiment) {
  rc_settings settings;
  RC_TRY(rc_search_settings(search, trial, &settings));
  RC_TRY(rc_experiment_prepare(&settings, search->recordings, experiment));
  /* These cost time, and no objective looks at them. */
  memset(&experiment->settings.diagnostics, 0, sizeof experiment->settings.diagnostics);
  experiment->settings.label_switch.from = experiment->settings.label_switch.to = NULL;
  return RC_OK;
}

rc_status rc_search_run(const rc_search *search, int trial, int seed, const rc_group *group,
                        const rc_poll *poll, rc_experiment *experiment, rc_outcome *outcome) {
  const rc_status prepared = prepare_trial(search, trial, experiment);
  *outcome = (rc_outcome){RC_OUTCOME_INVALID, INFINITY};
  if (prepared != RC_OK) return prepared == RC_BAD_INPUT ? RC_OK : prepared;
  RC_SCOPED(rc_attempt_release) rc_attempt attempt = {0};
  RC_TRY(rc_attempt_create(experiment, &attempt));
  RC_TRY(rc_attempt_run(&(rc_attempt_request){.experiment = experiment,
                                              .number = rc_search_attempt(search, trial, seed),
                                              .group = group,
                                              .poll = poll},
                        &attempt));
  outcome->kind =
      attempt.verdict.reason == RC_REASON_NONE ? RC_OUTCOME_PROFICIENT : RC_OUTCOME_REJECTED;
  outcome->loss = attempt_loss(&experiment->settings, &attempt);
  return RC_OK;
}

rc_status rc_search_largest_study(const rc_search *search, rc_study **study) {
  rc_settings largest = search->settings;
  largest.ensemble.replicas = /* the attempts that can run at once */
      RC_MIN(1000000, largest.search.seeds *
                          RC_MAX(largest.search.population, RC_FINALISTS * RC_FINAL_SEEDS));
  for (int i = 0; i < search->range_count; i++) {
    rc_settings raised = largest;
    rc_experiment experiment;
    if (rc_settings_set_number(&raised, search->ranges[i].key, search->ranges[i].high) == RC_OK &&
        rc_settings_check(&raised) == RC_OK &&
        rc_experiment_describe(&raised, search->recordings, &experiment) == RC_OK)
      largest = raised;
  }
  RC_AUTO char *text = NULL;
  RC_TRY(rc_settings_text(&largest, &text));
  RC_TRY(rc_study_parse(text, "the largest trial", study));
  ((rc_settings *)(*study)->points[0])->reservoir.own = largest.reservoir.own;
  return RC_OK;
}

rc_status rc_search_write_study(const rc_search *search, int trial, FILE *stream) {
  rc_settings settings;
  RC_TRY(rc_search_settings(search, trial, &settings));
  rc_settings_write(&settings, stream); /* ends within [search] */
  rc_ranges_write(search->study, stream);
  return RC_OK;
}
