/* A recording of times by units: which units count, what an event is, and its rows in order. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/random.h"
#include "base/status.h"

typedef enum { RC_EVENTS_AUTO, RC_EVENTS_COUNTS, RC_EVENTS_CROSSINGS } rc_event_kind;
extern const char *const rc_event_kind_names[];

typedef struct {
  rc_event_kind kind; /* automatic: counts, if all values are whole and none is negative */
  double threshold;   /* of a crossing, in standard deviations */
  int bin;            /* in rows; 0 for one with counts, else the mean time between events */
} rc_event_spec;

/* What a first look at a recording finds. */
typedef struct {
  size_t rows;
  int columns;
  int units;            /* the columns that vary and are no clock */
  int constant, clocks; /* the other columns */
  int first_constant, first_clock;
  rc_event_spec events; /* with nothing left automatic */
  double event_count;
} rc_survey;

typedef struct {
  const double *values; /* borrowed: rows x columns */
  rc_survey survey;
  int *column; /* of each unit */
  double *mean, *inverse_deviation;
  size_t *shift; /* each unit's rotation in the control, in rows */
} rc_recording;

enum { RC_FEWEST_RECORDED_ROWS = 8 };

/* Refuses too few rows, and values that are not finite. There may be no units. */
rc_status rc_recording_create(const double *values, size_t rows, int columns, rc_event_spec events,
                              rc_random shifts, rc_recording *recording);
void rc_recording_release(rc_recording *recording);

/* The first row of one of `count` equal stretches, or the end for `index` = `count`. */
static inline size_t rc_stretch_start(const rc_recording *recording, int index, int count) {
  return recording->survey.rows * index / count;
}

typedef enum { RC_OBSERVED, RC_SHIFTED, RC_VIEWS } rc_view;

/* Goes through the rows once. The arrays hold the latest row, unit by unit. */
typedef struct {
  const rc_recording *recording;
  size_t *place; /* in the values, of each unit's next one */
  double *standardised, *events;
} rc_row_cursor;

rc_status rc_row_cursor_create(const rc_recording *recording, rc_view view, rc_row_cursor *cursor);
void rc_row_cursor_release(rc_row_cursor *cursor);
/* Returns the number of events in the row. */
double rc_row_cursor_next(rc_row_cursor *cursor);
