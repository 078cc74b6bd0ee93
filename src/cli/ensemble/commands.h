/* The commands of rc_ensemble, one to a file. */
#pragma once

#include "cli/command.h"

extern const rc_command rc_command_run, rc_command_show, rc_command_fit, rc_command_compare,
    rc_command_export, rc_command_forecast, rc_command_analyse, rc_command_search,
    rc_command_settings;
