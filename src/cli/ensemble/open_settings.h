#pragma once

#include "cli/ensemble/parallel_command.h"

/* Fills the keys that the study leaves open: as the work stored for `output` has them, or else by
 * a pilot. Rank 0 decides, since processors may round differently. Collective. */
rc_status rc_fill_open_settings(rc_parallel_command *command, const char *output);
