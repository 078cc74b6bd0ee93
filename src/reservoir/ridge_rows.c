#include "reservoir/ridge_rows.h"

#include <stdint.h>
#include <string.h>

enum { CACHE_LINE = 64 };

static int whole(int count, int unit) {
  return (count + unit - 1) / unit * unit;
}

size_t rc_ridge_rows_bytes(int count, int length) {
  return sizeof(float) * whole(count, RC_ROW_BLOCK) * whole(length, RC_ROW_RUN) + CACHE_LINE;
}

rc_ridge_rows rc_ridge_rows_in(char *room, int count, int length) {
  const rc_ridge_rows rows = {count, length, whole(length, RC_ROW_RUN),
                              (float *)(room + -(uintptr_t)room % CACHE_LINE)};
  for (int row = count; row < whole(count, RC_ROW_BLOCK); row++) rc_ridge_row_cleared(&rows, row);
  return rows;
}

float *rc_ridge_row_cleared(const rc_ridge_rows *rows, int row) {
  return memset(rc_ridge_row(rows, row), 0, rows->width * sizeof(float));
}
