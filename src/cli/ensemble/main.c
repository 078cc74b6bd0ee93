#include <stddef.h>

#include "cli/ensemble/commands.h"

int main(int argc, char **argv) {
  static const rc_command *const commands[] = {&rc_command_run,      &rc_command_show,
                                               &rc_command_fit,      &rc_command_compare,
                                               &rc_command_export,   &rc_command_forecast,
                                               &rc_command_analyse,  &rc_command_search,
                                               &rc_command_settings, NULL};
  return rc_program_main("rc_ensemble", commands, argc, argv);
}
