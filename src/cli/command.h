/* What the programs share: a table of commands, their options, and the way out. */
#pragma once

#include <stdbool.h>

#include "base/output.h"

enum { RC_MAX_OPTIONS = 24 };

typedef struct {
  const char *name;  /* without the dashes */
  char letter;       /* or 0 */
  const char *value; /* how the help names its value; NULL for a flag */
  const char *help;
} rc_option;

typedef struct rc_command rc_command;

typedef struct {
  const rc_command *command;
  int operand_count, given_count;
  char **operands;
  struct rc_given_option {
    const char *name, *value;
  } * given; /* in the order typed */
} rc_arguments;

struct rc_command {
  const char *name;     /* NULL for the command that needs no name */
  const char *operands; /* as the usage line shows them */
  const char *summary;
  int fewest_operands, most_operands;
  bool parallel; /* runs on every rank under mpirun; other commands run on the first alone */
  rc_option options[RC_MAX_OPTIONS];
  rc_status (*run)(const rc_arguments *arguments);
};

/* The last value given for an option, or NULL. A flag's value is "". */
const char *rc_argument(const rc_arguments *arguments, const char *name);
/* These leave `value` alone if the option was not given. A choice is an index into `choices`,
 * which ends with NULL. */
rc_status rc_argument_integer(const rc_arguments *arguments, const char *name, int low, int high,
                              int *value);
rc_status rc_argument_real(const rc_arguments *arguments, const char *name, double low, double high,
                           double *value);
rc_status rc_argument_choice(const rc_arguments *arguments, const char *name,
                             const char *const *choices, int *value);

/* Begins the file that --output names: never an input, and an existing one only with --force. */
rc_status rc_argument_output(const rc_arguments *arguments, rc_output *output);

/* A program's main. `commands` ends with NULL. */
int rc_program_main(const char *program, const rc_command *const *commands, int argc, char **argv);
