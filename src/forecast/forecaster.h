/* Reservoirs of many designs, and the two committees of their readouts that predict the rows which
 * they were not trained on best: one step ahead, and in closed loop. */
#pragma once

#include "forecast/committee.h"

enum { RC_MOST_LEARNERS = 13 };

typedef struct {
  rc_history record;
  rc_learner learners[RC_MOST_LEARNERS];
  int count;
  rc_committee one_step, closed_loop;
  double *errors; /* of the first committee, as in rc_readout */
} rc_forecaster;

/* Tries every design, or only those that did well in a `pilot` on a part of the same values.
 * `values` must outlive the forecaster, which must not move. */
rc_status rc_forecaster_train(const double *values, int rows, int dimension,
                              const rc_forecaster *pilot, rc_forecaster *forecaster);
void rc_forecaster_release(rc_forecaster *forecaster);

/* The forecast from an origin of the record, which is always finite. `spread` is as for
 * rc_committee_run. */
rc_status rc_forecaster_run(const rc_forecaster *forecaster, int origin, int steps,
                            double *forecast, double *spread);
