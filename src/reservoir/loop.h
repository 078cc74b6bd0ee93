/* Running a network for many steps. Both loops are collective over the network's group. */
#pragma once

#include "reservoir/network.h"

typedef struct rc_observer {
  /* Sees the state after each step, counted from 0. May be NULL. */
  rc_status (*see)(void *context, int step, const double *state);
  void *context;
  const rc_poll *poll;
} rc_observer;

/* Feeds `inputs`, steps x network->inputs. `observer` may be NULL. */
rc_status rc_drive(rc_network *network, const double *inputs, int steps, double *state,
                   const rc_observer *observer);

/* Feeds the network its own outputs. The first of `outputs` is the readout of `state` as given. */
rc_status rc_closed_loop(rc_network *network, int steps, double *state, double *outputs,
                         const rc_observer *observer);
