/* One reservoir that has seen a record, with a readout for each of several ridges. A readout takes
 * the nodes, the latest rows and a constant, and gives the change to the next row. */
#pragma once

#include "forecast/history.h"
#include "forecast/ridge_path.h"
#include "reservoir/network.h"

enum { RC_RIDGES = 9 };

typedef struct {
  double input_scale, bias, spectral_radius, leak;
  bool has_lags;     /* the readout sees many rows back, as an autoregression does */
  bool sees_changes; /* the inputs are the changes between rows, which a trend leaves alone */
} rc_design;

typedef struct rc_learner rc_learner;

typedef struct {
  rc_learner *learner;
  double ridge;
  double variance; /* the mean square of `errors` */
  double freedom;  /* the effective number of weights */
  double *weights; /* without each block in turn, and then from all rows */
  double *errors;  /* shaped like the record: one step ahead, without the row's own block */
} rc_readout;

struct rc_learner {
  const rc_history *record;
  rc_design design;
  rc_network network;
  int lags, width;       /* the rows, and all the features, that a readout takes */
  double *origin_states; /* before each origin's row */
  double *state, *input, *features;
  rc_ridge_path path;
  rc_readout readouts[RC_RIDGES];
};

/* `draw` numbers the random reservoir. The record must outlive the learner, which must not move. */
rc_status rc_learner_train(const rc_history *record, rc_design design, int draw,
                           rc_learner *learner);
void rc_learner_release(rc_learner *learner);

/* The closed loop from an origin, by weights that have not seen its block. From the step at which
 * the record rules it out, it is NAN. */
rc_status rc_readout_run(const rc_readout *readout, int origin, int steps, double *forecast);

/* Predicts rows from an origin on, each from the true ones before it. Those may lie past the
 * record's end, in the same array. `variances` gets the squared error to expect of each row. */
void rc_readout_follow(const rc_readout *readout, int origin, int rows, double *forecast,
                       double *variances);
