/* How fast a flow moves, whatever its unit of time. */
#pragma once

#include "dynamics/flow.h"

/* The time in which the quickest of the `observed` variables typically moves by its standard
 * deviation. NAN if the orbit from the start rests, drifts or blows up. */
rc_status rc_time_scale(const rc_flow *flow, const int *observed, int count, double *scale);
