/* Chooses the settings that a study leaves open: from its signals' time scales, and from a few
 * attempts with a small reservoir. docs/own-systems.md has the rules. */
#pragma once

#include "config/study.h"
#include "replica/experiment.h"

/* Gives values for rc_study_fill. A study that cannot run keeps its defaults, and is refused by
 * whoever runs it. */
rc_status rc_pilot_choose(const rc_study *study, const rc_recordings *recordings,
                          rc_settings *chosen);
