#include "forecast/band.h"

#include <math.h>

#include "base/memory.h"
#include "base/sort.h"

enum {
  MOST_STEPS_TRIED = 500,
  SETTLED = 30, /* later steps have few independent trials, so the band may not narrow */
};
static const double DOUBT = 0.45, DOUBT_BLOCKS = 6; /* see widen */
static const double POOLED = 0.25; /* steps within this share of each other pool their errors */

/* The size that a further error stays within, with at least this chance. Reorders the sizes. */
static double bound_of(double *sizes, int count, double share) {
  count = rc_sort(sizes, count);
  const int rank = RC_MIN(count, (int)ceil(share * (count + 1)));
  return rank ? sizes[rank - 1] : 0;
}

static rc_status first_widths(const rc_forecaster *forecaster, double share, double *widths) {
  const rc_history *record = &forecaster->record;
  const size_t dimension = record->dimension;
  RC_AUTO double *sizes = NULL;
  RC_ALLOCATE(sizes, record->rows);
  for (size_t i = 0; i < dimension; i++) {
    for (int t = record->washout; t < record->rows; t++)
      sizes[t] = fabs(forecaster->errors[t * dimension + i]);
    widths[i] = bound_of(sizes + record->washout, record->rows - record->washout, share);
  }
  return RC_OK;
}

/* origins x steps x dimension; NAN past the record's end. */
static rc_status try_origins(const rc_forecaster *forecaster, int steps, double *sizes) {
  const rc_history *record = &forecaster->record;
  const size_t size = (size_t)steps * record->dimension;
  for (int origin = 0; origin < record->origins; origin++, sizes += size) {
    const int first = rc_history_origin(record, origin),
              known = RC_MIN(steps, record->rows - first);
    const double *truth = rc_history_row(record, first);
    RC_TRY(rc_forecaster_run(forecaster, origin, known, sizes, NULL));
    for (size_t at = 0; at < size; at++)
      sizes[at] = at < (size_t)known * record->dimension ? fabs(sizes[at] - truth[at]) : NAN;
  }
  return RC_OK;
}

/* Measures at steps that grow in proportion, and draws lines between them. */
static rc_status measure_widths(const rc_forecaster *forecaster, double share, int steps,
                                double *widths) {
  const size_t dimension = forecaster->record.dimension, origins = forecaster->record.origins;
  RC_AUTO double *sizes = NULL, *pooled = NULL;
  RC_ALLOCATE(sizes, origins * steps * dimension);
  RC_ALLOCATE(pooled, origins * steps);
  RC_TRY(try_origins(forecaster, steps, sizes));
  for (int last = 0, step; last < steps - 1; last = step) {
    step = RC_MIN(steps - 1, last + 1 + (int)(POOLED * last));
    const int reach = (int)(POOLED * (step + 1));
    for (size_t i = 0; i < dimension; i++) {
      int count = 0;
      for (size_t origin = 0; origin < origins; origin++)
        for (int near = step - reach; near <= RC_MIN(steps - 1, step + reach); near++)
          pooled[count++] = sizes[(origin * steps + near) * dimension + i];
      const double from = widths[last * dimension + i];
      const double to = fmax(step < SETTLED ? widths[i] : from, bound_of(pooled, count, share));
      for (int t = last + 1; t <= step; t++)
        widths[t * dimension + i] = from + (to - from) * (t - last) / (step - last);
    }
  }
  return RC_OK;
}

/* The errors of a forecast that is no better than some row of the record. */
static rc_status blind_width(const rc_history *record, int i, double share, double *width) {
  RC_AUTO double *sizes = NULL;
  RC_ALLOCATE(sizes, record->rows);
  for (int t = 0; t < record->rows; t++)
    sizes[t] = fabs(rc_history_row(record, t)[i] -
                    rc_history_row(record, (int)(fmod(M_SQRT2 * t * t, 1) * record->rows))[i]);
  *width = bound_of(sizes, record->rows, share);
  return RC_OK;
}

/* Past the steps that were tried, errors grow at their last rate until the forecast is blind. Those
 * of a level that drifts go on, at least like a random walk's. */
static void extend(const rc_extent *extent, double blind, int tried, int steps, double *widths,
                   size_t stride) {
  const double last = widths[(tried - 1) * stride], half = widths[(tried - 1) / 2 * stride];
  const double rate = half > 0 ? 2 * log(last / half) / tried : 0;
  for (int t = tried; t < steps; t++)
    widths[t * stride] = fmax(fmin(blind, last * exp(rate * (t + 1 - tried))),
                              extent->drift > 0 ? last * sqrt((t + 1.0) / tried) : last);
}

/* A trial loop soon runs out of its block, into rows that were learned, and so errs too little. A
 * precise forecast therefore gives up a share of its digits; a rough one has hardly any to lose. */
static void widen(double blind, int block, int steps, double *widths, size_t stride) {
  for (int t = 0; t < steps; t++, widths += stride)
    if (*widths < blind)
      *widths = blind * pow(*widths / blind, 1 - DOUBT * t / (t + DOUBT_BLOCKS * block));
}

rc_status rc_band_widths(const rc_forecaster *forecaster, double share, int steps,
                         const double *spread, double *widths) {
  const rc_history *record = &forecaster->record;
  const int tried = RC_MIN(steps, RC_MIN(MOST_STEPS_TRIED, 2 * record->rows / 5));
  RC_TRY(first_widths(forecaster, share, widths));
  if (tried > 1) RC_TRY(measure_widths(forecaster, share, tried, widths));
  for (int i = 0; i < record->dimension; i++) {
    double blind;
    RC_TRY(blind_width(record, i, share, &blind));
    extend(&record->extents[i], blind, tried, steps, widths + i, record->dimension);
    widen(blind, record->rows / record->blocks, steps, widths + i, record->dimension);
    /* The trials know nothing of this start, from which the members may part sooner. */
    for (size_t at = i + record->dimension; at < (size_t)steps * record->dimension;
         at += record->dimension)
      widths[at] = fmax(widths[at], fmin(blind, share * spread[at] / 2));
  }
  return RC_OK;
}
