/* A search over settings, as rounds of trials: generations of fixed size, and then a final in
 * which the best trials meet again on fresh attempts. A round depends only on the seed and on the
 * rounds before it, so neither the order of the work nor the rank count can change a search. */
#pragma once

#include "base/group.h"
#include "config/study.h"
#include "replica/experiment.h"

enum { RC_FINALISTS = 6, RC_FINAL_SEEDS = 4 /* times search.seeds */ };

typedef enum {
  RC_OUTCOME_UNKNOWN,
  RC_OUTCOME_INVALID, /* the settings do not fit together, or give no signal */
  RC_OUTCOME_REJECTED,
  RC_OUTCOME_PROFICIENT,
} rc_outcome_kind;

/* Of one attempt. A loss is the objective, negated if more is better; it is never NAN. */
typedef struct {
  rc_outcome_kind kind;
  double loss;
} rc_outcome;

typedef struct {
  enum { RC_TRIAL_OPEN, RC_TRIAL_COMPLETE, RC_TRIAL_PRUNED, RC_TRIAL_INVALID } state;
  int origin; /* its own number, or for a finalist that of the trial which it repeats */
  int attempts, proficient;
  double total_loss;
} rc_trial;

typedef struct {
  int first, count; /* of the trials */
  int seeds;
  double best, bar; /* mean losses of finished trials, by which hopeless ones are known */
} rc_round;

typedef struct {
  const rc_study *study;
  const rc_recordings *recordings;
  rc_settings settings; /* before a trial changes them */
  const rc_search_range *ranges;
  int range_count;
  rc_trial *trials; /* search.trials of them, and then the finalists */
  double *values;   /* trials x ranges */
  rc_round round;
  struct rc_strategy *strategy;
} rc_search;

/* Borrows the study and its recordings. */
rc_status rc_search_create(const rc_study *study, const rc_recordings *recordings,
                           rc_search *search);
void rc_search_release(rc_search *search);

/* Learns from the finished round and sets up the next, whose count is 0 if the search is over. */
rc_status rc_search_advance(rc_search *search);
/* Counts the next attempt of an open trial of this round, which may close it. */
void rc_search_count(rc_search *search, int number, rc_outcome outcome);

static inline bool rc_search_in_final(const rc_search *search) {
  return search->round.first >= search->settings.search.trials;
}

static inline double *rc_search_values(const rc_search *search, int trial) {
  return search->values + (size_t)trial * search->range_count;
}

/* The complete trial of least mean loss among `count` from `first`; NULL if none has a finite one.
 */
const rc_trial *rc_search_best(const rc_search *search, int first, int count);
/* The finalist that did best in the final, or NULL. */
const rc_trial *rc_search_winner(const rc_search *search);
/* NULL if the trial was not in the final. */
const rc_trial *rc_search_finalist(const rc_search *search, int trial);
/* The mean of the objective over a trial's attempts. */
double rc_trial_score(const rc_trial *trial);
const char *rc_search_objective_name(const rc_search *search);

/* The number of a trial's attempt. No two trials share one, but all finalists do. */
int rc_search_attempt(const rc_search *search, int trial, int seed);
/* RC_BAD_INPUT if they do not fit together. */
rc_status rc_search_settings(const rc_search *search, int trial, rc_settings *settings);
/* With an attempt's number, tells apart any two outcomes that may differ. */
uint64_t rc_search_fingerprint(const rc_search *search, int trial);
/* Makes the sources of the study itself, and refuses one that the objective cannot judge. */
rc_status rc_search_prepare(const rc_search *search, rc_experiment *experiment);
/* Runs one attempt. `experiment` keeps its sources from call to call. Collective. */
rc_status rc_search_run(const rc_search *search, int trial, int seed, const rc_group *group,
                        const rc_poll *poll, rc_experiment *experiment, rc_outcome *outcome);

/* A study that takes as much memory as the search can. The caller releases it. */
rc_status rc_search_largest_study(const rc_search *search, rc_study **study);
/* Writes a trial as a study file, with the search's ranges. */
rc_status rc_search_write_study(const rc_search *search, int trial, FILE *stream);
