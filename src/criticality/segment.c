#include "criticality/segment.h"

#include <cblas.h>
#include <string.h>

#include "base/group.h"
#include "base/memory.h"

void rc_segment_add(rc_segment *total, double factor, const rc_segment *part) {
  cblas_daxpy(sizeof *total / sizeof(double), factor, (const double *)part, 1, (double *)total, 1);
}

/* The total activity, bin by bin. Rows after the last whole bin are left out. */
typedef struct {
  unsigned measures;
  int bin, rows;
  double mean, events;
  rc_avalanche_finder finder;
  rc_correlator correlator;
} binner;

static void add_row(binner *bins, double events, rc_segment_sums *sums) {
  bins->events += events;
  if (++bins->rows < bins->bin) return;
  sums->activity.bins++;
  sums->activity.empty_bins += bins->events == 0;
  sums->activity.events += bins->events;
  if (rc_measures_have(bins->measures, RC_MEASURE_AVALANCHES))
    rc_avalanche_finder_add(&bins->finder, bins->events, &sums->avalanches);
  if (rc_measures_have(bins->measures, RC_MEASURE_BRANCHING))
    rc_correlator_add(&bins->correlator, bins->events - bins->mean, &sums->lags);
  bins->events = bins->rows = 0;
}

/* `covariance` may be NULL. */
static rc_status go_through_rows(const rc_recording *recording, rc_view view, unsigned measures,
                                 int count, rc_covariance *covariance, rc_segment *stretches) {
  const rc_survey *survey = &recording->survey;
  RC_SCOPED(rc_row_cursor_release) rc_row_cursor cursor = {0};
  RC_AUTO binner *bins = NULL;
  RC_TRY(rc_row_cursor_create(recording, view, &cursor));
  RC_ALLOCATE(bins, 1);
  bins->measures = measures;
  bins->bin = survey->events.bin;
  bins->mean = survey->event_count * bins->bin / (double)survey->rows;
  size_t row = 0;
  for (int stretch = 0; stretch < count; stretch++) {
    rc_segment_sums *sums = &stretches[stretch].of[view];
    for (const size_t end = rc_stretch_start(recording, stretch + 1, count); row < end; row++) {
      if (row % 256 == 0) RC_TRY(rc_poll_call(NULL));
      add_row(bins, rc_row_cursor_next(&cursor), sums);
      if (covariance) rc_covariance_add(covariance, cursor.standardised);
    }
    rc_correlator_flush(&bins->correlator, &sums->lags);
    if (covariance) rc_covariance_close(covariance, stretch);
  }
  return RC_OK;
}

static bool has_grains(unsigned measures, int units) {
  return rc_measures_have(measures, RC_MEASURE_COARSE_GRAINING) &&
         units >= RC_FEWEST_GRAINED_UNITS && units <= RC_MOST_CORRELATED_UNITS;
}

static bool has_participation(unsigned measures, int units) {
  return rc_measures_have(measures, RC_MEASURE_PARTICIPATION) && units > 1 &&
         units <= RC_MOST_CORRELATED_UNITS;
}

/* Coarse-graining and the participation ratio set halves against each other. */
enum { FEWEST_STRETCHES = 2 };

size_t rc_segment_work_bytes(unsigned measures, int units) {
  units = RC_MIN(units, RC_MOST_CORRELATED_UNITS); /* as few may vary */
  const size_t grains = has_grains(measures, units) ? rc_coarse_grain_bytes(units) : 0;
  return grains || has_participation(measures, units)
             ? grains + rc_covariance_bytes(units, FEWEST_STRETCHES)
             : 0;
}

static rc_status measure_view(const rc_recording *recording, rc_view view, unsigned measures,
                              int count, rc_segment *stretches) {
  const int units = recording->survey.units;
  const bool coarse_grain = has_grains(measures, units),
             participation = has_participation(measures, units);
  if (!coarse_grain && !participation)
    return go_through_rows(recording, view, measures, count, NULL, stretches);

  RC_SCOPED(rc_covariance_release) rc_covariance covariance = {0};
  RC_TRY(rc_covariance_create(units, count, &covariance));
  RC_TRY(go_through_rows(recording, view, measures, count, &covariance, stretches));
  rc_participation_sums ratios[RC_MOST_STRETCHES] = {0};
  rc_grain_sums grains[RC_MOST_STRETCHES] = {0};
  if (participation) rc_participation(&covariance, recording, ratios);
  if (coarse_grain) RC_TRY(rc_coarse_grain(recording, view, &covariance, grains));
  for (int stretch = 0; stretch < count; stretch++) {
    stretches[stretch].of[view].participation = ratios[stretch];
    stretches[stretch].of[view].grains = grains[stretch];
  }
  return RC_OK;
}

rc_status rc_measure_segments(const rc_recording *recording, unsigned measures, int count,
                              rc_segment *segments) {
  RC_REQUIRE(count >= 1 && count <= RC_MOST_STRETCHES, RC_FAILED,
             "a recording cannot be cut into %d segments", count);
  if (count < FEWEST_STRETCHES) {
    RC_AUTO rc_segment *halves = NULL;
    RC_ALLOCATE(halves, FEWEST_STRETCHES);
    RC_TRY(rc_measure_segments(recording, measures, FEWEST_STRETCHES, halves));
    *segments = halves[0];
    rc_segment_add(segments, 1, &halves[1]);
    return RC_OK;
  }
  memset(segments, 0, count * sizeof *segments);
  RC_TRY(measure_view(recording, RC_OBSERVED, measures, count, segments));
  if (recording->survey.units < 2) return RC_OK;
  return measure_view(recording, RC_SHIFTED, measures, count, segments);
}
