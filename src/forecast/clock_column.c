#include "forecast/clock_column.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"

static const double JITTER = 0.25; /* steps; room for rounded times, and for months */
/* The first may also be a temperature, so it shows no time that runs backwards. */
static const char *const TIMES[] = {"t", "time", "timestamp", "date", "day", "year", NULL};
static const char STOPS[] = " _([/";

/* Whether the column's name, up to any of `stops`, is one of `words`, which end in NULL. */
static bool is_named(const rc_table *table, int column, const char *stops,
                     const char *const *words) {
  const char *name = table->names ? table->names[column] : "";
  const size_t length = strcspn(name, stops);
  while (*words && (strlen(*words) != length || strncasecmp(name, *words, length) != 0)) words++;
  return *words;
}

bool rc_clock_column_falls(const rc_table *table, int column) {
  const double *time = table->values + column;
  const size_t stride = table->columns;
  for (size_t t = 1; t < table->rows; t++)
    if (!(time[t * stride] <= time[(t - 1) * stride])) return false;
  return time[(table->rows - 1) * stride] < time[0] && is_named(table, column, STOPS, TIMES + 1);
}

bool rc_column_is_of_a_calendar(const rc_table *table, int column) {
  static const char *const WORDS[] = {"date", "year", "quarter", "month", "week",
                                      "day",  "hour", "minute",  NULL};
  for (size_t t = 0; t < table->rows; t++)
    if (fmod(table->values[t * table->columns + column], 1) != 0) return false;
  rc_clock_column clock;
  return is_named(table, column, "", WORDS) &&
         !(rc_clock_column_find(table, column, &clock) && clock.is_even);
}

bool rc_clock_column_find(const rc_table *table, int column, rc_clock_column *clock) {
  if (table->rows < 2) return false;
  const double *time = table->values + column;
  const size_t stride = table->columns, last = table->rows - 1;
  *clock = (rc_clock_column){(time[last * stride] - time[0]) / (double)last, true};
  for (size_t t = 1; t <= last; t++) {
    if (time[t * stride] <= time[(t - 1) * stride]) return false;
    clock->is_even &=
        fabs(time[t * stride] - time[0] - (double)t * clock->step) <= JITTER * clock->step;
  }
  return clock->is_even || is_named(table, column, STOPS, TIMES);
}
