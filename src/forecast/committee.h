/* The readouts, out of all that some learners have, that best predict the rows left out of their
 * training, and how they forecast together. */
#pragma once

#include "forecast/learner.h"

enum { RC_MOST_MEMBERS = 9 };

typedef struct {
  const rc_readout *members[RC_MOST_MEMBERS]; /* the best first */
  int count;
} rc_committee;

/* `errors`, zeroed and shaped like the record, gets those of the members' mean. */
void rc_committee_for_one_step(const rc_learner *learners, int count, rc_committee *committee,
                               double *errors);
/* A weighted mean of rc_readout_follow. */
rc_status rc_committee_follow(const rc_committee *committee, int origin, int rows,
                              double *forecast);

rc_status rc_committee_for_closed_loop(const rc_learner *learners, int count,
                                       rc_committee *committee);
/* The median of rc_readout_run, over the members that are not lost; NAN if all are. Unless NULL,
 * `spread` gets the distance between their quartiles, and infinity if all are lost. */
rc_status rc_committee_run(const rc_committee *committee, int origin, int steps, double *forecast,
                           double *spread);
