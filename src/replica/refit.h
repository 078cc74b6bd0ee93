/* A replica's readout, trained again on the states of a delay equation. */
#pragma once

#include "dde/network.h"
#include "replica/experiment.h"

/* Trains as this attempt was trained, with `network` under its own timing in place of the
 * reservoir. Replaces the network's readout, and each task's start. */
rc_status rc_refit_readout(const rc_experiment *experiment, uint32_t attempt,
                           rc_dde_network *network, rc_dde_start *starts);
