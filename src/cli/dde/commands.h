/* The commands of rc_dde, and what they share. */
#pragma once

#include "cli/command.h"
#include "result/dde_file.h"

extern const rc_command rc_dde_command_fold, rc_dde_command_unfold, rc_dde_command_check,
    rc_dde_command_signals, rc_dde_command_run, rc_dde_command_train, rc_dde_command_test;

// clang-format off
#define RC_DDE_OUTPUT_OPTIONS(file, help)                                                          \
  {"output", 'o', file, help},                                                                     \
  {"force", 0, NULL, "replace it if it exists"}
#define RC_DDE_REPLICA_OPTIONS                                                                     \
  {"replica", 0, "K", "take this replica of a result file, counted from 0"},                       \
  {"point", 0, "P", "of this point of a sweep"}
#define RC_DDE_TIME_OPTIONS                                                                        \
  {"theta", 0, "X", "the length of a slot"},                                                       \
  {"alpha", 0, "X", "the decay rate of x"}
#define RC_DDE_SCHEME_OPTIONS                                                                      \
  {"scheme", 0, "NAME", "euler, map, limit, continuous or ramp"},                                  \
  {"substeps", 0, "M", "for each slot, in continuous time"},                                       \
  RC_DDE_TIME_OPTIONS
#define RC_DDE_ACTIVATION_OPTIONS                                                                  \
  {"activation", 0, "NAME", "f: tanh, sin, relu, sigmoid, half_pi_tanh or identity"},              \
  {"input-activation", 0, "NAME", "f_in, from the same choice"}
#define RC_DDE_LOOP_OPTION                                                                         \
  {"loop", 0, "NAME", "how a reservoir's output returns: held for a cycle, or through taps"}
#define RC_DDE_DRIVE_OPTIONS                                                                       \
  {"input", 'i', "TABLE", "one row for each example, or for each open-loop cycle"},                \
  {"closed", 0, "N", "closed-loop cycles of a reservoir, after the open ones"},                    \
  RC_DDE_LOOP_OPTION,                                                                              \
  {"task", 0, "NAME", "a replica's task: its state, label and units (default: the first)"},        \
  {"label", 0, "X", "a reservoir's label, in place of the stored one"}
// clang-format on

/* These leave alone what the user did not give. */
rc_status rc_dde_timing_arguments(const rc_arguments *arguments, rc_dde_timing *timing);
rc_status rc_dde_activation_arguments(const rc_arguments *arguments, rc_dde_activation *f,
                                      rc_dde_activation *f_in);
rc_status rc_dde_loop_argument(const rc_arguments *arguments, rc_dde_network *network);
/* Refuses the options in `names`, a list that ends with NULL, as "--NAME `reason`". */
rc_status rc_dde_refuse_options(const rc_arguments *arguments, const char *const *names,
                                const char *reason);

/* The first operand's network, with the timing that the options ask for. */
typedef struct {
  rc_dde_network network;
  rc_dde_origin origin;
  rc_dde_timing stored; /* before the options */
} rc_dde_loaded;

rc_status rc_dde_load(const rc_arguments *arguments, rc_dde_loaded *loaded);
void rc_dde_loaded_release(rc_dde_loaded *loaded);

/* Gives the network the task's start and label. */
void rc_dde_take_task(const rc_dde_task *task, rc_dde_network *network);

/* What RC_DDE_DRIVE_OPTIONS ask for. */
typedef struct {
  const rc_dde_task *task; /* NULL unless the network is a replica */
  rc_table inputs;         /* in the network's units */
  rc_dde_plan plan;
} rc_dde_job;

/* Also gives the network the task's state and label. */
rc_status rc_dde_job_arguments(const rc_arguments *arguments, rc_dde_loaded *loaded,
                               rc_dde_job *job);
void rc_dde_job_release(rc_dde_job *job);

rc_status rc_dde_print_network(const rc_dde_network *network);
void rc_dde_print_scheme(const rc_dde_timing *timing);
/* For a refitted readout: whether it is run as it was trained. */
void rc_dde_print_readout(const rc_dde_loaded *loaded);
/* The rest of a line of CSV, with every bit of each number. */
void rc_dde_print_row(int count, const double *values);
