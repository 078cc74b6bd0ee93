/* The settings of one reservoir, from a caller's texts such as "reservoir.nodes=500". */
#pragma once

#include "config/study.h"

bool rc_concerns_reservoir(const char *text);
/* `texts` is NULL or ends with NULL. The study has one task, of a series, and owns what the
 * settings point to. */
rc_status rc_settings_of_texts(const char *const *texts, rc_study **study, rc_settings *settings);
