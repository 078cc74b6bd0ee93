/* A network that stands alone: with its state, and the units of its signal. */
#pragma once

#include "dynamics/units.h"
#include "rc/reservoir.h"
#include "reservoir/network.h"

struct rc_reservoir {
  rc_network network;
  rc_matrix_spec matrix;
  void *weights; /* nodes x nodes, as `matrix` says; NULL until a drawn matrix is asked for */
  double label;
  double *state;
  rc_units units;
  rc_units target_units; /* empty if the outputs are the next inputs */
};

static inline void rc_reservoir_release(rc_reservoir **reservoir) {
  rc_reservoir_free(*reservoir);
}

static inline const rc_units *rc_output_units(const rc_reservoir *reservoir) {
  return reservoir->target_units.scale ? &reservoir->target_units : &reservoir->units;
}

/* Fills `weights`, unless they are there. */
rc_status rc_reservoir_draw_weights(rc_reservoir *reservoir);
/* Makes room for the readout and the units of given targets. */
rc_status rc_reservoir_take_targets(rc_reservoir *reservoir, int outputs, double shift);

/* Refuses a missing array, a negative size and a value that is not finite. */
rc_status rc_require_finite(const char *name, const double *values, int rows, int columns);
/* Checks a caller's series for a network of `inputs`, and copies it in the reservoir's units. */
rc_status rc_scaled_copy(const rc_units *units, int inputs, const double *series, int rows,
                         int columns, double **scaled);
