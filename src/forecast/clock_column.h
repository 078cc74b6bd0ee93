/* Which column of a table is its time. */
#pragma once

#include <stdbool.h>

#include "base/series.h"

typedef struct {
  double step; /* the mean */
  bool is_even;
} rc_clock_column;

/* A clock rises from every row to the next, and either does so evenly or is named like a time. */
bool rc_clock_column_find(const rc_table *table, int column, rc_clock_column *clock);
/* Named like a time, and with the newest row first. */
bool rc_clock_column_falls(const rc_table *table, int column);
/* Whole numbers that name a date or a part of one, as 20200131 or a month do, and are no clock. */
bool rc_column_is_of_a_calendar(const rc_table *table, int column);
