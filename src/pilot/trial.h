/* Tries one candidate for a study's settings, on a small reservoir. */
#pragma once

#include "replica/experiment.h"

enum { RC_MOST_TRIALS = 5 };

typedef enum {
  RC_AIM_PROFICIENCY, /* a merit of 1 for passing validation, and up to a half for coming near */
  RC_AIM_ONE_STEP,    /* minus the one-step or target error; of a file, on the last quarter of its
                         training rows */
} rc_aim;

typedef struct {
  int attempts, proficient;
  int short_lived; /* attempts that learned the attractor, but whose forecast was too short */
  double sums[RC_MOST_TRIALS]; /* of the merits, up to each attempt; estimates for those not run */
} rc_trial_score;

bool rc_all_tasks_are_measured(const rc_settings *settings);

/* Prepares `experiment` as a cheap likeness of `settings`. */
rc_status rc_trial_prepare(const rc_settings *settings, rc_aim aim, const rc_recordings *recordings,
                           rc_experiment *experiment);

/* Runs up to `attempts`, and stops as soon as they fall behind those of `rival`, if it has any,
 * or look hopeless. */
rc_status rc_trial_run(const rc_experiment *experiment, rc_aim aim, int attempts,
                       const rc_trial_score *rival, rc_trial_score *score);

/* By more than a trifle, so that neither rounding nor a record's noise decides. */
bool rc_trial_leads(const rc_trial_score *score, const rc_trial_score *rival);
