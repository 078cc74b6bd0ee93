/* A network folded into one delay equation, whose cycle has a slot of length theta for each node;
 * see docs/dde.md. */
#pragma once

#include <stdint.h>

#include "reservoir.h"

typedef struct rc_dde rc_dde;

/* Starts from the reservoir's present state, and keeps its units. */
RC_API rc_status rc_dde_from_reservoir(rc_reservoir *reservoir, rc_dde **dde);
/* The recurrent network x <- tanh(weights x + input), which starts at 0 and whose output is x. */
RC_API rc_status rc_dde_from_matrix(const double *weights, int nodes, rc_dde **dde);
RC_API void rc_dde_free(rc_dde *dde);

RC_API int rc_dde_delay_count(const rc_dde *dde);
/* Each delay in slots, ascending, and its modulation: delays x nodes `heights`. */
RC_API void rc_dde_modulations(const rc_dde *dde, int32_t *delays, double *heights);

/* Runs from the start: a cycle for each row of `series`, then `closed` ones in closed loop.
 * `scheme` is "euler", "map", "limit", "continuous" or "ramp". `outputs` gets 1 + rows + closed
 * rows, from cycle 0 on, and `distance` the furthest that a node was from the network's own. */
RC_API rc_status rc_dde_simulate(rc_dde *dde, const char *scheme, double alpha, double theta,
                                 const double *series, int rows, int columns, int closed,
                                 double *outputs, double *distance, const rc_poll *poll);

/* The right side of the general equation x' = F(x, z, M_1 x(t - tau_1), ...) on one slot. */
typedef struct {
  double (*call)(void *context, int slot, double x, double drive, int tap_count,
                 const double *taps);
  void *context;
} rc_dde_field;

/* One cycle of the Euler map for any F. `drive`, `previous` and `next` hold a value for each slot.
 */
RC_API rc_status rc_dde_run_field(const rc_dde *dde, rc_dde_field field, double theta,
                                  const double *drive, const double *previous, double *next);
