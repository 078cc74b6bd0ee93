#pragma once

#include "cli/ensemble/parallel_command.h"

/* Work at `output` that was integrated the classic way, as all of release 1.0.0's was, goes on so,
 * unless the study or --force says otherwise. Collective. */
void rc_follow_stored_work(rc_parallel_command *command, const char *output);
