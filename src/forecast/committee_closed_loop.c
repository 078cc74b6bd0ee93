#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/sort.h"
#include "forecast/committee.h"

enum {
  TRIAL_STEPS = 64, /* of the closed loops that judge a readout */
  PROBE_STEPS = 64, /* for which a member's own forecast must stay within reason */
  SEATS_PER_LEARNER = 2,
};
static const double LOST = 4;      /* caps a squared error; that of a blind forecast is 2 */
static const double TOLERANCE = 5; /* a member's error is at most this many times the best one's */

typedef struct {
  const rc_readout *readout;
  double error;
} candidate;

/* One step's error says little about stability, so closed loops are run. Their errors span many
 * decades, so the mean is that of their roots. */
static rc_status try_out(const rc_readout *readout, double *error) {
  const rc_history *record = readout->learner->record;
  RC_AUTO double *forecast = NULL;
  RC_RESIZE(forecast, (size_t)TRIAL_STEPS * record->dimension);
  double sum = 0;
  int runs = 0;
  for (int origin = 0; origin < record->origins; origin += 2, runs++) {
    const int first = rc_history_origin(record, origin);
    const int steps = RC_MIN(TRIAL_STEPS, record->rows - first), size = steps * record->dimension;
    const double *truth = rc_history_row(record, first);
    RC_TRY(rc_readout_run(readout, origin, steps, forecast));
    double squares = 0;
    for (int at = 0; at < size; at++)
      squares += fmin((forecast[at] - truth[at]) * (forecast[at] - truth[at]), LOST);
    sum += pow(squares / size, 0.25);
  }
  *error = pow(sum / runs, 2);
  return RC_OK;
}

static int by_error(const void *a, const void *b) {
  const candidate *x = a, *y = b;
  if (x->error != y->error) return x->error < y->error ? -1 : 1;
  return (x->readout > y->readout) - (x->readout < y->readout);
}

static int seats_of(const rc_committee *committee, const rc_learner *learner) {
  int seats = 0;
  for (int k = 0; k < committee->count; k++) seats += committee->members[k]->learner == learner;
  return seats;
}

rc_status rc_committee_for_closed_loop(const rc_learner *learners, int count,
                                       rc_committee *committee) {
  const rc_history *record = learners->record;
  const size_t total = (size_t)count * RC_RIDGES, size = (size_t)PROBE_STEPS * record->dimension;
  RC_AUTO candidate *candidates = NULL;
  RC_AUTO double *probe = NULL;
  RC_ALLOCATE(candidates, total);
  RC_ALLOCATE(probe, size);
  for (size_t k = 0; k < total; k++) {
    candidates[k].readout = &learners[k / RC_RIDGES].readouts[k % RC_RIDGES];
    RC_TRY(try_out(candidates[k].readout, &candidates[k].error));
  }
  qsort(candidates, total, sizeof *candidates, by_error);
  *committee = (rc_committee){0};
  double bar = INFINITY;
  for (size_t k = 0; k < total && candidates[k].error <= bar && committee->count < RC_MOST_MEMBERS;
       k++) {
    const rc_readout *readout = candidates[k].readout;
    if (seats_of(committee, readout->learner) == SEATS_PER_LEARNER) continue;
    RC_TRY(rc_readout_run(readout, record->origins, PROBE_STEPS, probe));
    if (isnan(probe[size - 1])) continue;
    committee->members[committee->count++] = readout;
    bar = fmin(bar, TOLERANCE * candidates[k].error);
  }
  if (committee->count == 0) committee->members[committee->count++] = candidates->readout;
  return RC_OK;
}

rc_status rc_committee_run(const rc_committee *committee, int origin, int steps, double *forecast,
                           double *spread) {
  const size_t size = (size_t)steps * committee->members[0]->learner->record->dimension;
  RC_AUTO double *all = NULL;
  RC_RESIZE(all, committee->count * size);
  for (int k = 0; k < committee->count; k++)
    RC_TRY(rc_readout_run(committee->members[k], origin, steps, all + k * size));
  for (size_t at = 0; at < size; at++) {
    double votes[RC_MOST_MEMBERS];
    for (int k = 0; k < committee->count; k++) votes[k] = all[k * size + at];
    const int cast = rc_sort(votes, committee->count);
    forecast[at] = cast ? (votes[(cast - 1) / 2] + votes[cast / 2]) / 2 : NAN;
    if (spread) spread[at] = cast ? votes[cast - 1 - cast / 4] - votes[cast / 4] : INFINITY;
  }
  return RC_OK;
}
