#include "config/settings.h"

#include "cli/ensemble/commands.h"

static rc_status print_settings(const rc_arguments *arguments) {
  (void)arguments;
  rc_settings_write_reference(stdout);
  return RC_OK;
}

const rc_command rc_command_settings = {
    .name = "settings",
    .operands = "",
    .summary = "List every key of a study file, with its default, range and meaning",
    .run = print_settings,
};
