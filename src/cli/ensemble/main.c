#include <stddef.h>

#include "cli/ensemble/commands.h"

#pragma weak rc_command_run
#pragma weak rc_command_show
#pragma weak rc_command_fit
#pragma weak rc_command_compare
#pragma weak rc_command_export
#pragma weak rc_command_forecast
#pragma weak rc_command_search
#pragma weak rc_command_settings

int main(int argc, char **argv) {
  const rc_command *const all[] = {&rc_command_run,     &rc_command_show,    &rc_command_fit,
                                   &rc_command_compare, &rc_command_export,  &rc_command_forecast,
                                   &rc_command_search,  &rc_command_settings};
  const rc_command *linked[9] = {NULL};
  for (int i = 0, count = 0; i < 8; i++)
    if (all[i]) linked[count++] = all[i];
  return rc_program_main("rc_ensemble", linked, argc, argv);
}
