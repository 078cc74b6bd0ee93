#include <stddef.h>

#include "cli/dde/commands.h"

int main(int argc, char **argv) {
  const rc_command *const commands[] = {
      &rc_dde_command_fold, &rc_dde_command_unfold, &rc_dde_command_check, &rc_dde_command_signals,
      &rc_dde_command_run,  &rc_dde_command_train,  &rc_dde_command_test,  NULL};
  return rc_program_main("rc_dde", commands, argc, argv);
}
