#include <float.h>
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "forecast/committee.h"

/* The last seats go to the largest ridges, which take over where the record leaves known ground. */
enum { CAUTIOUS_SEATS = 2, ELECTED_SEATS = RC_MOST_MEMBERS - CAUTIOUS_SEATS };
/* Of two fits with nearly the same error, the simpler carries further. */
static const double COST_OF_FREEDOM = 3;
static const double LAST_ROW_SEATS = 0.2;

/* `sums` are those of the members' errors. */
static double loss_with(const rc_readout *readout, const rc_committee *committee,
                        const double *sums) {
  const rc_history *record = readout->learner->record;
  double squares = 0, freedom = readout->freedom;
  for (int at = record->washout * record->dimension; at < record->rows * record->dimension; at++)
    squares += (sums[at] + readout->errors[at]) * (sums[at] + readout->errors[at]);
  for (int k = 0; k < committee->count; k++) freedom += committee->members[k]->freedom;
  return squares * (1 + COST_OF_FREEDOM * freedom / (committee->count + 1) / record->rows);
}

/* A seat goes to the readout, seated or not, that helps the members' mean most. */
static void fill_seat(const rc_learner *learners, int count, rc_committee *committee,
                      double *sums) {
  const rc_readout *best = &learners->readouts[RC_RIDGES - 1];
  double least = INFINITY;
  for (int k = 0; k < count * RC_RIDGES; k++) {
    const rc_readout *readout = &learners[k / RC_RIDGES].readouts[k % RC_RIDGES];
    const double loss = loss_with(readout, committee, sums);
    if (loss < least) least = loss, best = readout;
  }
  committee->members[committee->count++] = best;
  for (int at = 0; at < learners->record->rows * learners->record->dimension; at++)
    sums[at] += best->errors[at];
}

void rc_committee_for_one_step(const rc_learner *learners, int count, rc_committee *committee,
                               double *errors) {
  *committee = (rc_committee){0};
  while (committee->count < ELECTED_SEATS) fill_seat(learners, count, committee, errors);
  for (int at = 0; at < learners->record->rows * learners->record->dimension; at++)
    errors[at] /= ELECTED_SEATS;
  for (int ridge = RC_RIDGES - CAUTIOUS_SEATS; ridge < RC_RIDGES; ridge++) {
    const rc_readout *best = &learners->readouts[ridge];
    for (int k = 1; k < count; k++)
      if (learners[k].readouts[ridge].variance < best->variance)
        best = &learners[k].readouts[ridge];
    committee->members[committee->count++] = best;
  }
}

static double weight_of(double variance) {
  return pow(variance + DBL_EPSILON * DBL_EPSILON, -2);
}

static double mean_square_change(const rc_history *record) {
  double sum = 0;
  for (int i = 0; i < record->dimension; i++) sum += pow(record->extents[i].change, 2);
  return sum / record->dimension;
}

/* A member counts for less where it has seen nothing like the present state. In the end, that
 * leaves the last row. */
rc_status rc_committee_follow(const rc_committee *committee, int origin, int rows,
                              double *forecast) {
  const size_t dimension = committee->members[0]->learner->record->dimension,
               size = rows * dimension;
  RC_AUTO double *vote = NULL, *variances = NULL, *totals = NULL;
  RC_ALLOCATE(vote, size);
  RC_ALLOCATE(variances, rows);
  RC_ALLOCATE(totals, rows);
  const rc_history *record = committee->members[0]->learner->record;
  memcpy(forecast, rc_history_row(record, rc_history_origin(record, origin) - 1),
         size * sizeof *forecast);
  for (int t = 0; t < rows; t++) totals[t] = LAST_ROW_SEATS * weight_of(mean_square_change(record));
  for (int k = 0; k < committee->count; k++) {
    rc_readout_follow(committee->members[k], origin, rows, vote, variances);
    for (size_t t = 0; t < (size_t)rows; t++) {
      const double weight = weight_of(variances[t]);
      totals[t] += weight;
      for (size_t at = t * dimension; at < (t + 1) * dimension; at++)
        forecast[at] += weight / totals[t] * (vote[at] - forecast[at]);
    }
  }
  return RC_OK;
}
