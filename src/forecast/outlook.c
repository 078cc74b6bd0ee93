#include "forecast/outlook.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "dynamics/moments.h"
#include "forecast/band.h"

/* The limits bound the time and the memory, whatever the size of the series. */
enum { MOST_ROWS = 8000, MOST_COLUMNS = 100, MOST_VALUES = 100000, USUAL_TEST_ROWS = 2000 };
enum { MOST_FORECAST_VALUES = 10000000 };

/* A column that often rests on its least or largest value, as a count does on 0, cannot pass it. */
typedef struct {
  double offset, scale, floor, ceiling;
} column_units;

typedef struct {
  const rc_outlook_spec *spec;
  column_units *units;
  double *values;
} standardised;

static void release_standardised(standardised *series) {
  free(series->units);
  free(series->values);
}

static int rows_to_learn(int rows, int dimension) {
  return RC_MIN(rows, RC_MIN(MOST_ROWS, MOST_VALUES / dimension));
}

static bool rests_on(double level, const double *values, int rows, int stride) {
  int count = 0;
  for (size_t t = 0; t < (size_t)rows; t++) count += values[t * stride] == level;
  return count >= RC_MAX(3, rows / 200);
}

static column_units units_of(const double *values, int rows, int stride) {
  const rc_moments moments = rc_moments_of(values, rows, stride);
  const bool varies = moments.high > moments.low;
  return (column_units){
      .offset = varies ? moments.mean : moments.low,
      .scale = varies ? sqrt(moments.variance) : 1,
      .floor = rests_on(moments.low, values, rows, stride) ? moments.low : -INFINITY,
      .ceiling = rests_on(moments.high, values, rows, stride) ? moments.high : INFINITY};
}

/* The rows from `first` on, in the units of the `learned` ones with which they begin. */
static rc_status standardise(const rc_outlook_spec *spec, int first, int learned,
                             standardised *series) {
  const size_t dimension = spec->dimension, size = (spec->rows - first) * dimension;
  const double *raw = spec->values + first * dimension;
  *series = (standardised){.spec = spec};
  RC_ALLOCATE(series->units, dimension);
  RC_ALLOCATE(series->values, size);
  for (size_t i = 0; i < dimension; i++)
    series->units[i] = units_of(raw + i, learned, spec->dimension);
  for (size_t at = 0; at < size; at++) {
    const column_units *units = &series->units[at % dimension];
    series->values[at] = (raw[at] - units->offset) / units->scale;
    RC_REQUIRE(isfinite(series->values[at]) && isfinite(units->scale), RC_BAD_INPUT,
               "column %zu is not finite, or too large or too small to square", at % dimension + 1);
  }
  return RC_OK;
}

static double restored(const column_units *units, double value) {
  return fmax(units->floor, fmin(units->ceiling, units->offset + units->scale * value));
}

/* `band` holds a standardised median, and the widths in `high`. */
static void restore(const standardised *series, size_t rows, rc_band band) {
  const size_t dimension = series->spec->dimension;
  for (size_t at = 0; at < rows * dimension; at++) {
    const column_units *units = &series->units[at % dimension];
    const double median = band.median[at], width = band.high[at];
    band.low[at] = restored(units, median - width);
    band.median[at] = restored(units, median);
    band.high[at] = restored(units, median + width);
  }
}

static rc_status test(const standardised *series, const rc_forecaster *pilot, rc_outlook *outlook) {
  const rc_outlook_spec *spec = series->spec;
  const int known = spec->rows - spec->test_rows;
  const size_t dimension = spec->dimension, size = spec->test_rows * dimension;
  const rc_forecast_plan plan = {.history = spec->values,
                                 .history_rows = known,
                                 .observed = spec->values + known * dimension,
                                 .observed_rows = spec->test_rows};
  const rc_band band = outlook->band;
  RC_TRY(
      rc_committee_follow(&pilot->one_step, pilot->record.origins, spec->test_rows, band.median));
  RC_TRY(rc_band_widths(pilot, spec->share, 1, NULL, band.high));
  for (size_t at = dimension; at < size; at++) band.high[at] = band.high[at - dimension];
  restore(series, spec->test_rows, band);
  size_t within = 0;
  for (size_t at = 0; at < size; at++)
    within += plan.observed[at] >= band.low[at] && plan.observed[at] <= band.high[at];
  outlook->coverage = (double)within / (double)size;
  outlook->error = rc_forecast_error(&plan, spec->dimension, band.median);
  return rc_baselines_measure(spec->values, known, spec->dimension, &plan, NULL,
                              &outlook->baselines);
}

/* Blocks that are left out lie within the range that was learned, but a trend leaves it. So a
 * drifting column is also forecast through the test rows. Where that band holds under half its
 * share, `widths` grow at least as fast as the error did there. */
static rc_status allow_for_trends(const rc_outlook_spec *spec, const rc_forecaster *pilot,
                                  double *widths) {
  const rc_history *record = &pilot->record;
  const size_t dimension = spec->dimension, tried = RC_MIN(spec->steps, spec->test_rows);
  bool drifts = false;
  for (size_t i = 0; i < dimension; i++) drifts |= record->extents[i].drift > 0;
  if (!drifts) return RC_OK;
  RC_SCOPED(rc_band_release) rc_band trial = {0};
  RC_TRY(rc_band_allocate(tried * dimension, &trial));
  RC_TRY(rc_forecaster_run(pilot, record->origins, (int)tried, trial.median, trial.low));
  RC_TRY(rc_band_widths(pilot, spec->share, (int)tried, trial.low, trial.high));
  const double *truth = rc_history_row(record, record->rows);
  for (size_t i = 0; i < dimension; i++) {
    double held = 0, worst = 0;
    for (size_t at = i; at < tried * dimension; at += dimension) {
      const double error = fabs(trial.median[at] - truth[at]);
      held += error <= trial.high[at];
      worst = fmax(worst, error);
    }
    if (record->extents[i].drift == 0 || 2 * held >= spec->share * (double)tried) continue;
    for (size_t step = 1, at = i + dimension; step < (size_t)spec->steps; step++, at += dimension)
      widths[at] = fmax(widths[at], worst * (double)(step + 1) / (double)tried);
  }
  return RC_OK;
}

static rc_status go_on(const rc_outlook_spec *spec, const rc_forecaster *pilot,
                       rc_outlook *outlook) {
  const int learned = outlook->rows_learned = rows_to_learn(spec->rows, spec->dimension);
  const size_t past = (size_t)spec->test_rows * spec->dimension;
  const rc_band band = {outlook->band.low + past, outlook->band.median + past,
                        outlook->band.high + past};
  RC_SCOPED(release_standardised) standardised series = {0};
  RC_SCOPED(rc_forecaster_release) rc_forecaster forecaster = {0};
  RC_TRY(standardise(spec, spec->rows - learned, learned, &series));
  RC_TRY(rc_forecaster_train(series.values, learned, spec->dimension, pilot, &forecaster));
  RC_TRY(rc_forecaster_run(&forecaster, forecaster.record.origins, spec->steps, band.median,
                           band.low));
  RC_TRY(rc_band_widths(&forecaster, spec->share, spec->steps, band.low, band.high));
  RC_TRY(allow_for_trends(spec, pilot, band.high));
  restore(&series, spec->steps, band);
  return RC_OK;
}

int rc_outlook_test_rows(int rows) {
  return RC_MAX(1, RC_MIN(USUAL_TEST_ROWS, rows / 4));
}

rc_status rc_outlook_create(const rc_outlook_spec *spec, rc_outlook *outlook) {
  *outlook = (rc_outlook){0};
  const int known = spec->rows - spec->test_rows;
  RC_REQUIRE(spec->dimension >= 1 && spec->dimension <= MOST_COLUMNS, RC_BAD_INPUT,
             "a forecast takes 1 to %d columns, not %d", MOST_COLUMNS, spec->dimension);
  RC_REQUIRE(spec->test_rows >= 1 && known >= RC_FEWEST_KNOWN_ROWS, RC_BAD_INPUT,
             "a forecast needs %d rows to learn from and some to be tested on, but has %d and %d",
             RC_FEWEST_KNOWN_ROWS, known, spec->test_rows);
  RC_REQUIRE(spec->steps >= 0 && spec->share >= 0 && spec->share <= 1, RC_BAD_INPUT,
             "a forecast cannot have %d steps and a band of %g%%", spec->steps, 100 * spec->share);
  RC_REQUIRE((double)spec->steps * spec->dimension <= MOST_FORECAST_VALUES, RC_BAD_INPUT,
             "%d steps of %d columns are more than %d numbers; ask for fewer", spec->steps,
             spec->dimension, MOST_FORECAST_VALUES);
  RC_TRY(
      rc_band_allocate(((size_t)spec->test_rows + spec->steps) * spec->dimension, &outlook->band));
  const int learned = outlook->rows_learned_for_test = rows_to_learn(known, spec->dimension);
  RC_SCOPED(release_standardised) standardised series = {0};
  RC_SCOPED(rc_forecaster_release) rc_forecaster pilot = {0};
  RC_TRY(standardise(spec, known - learned, learned, &series));
  RC_TRY(rc_forecaster_train(series.values, learned, spec->dimension, NULL, &pilot));
  RC_TRY(test(&series, &pilot, outlook));
  return spec->steps ? go_on(spec, &pilot, outlook) : RC_OK;
}

void rc_outlook_release(rc_outlook *outlook) {
  rc_band_release(&outlook->band);
}
