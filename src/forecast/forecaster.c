#include "forecast/forecaster.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"

/* A flow that is seen whole and without noise needs no memory, and is learned to ten digits without
 * any. A partial or noisy record needs it. */
static const rc_design DESIGNS[] = {
    {.input_scale = 0.05, .bias = 1, .leak = 1},
    {.input_scale = 0.12, .bias = 1, .leak = 1},
    {.input_scale = 0.25, .bias = 1, .leak = 1},
    {.input_scale = 0.5, .bias = 1, .leak = 1},
    {.input_scale = 1, .bias = 1, .leak = 1},
    {.input_scale = 0.4, .bias = 1, .leak = 1, .spectral_radius = 0.1},
    {.input_scale = 0.15, .bias = 0.5, .leak = 1, .spectral_radius = 0.6},
    {.input_scale = 0.4, .bias = 0.5, .leak = 1, .spectral_radius = 0.6},
    {.input_scale = 0.3, .bias = 0.5, .leak = 1, .spectral_radius = 0.9},
    {.input_scale = 0.1, .bias = 0.5, .leak = 1, .spectral_radius = 0.8, .has_lags = true},
    {.input_scale = 0.4, .bias = 0.5, .leak = 0.8, .spectral_radius = 0.8, .has_lags = true},
    {.input_scale = 0.2, .bias = 0.5, .leak = 0.2, .spectral_radius = 0.9, .has_lags = true},
    {.input_scale = 0.2,
     .bias = 0.5,
     .leak = 1,
     .spectral_radius = 0.7,
     .has_lags = true,
     .sees_changes = true}};

_Static_assert(RC_COUNT(DESIGNS) <= RC_MOST_LEARNERS, "no room for the designs");

enum { ONE_STEP_FINALISTS = 3, CLOSED_LOOP_FINALISTS = 5 };

static rc_status add_learner(rc_forecaster *forecaster, rc_design design, int first_draw) {
  const int place = forecaster->count++;
  return rc_learner_train(&forecaster->record, design, first_draw + place,
                          &forecaster->learners[place]);
}

/* Fresh reservoirs of the leading members' designs, so a design that leads alone is drawn often. */
static rc_status add_finalists(rc_forecaster *forecaster, const rc_committee *committee,
                               int count) {
  for (int k = 0; k < count; k++)
    RC_TRY(add_learner(forecaster, committee->members[k % committee->count]->learner->design,
                       RC_MOST_LEARNERS));
  return RC_OK;
}

rc_status rc_forecaster_train(const double *values, int rows, int dimension,
                              const rc_forecaster *pilot, rc_forecaster *forecaster) {
  *forecaster = (rc_forecaster){0};
  RC_TRY(rc_history_create(values, rows, dimension, &forecaster->record));
  if (pilot) {
    RC_TRY(add_finalists(forecaster, &pilot->one_step, ONE_STEP_FINALISTS));
    RC_TRY(add_finalists(forecaster, &pilot->closed_loop, CLOSED_LOOP_FINALISTS));
  }
  for (int k = 0; !pilot && k < RC_COUNT(DESIGNS); k++)
    RC_TRY(add_learner(forecaster, DESIGNS[k], 0));
  RC_ALLOCATE(forecaster->errors, (size_t)rows * dimension);
  rc_committee_for_one_step(forecaster->learners, forecaster->count, &forecaster->one_step,
                            forecaster->errors);
  return rc_committee_for_closed_loop(forecaster->learners, forecaster->count,
                                      &forecaster->closed_loop);
}

void rc_forecaster_release(rc_forecaster *forecaster) {
  for (int k = 0; k < forecaster->count; k++) rc_learner_release(&forecaster->learners[k]);
  free(forecaster->errors);
  rc_history_release(&forecaster->record);
  *forecaster = (rc_forecaster){0};
}

rc_status rc_forecaster_run(const rc_forecaster *forecaster, int origin, int steps,
                            double *forecast, double *spread) {
  const rc_history *record = &forecaster->record;
  const size_t dimension = record->dimension;
  RC_TRY(rc_committee_run(&forecaster->closed_loop, origin, steps, forecast, spread));
  RC_TRY(rc_committee_follow(&forecaster->one_step, origin, 1, forecast));
  /* Where all members are lost, a level that drifts stays put, and any other is its mean. */
  for (size_t at = dimension; at < steps * dimension; at++)
    if (isnan(forecast[at])) {
      const rc_extent *extent = &record->extents[at % dimension];
      forecast[at] = extent->drift > 0 ? forecast[at - dimension] : extent->mean;
    }
  return RC_OK;
}
