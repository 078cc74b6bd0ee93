#include "cli/ensemble/trained_rows.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "dynamics/source.h"

enum {
  FEWEST_CHANGES = 24, /* in a stretch that agrees by more than chance; flat rows prove nothing */
  PROBE_EVERY = 8,     /* changes */
  AMPLE_PROBES = 256,
};

typedef struct {
  const rc_table *series, *input;
  int count;
  double ranges[RC_MAX_DIMENSION];
} records;

/* Rows of the input, which lie `shift` rows further on in the series. */
typedef struct {
  int64_t begin, end, shift;
} stretch;

static const double *row_of(const rc_table *table, int64_t row) {
  return table->values + row * table->columns;
}

static bool changes_at(const rc_table *table, int64_t row) {
  return row == 0 ||
         memcmp(row_of(table, row - 1), row_of(table, row), table->columns * sizeof(double)) != 0;
}

/* To six digits, since a record is often saved again with fewer. */
static bool agrees(const records *self, int64_t row, int64_t shift) {
  if (RC_MIN(row, row + shift) < 0 || row >= (int64_t)self->input->rows ||
      row + shift >= (int64_t)self->series->rows)
    return false;
  const double *given = row_of(self->input, row), *known = row_of(self->series, row + shift);
  for (int i = 0; i < self->input->columns; i++) {
    const double difference = fabs(given[i] - known[i]);
    if (!(difference <= 1e-5 * fabs(known[i]) && difference <= 1e-3 * self->ranges[i]))
      return false;
  }
  return true;
}

static bool repeats_around(const records *self, int64_t row, int64_t shift, stretch *found) {
  if (!agrees(self, row, shift)) return false;
  *found = (stretch){row, row + 1, shift};
  int changes = 0;
  while (agrees(self, found->begin - 1, shift)) changes += changes_at(self->input, found->begin--);
  while (agrees(self, found->end, shift)) changes += changes_at(self->input, found->end++);
  return changes >= FEWEST_CHANGES || found->end - found->begin >= self->count;
}

/* The same row is tried first, since a periodic signal agrees with itself at other shifts too. */
static bool find_stretch(const records *self, int64_t row, stretch *found) {
  bool repeats = repeats_around(self, row, 0, found);
  for (int known = 0; !repeats && known < self->count; known++)
    repeats = repeats_around(self, row, known - row, found);
  return repeats;
}

static void measure_ranges(records *self) {
  for (int i = 0; i < self->series->columns; i++) {
    double low = INFINITY, high = -INFINITY;
    for (int row = 0; row < self->count; row++) {
      low = fmin(low, row_of(self->series, row)[i]);
      high = fmax(high, row_of(self->series, row)[i]);
    }
    self->ranges[i] = high - low;
  }
}

void rc_mark_trained_rows(const rc_table *series, int count, const rc_table *input, bool *marks) {
  records self = {.series = series, .input = input, .count = count};
  measure_ranges(&self);
  const int64_t rows = (int64_t)input->rows;
  const int64_t stride = RC_MAX(PROBE_EVERY, RC_MIN(rows, count) / AMPLE_PROBES);
  stretch found, last = {0};
  for (int64_t row = 0, changes = 0; row < rows; row++) {
    if (!changes_at(input, row) || changes++ % stride || !find_stretch(&self, row, &found))
      continue;
    /* What interrupts one alignment are values that were revised since. */
    if (last.end && last.shift == found.shift) found.begin = last.end;
    const int64_t end = RC_MIN(found.end, count - found.shift);
    for (int64_t at = RC_MAX(found.begin, -found.shift); at < end; at++) marks[at] = true;
    last = found;
    row = found.end - 1;
  }
}
