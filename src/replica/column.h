/* One measurement of a whole ensemble, combined as its row says. */
#pragma once

#include "fit/analysis.h"
#include "replica/measurement.h"

typedef struct {
  int members;    /* attempts or replicas */
  int length;     /* 0 if it was not measured */
  double *values; /* members x length; one row for a mean or a histogram */
  double *p;      /* a histogram over its sum */
} rc_column;

/* All that was measured of one recall. */
typedef struct {
  rc_column of[RC_CONDITIONS][RC_MOST_MEASUREMENTS];
  rc_histograms histograms[RC_MOST_MEASUREMENTS][RC_CONDITIONS]; /* each replica's */
} rc_columns;

static inline bool rc_has_rows(int row) {
  return rc_measurements[row].combination <= RC_EACH_REPLICA;
}

/* The rows of a pooled column: few enough that neither memory nor resampling grows with the
 * ensemble. */
static inline int rc_column_blocks(const rc_column *column) {
  return RC_MIN(column->members, 64);
}

rc_status rc_columns_begin(const rc_wanted *wanted, int members, rc_columns *columns);
/* Takes in one member's record. What that lacks is NAN. */
rc_status rc_columns_add(const rc_wanted *wanted, int member, const rc_record *record,
                         rc_columns *columns);
/* Gives each histogram its p. */
rc_status rc_columns_finish(const rc_wanted *wanted, rc_columns *columns);
void rc_columns_release(rc_columns *columns);

/* Of one component, over the members that have it and, if given, are `chosen`. Else NAN. */
double rc_column_median(const rc_column *column, int component, const int32_t *chosen);
/* The mean over the `chosen`, with Student's interval. NAN if any of them lacks the value, since
 * the rest would be no fair sample. */
rc_estimate rc_column_estimate(const rc_column *column, int component, const int32_t *chosen);
/* Like the median; of a histogram, the count of all its bins for each replica. */
double rc_columns_mean(const rc_columns *columns, int row, int component);
