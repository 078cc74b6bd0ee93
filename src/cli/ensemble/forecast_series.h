/* rc_ensemble forecast SERIES: trains on a table, and continues it. */
#pragma once

#include "cli/command.h"

/* `share` of the truth should lie within the band. */
rc_status rc_forecast_series(const rc_arguments *arguments, double share);
