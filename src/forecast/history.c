#include "forecast/history.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "dynamics/moments.h"

enum { LONGEST_WASHOUT = 100, FEWEST_BLOCKS = 8, LONGEST_BLOCK = 128, ORIGINS_IN_BLOCK = 4 };
/* A forecast may leave the record's range by this share of it, and by this many times its drift,
 * which may itself quicken. */
static const double MARGIN = 0.6, DRIFTS = 4;

static double typical_change(const rc_history *record, int i) {
  double squares = 0;
  for (int t = 1; t < record->rows; t++)
    squares += pow(rc_history_row(record, t)[i] - rc_history_row(record, t - 1)[i], 2);
  return squares > 0 ? sqrt(squares / (record->rows - 1)) : 1;
}

static rc_extent extent_of(const rc_history *record, int i) {
  const int third = record->rows / 3, apart = record->rows - third, stride = record->dimension;
  const rc_moments all = rc_moments_of(record->values + i, record->rows, stride),
                   early = rc_moments_of(record->values + i, third, stride),
                   late = rc_moments_of(rc_history_row(record, apart) + i, third, stride);
  /* An oscillation moves the means too, but by less than its own size. */
  const double moved = fabs(late.mean - early.mean);
  return (rc_extent){all.low, all.high, all.mean, typical_change(record, i),
                     moved * moved > all.variance / 2 ? moved / apart : 0};
}

rc_status rc_history_create(const double *values, int rows, int dimension, rc_history *record) {
  *record = (rc_history){.values = values, .rows = rows, .dimension = dimension};
  record->washout = RC_MAX(3, RC_MIN(LONGEST_WASHOUT, rows / 10));
  const int scored = rows - record->washout;
  record->blocks = RC_MAX(FEWEST_BLOCKS, (scored + LONGEST_BLOCK - 1) / LONGEST_BLOCK);
  record->origins = record->blocks * RC_MIN(ORIGINS_IN_BLOCK, scored / record->blocks);
  RC_ALLOCATE(record->extents, dimension);
  for (int i = 0; i < dimension; i++) record->extents[i] = extent_of(record, i);
  return RC_OK;
}

void rc_history_release(rc_history *record) {
  free(record->extents);
  *record = (rc_history){0};
}

int rc_history_origin(const rc_history *record, int origin) {
  return record->washout + (record->rows - record->washout) * origin / record->origins;
}

int rc_history_block_start(const rc_history *record, int block) {
  return rc_history_origin(record, block * (record->origins / record->blocks));
}

int rc_history_block_of(const rc_history *record, int origin) {
  return origin / (record->origins / record->blocks);
}

bool rc_history_rules_out(const rc_history *record, const double *row, int step) {
  for (int i = 0; i < record->dimension; i++) {
    const rc_extent *extent = &record->extents[i];
    const double reach = MARGIN * (extent->high - extent->low) +
                         DRIFTS * extent->drift * step * (1 + DRIFTS * step / record->rows);
    if (!(row[i] >= extent->low - reach && row[i] <= extent->high + reach)) return true;
  }
  return false;
}
