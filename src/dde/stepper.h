/* One cycle of x' = -alpha x + forcing(t), and its adjoint.
 * A cycle's signal is nodes x points x width: each slot is sampled at `points` times, for `width`
 * signals side by side. A map has one point, the node. Fine steps have both ends of the slot and
 * the substeps between. Whole slots of delay keep the point, so all taps are one matrix product. */
#pragma once

#include "dde/network.h"

typedef struct {
  int points;
  double decay, left, right; /* x <- decay x + left forcing(t) + right forcing(t + dt) */
} rc_stepper;

/* For every scheme but RC_DDE_RAMP. */
rc_stepper rc_stepper_for(const rc_dde_timing *timing);

/* `start` holds x at the cycle's start. A `steady` forcing has one point for each slot. */
void rc_stepper_advance(const rc_stepper *stepper, int nodes, int width, const double *start,
                        const double *forcing, bool steady, double *signal);

/* Turns the direct derivatives of a loss by the signal into those by the forcing. `carry` starts at
 * zero in the last cycle, and is handed from each cycle to the one before. */
void rc_stepper_reverse(const rc_stepper *stepper, int nodes, int width, double *carry,
                        double *derivatives);
