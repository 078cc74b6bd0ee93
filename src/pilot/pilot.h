/* Chooses the settings that a study leaves open: from its signals' time scales, and from a few
 * attempts with a small reservoir. docs/own-systems.md has the rules. */
#pragma once

#include "config/study.h"
#include "replica/experiment.h"

/* In place of a record's own one-step error: that of any task, with a small reservoir's settings.
 */
typedef struct {
  rc_status (*error)(const void *context, const rc_settings *settings, double *error);
  const void *context;
} rc_pilot_judge;

/* Gives values for rc_study_fill. A study that cannot run keeps its defaults, and is refused by
 * whoever runs it. `judge` may be NULL. */
rc_status rc_pilot_choose(const rc_study *study, const rc_recordings *recordings,
                          const rc_pilot_judge *judge, rc_settings *chosen);
