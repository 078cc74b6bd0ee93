#include "dynamics/past.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

rc_status rc_past_create(double steps, int width, rc_past *history) {
  *history = (rc_past){.records = (int)steps + 4, .width = width};
  RC_ALLOCATE(history->values, (size_t)history->records * width);
  return RC_OK;
}

void rc_past_release(rc_past *history) {
  free(history->values);
  *history = (rc_past){0};
}

double *rc_past_record(const rc_past *history, int steps_ago) {
  const int place = history->newest - steps_ago;
  return history->values + (size_t)(place < 0 ? place + history->records : place) * history->width;
}

void rc_past_add(rc_past *history, const double *record) {
  if (++history->newest == history->records) history->newest = 0;
  memcpy(rc_past_record(history, 0), record, history->width * sizeof *record);
}

void rc_past_recall(const rc_past *history, double steps_ago, int first, int count,
                    double *values) {
  const int second = RC_MIN(RC_MAX((int)steps_ago, 1), history->records - 3);
  const double s = steps_ago - second;
  const double weights[] = {-s * (s - 1) * (s - 2) / 6, (s + 1) * (s - 1) * (s - 2) / 2,
                            -(s + 1) * s * (s - 2) / 2, (s + 1) * s * (s - 1) / 6};
  memset(values, 0, count * sizeof *values);
  for (int node = 0; node < 4; node++) {
    const double *record = rc_past_record(history, second - 1 + node) + first;
    for (int i = 0; i < count; i++) values[i] += weights[node] * record[i];
  }
}
