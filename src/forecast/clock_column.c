#include "forecast/clock_column.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"

static const double JITTER = 0.25; /* steps; room for rounded times, and for months */

static bool is_named_like_a_time(const char *name) {
  static const char *const WORDS[] = {"t", "time", "timestamp", "date", "day", "year"};
  const size_t length = strcspn(name, " _([/");
  for (int k = 0; k < RC_COUNT(WORDS); k++)
    if (strlen(WORDS[k]) == length && !strncasecmp(name, WORDS[k], length)) return true;
  return false;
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
  return clock->is_even || (table->names && is_named_like_a_time(table->names[column]));
}
