/* What the commands that run a study on all ranks have in common. */
#pragma once

#include "cli/command.h"
#include "config/study.h"
#include "ensemble/farm.h"
#include "replica/experiment.h"

typedef struct {
  const rc_arguments *arguments;
  rc_world world;
  rc_study *study; /* the first operand, with every --set */
  rc_recordings recordings;
  rc_settings settings; /* of its first point */
  rc_stop stop;         /* SIGUSR1 and parallel.wall_time */
} rc_parallel_command;

/* Refuses an output that is the study file, or holds one of its series. */
rc_status rc_spare_inputs(const rc_parallel_command *command, const char *output);

/* Starts MPI, reads the study and runs `body` on every rank. A failure that the ranks have not
 * agreed on ends the whole job at once. */
rc_status rc_run_on_all_ranks(const rc_arguments *arguments,
                              rc_status (*body)(rc_parallel_command *command));

/* The option "output", or else the study's name with .h5. `path` has room for PATH_MAX bytes. */
rc_status rc_name_result(const rc_arguments *arguments, char *path);
