#include "reservoir/ridge_rows.h"

#include <stdlib.h>

#include "base/memory.h"

enum { CHUNK_BYTES = 4 << 20 };

static int width_of(int length) {
  return (length + RC_ROW_RUN - 1) / RC_ROW_RUN * RC_ROW_RUN;
}

static int chunk_rows(int length) {
  return RC_ROW_BLOCK *
         RC_MAX(1, CHUNK_BYTES / (int)sizeof(float[RC_ROW_BLOCK]) / width_of(length));
}

static int chunk_count(int count, int length) {
  return (count + chunk_rows(length) - 1) / chunk_rows(length);
}

rc_status rc_ridge_rows_create(int count, int length, rc_ridge_rows *rows) {
  *rows = (rc_ridge_rows){.count = count, .length = length, .width = width_of(length)};
  RC_ALLOCATE(rows->chunks, chunk_count(count, length));
  return RC_OK;
}

void rc_ridge_rows_release(rc_ridge_rows *rows) {
  for (int i = 0; rows->chunks && i < chunk_count(rows->count, rows->length); i++)
    free(rows->chunks[i]);
  free(rows->chunks);
  *rows = (rc_ridge_rows){0};
}

size_t rc_ridge_rows_bytes(int count, int length) {
  return (size_t)(count + RC_ROW_BLOCK) * width_of(length) * sizeof(float);
}

rc_status rc_ridge_rows_open(rc_ridge_rows *rows, int row) {
  const int height = chunk_rows(rows->length);
  if (row % height == 0)
    RC_ALLOCATE(rows->chunks[row / height],
                (size_t)RC_MIN(height, rows->count - row + RC_ROW_BLOCK) * rows->width);
  return RC_OK;
}

void rc_ridge_rows_close(rc_ridge_rows *rows, int row) {
  const int height = chunk_rows(rows->length);
  if ((row + 1) % height != 0) return;
  free(rows->chunks[row / height]);
  rows->chunks[row / height] = NULL;
}

float *rc_ridge_row(const rc_ridge_rows *rows, int row) {
  const int height = chunk_rows(rows->length);
  return rows->chunks[row / height] + (size_t)(row % height) * rows->width;
}
