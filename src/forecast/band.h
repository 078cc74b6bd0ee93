/* How far the truth lies from a forecast, as measured on rows that the readouts had not seen. */
#pragma once

#include "forecast/forecaster.h"

/* For each of `steps` steps and each column, the distance that this share of the errors stay
 * within. `spread` is that of the forecast from the record's end; one step needs none. */
rc_status rc_band_widths(const rc_forecaster *forecaster, double share, int steps,
                         const double *spread, double *widths);
