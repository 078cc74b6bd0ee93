#include "criticality/recording.h"

#include <cblas.h>
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/vectors.h"

const char *const rc_event_kind_names[] = {"auto", "counts", "crossings", NULL};

/* Sums of squares of anything larger could overflow. */
static const double LARGEST_VALUE = 1e140;

/* Of the change since the first row, which keeps one pass accurate whatever the offset. */
typedef struct {
  double sum, squares;
  bool holds_no_counts;
} column_sums;

static rc_status add_up_columns(const double *values, size_t rows, int columns, column_sums *sums) {
  for (size_t row = 0; row < rows; row++)
    for (int column = 0; column < columns; column++) {
      const double value = values[row * columns + column], change = value - values[column];
      RC_REQUIRE(fabs(value) < LARGEST_VALUE, RC_BAD_INPUT,
                 "the value in row %zu and column %d, counted from 1, is missing or beyond %g",
                 row + 1, column + 1, LARGEST_VALUE);
      sums[column].sum += change;
      sums[column].squares += change * change;
      if (!sums[column].holds_no_counts)
        sums[column].holds_no_counts = value < 0 || value > 0x1p53 || value != (int64_t)value;
    }
  return RC_OK;
}

/* Times or row numbers: every step is near the mean step, even if they were saved rounded. */
static bool is_clock(const double *values, size_t rows, int stride) {
  const double step = (values[(rows - 1) * stride] - values[0]) / (double)(rows - 1);
  for (size_t row = 1; row < rows; row++)
    if (!(fabs(values[row * stride] - values[(row - 1) * stride] - step) < step / 2)) return false;
  return true;
}

static rc_status choose_units(rc_recording *recording, const column_sums *sums) {
  rc_survey *survey = &recording->survey;
  const double rows = (double)survey->rows;
  bool counts = true;
  for (int column = 0; column < survey->columns; column++) {
    const double mean_change = sums[column].sum / rows;
    const double variance = sums[column].squares / rows - mean_change * mean_change;
    if (!(variance > 0)) {
      if (!survey->constant++) survey->first_constant = column;
    } else if (is_clock(recording->values + column, survey->rows, survey->columns)) {
      if (!survey->clocks++) survey->first_clock = column;
    } else {
      RC_REQUIRE(survey->events.kind != RC_EVENTS_COUNTS || !sums[column].holds_no_counts,
                 RC_BAD_INPUT, "column %d holds no counts: some values are negative or not whole",
                 column + 1);
      counts &= !sums[column].holds_no_counts;
      const int unit = survey->units++;
      recording->column[unit] = column;
      recording->mean[unit] = recording->values[column] + mean_change;
      recording->inverse_deviation[unit] = 1 / sqrt(variance);
    }
  }
  if (survey->events.kind == RC_EVENTS_AUTO)
    survey->events.kind = counts ? RC_EVENTS_COUNTS : RC_EVENTS_CROSSINGS;
  return RC_OK;
}

static rc_status count_events(rc_recording *recording) {
  rc_survey *survey = &recording->survey;
  if (survey->events.kind == RC_EVENTS_COUNTS) {
    for (int unit = 0; unit < survey->units; unit++)
      survey->event_count += round(recording->mean[unit] * (double)survey->rows);
    survey->events.bin = RC_MAX(survey->events.bin, 1);
    return RC_OK;
  }
  RC_SCOPED(rc_row_cursor_release) rc_row_cursor cursor = {0};
  RC_TRY(rc_row_cursor_create(recording, RC_OBSERVED, &cursor));
  for (size_t row = 0; row < survey->rows; row++)
    survey->event_count += rc_row_cursor_next(&cursor);
  const double wait = survey->event_count ? (double)survey->rows / survey->event_count : 1;
  if (!survey->events.bin) survey->events.bin = (int)fmin(fmax(round(wait), 1), INT32_MAX);
  return RC_OK;
}

rc_status rc_recording_create(const double *values, size_t rows, int columns, rc_event_spec events,
                              rc_random shifts, rc_recording *recording) {
  *recording =
      (rc_recording){.values = values, .survey = {rows, .columns = columns, .events = events}};
  RC_REQUIRE(rows >= RC_FEWEST_RECORDED_ROWS && columns > 0, RC_BAD_INPUT,
             "a recording needs a column and at least %d rows, and this is %zu by %d",
             RC_FEWEST_RECORDED_ROWS, rows, columns);
  RC_AUTO column_sums *sums = NULL;
  RC_ALLOCATE(sums, columns);
  RC_ALLOCATE(recording->column, columns);
  RC_ALLOCATE(recording->mean, columns);
  RC_ALLOCATE(recording->inverse_deviation, columns);
  RC_ALLOCATE(recording->shift, columns);
  RC_TRY(add_up_columns(values, rows, columns, sums));
  RC_TRY(choose_units(recording, sums));
  for (int unit = 0; unit < recording->survey.units; unit++)
    recording->shift[unit] = (size_t)(rc_random_uniform(&shifts) * (double)rows);
  return count_events(recording);
}

void rc_recording_release(rc_recording *recording) {
  free(recording->column);
  free(recording->mean);
  free(recording->inverse_deviation);
  free(recording->shift);
  *recording = (rc_recording){0};
}

rc_status rc_row_cursor_create(const rc_recording *recording, rc_view view, rc_row_cursor *cursor) {
  const rc_survey *survey = &recording->survey;
  *cursor = (rc_row_cursor){.recording = recording};
  RC_ALLOCATE(cursor->place, survey->units);
  RC_ALLOCATE(cursor->standardised, survey->units);
  RC_ALLOCATE(cursor->events, survey->units);
  for (int unit = 0; unit < survey->units; unit++) {
    const size_t row = view == RC_SHIFTED ? recording->shift[unit] : 0;
    cursor->place[unit] = row * survey->columns + recording->column[unit];
    cursor->standardised[unit] = INFINITY; /* nothing rises in the first row */
  }
  return RC_OK;
}

void rc_row_cursor_release(rc_row_cursor *cursor) {
  free(cursor->place);
  free(cursor->standardised);
  free(cursor->events);
  *cursor = (rc_row_cursor){0};
}

RC_WIDEST_VECTORS static void take_row(rc_row_cursor *cursor) {
  const rc_recording *recording = cursor->recording;
  const rc_survey *survey = &recording->survey;
  const int units = survey->units;
  const size_t stride = survey->columns, end = survey->rows * stride;
  const double *restrict values = recording->values, *restrict mean = recording->mean;
  const double *restrict scale = recording->inverse_deviation, threshold = survey->events.threshold;
  double *restrict events = cursor->events, *restrict standardised = cursor->standardised;
  size_t *restrict place = cursor->place;
  /* In the control each of these misses the cache; a loop of its own keeps many in flight. */
  for (int unit = 0; unit < units; unit++) events[unit] = values[place[unit]];
  const bool counts = survey->events.kind == RC_EVENTS_COUNTS;
  for (int unit = 0; unit < units; unit++) {
    const double value = events[unit], now = (value - mean[unit]) * scale[unit];
    const double crossed = ((standardised[unit] <= threshold) & (now > threshold)) ? 1 : 0;
    events[unit] = counts ? value : crossed;
    standardised[unit] = now;
    place[unit] += place[unit] + stride < end ? stride : stride - end;
  }
}

double rc_row_cursor_next(rc_row_cursor *cursor) {
  const int units = cursor->recording->survey.units;
  take_row(cursor);
  return units == 1 ? *cursor->events : cblas_dasum(units, cursor->events, 1);
}
