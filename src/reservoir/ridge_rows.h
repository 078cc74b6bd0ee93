/* A matrix of floats that grows and shrinks by rows, and its products with a few vectors. */
#pragma once

#include "base/status.h"
#include "kernels/kernel_table.h"

typedef struct {
  int count, length;
  int width; /* of a row with its padding, and of each vector that multiplies the rows */
  float **chunks;
} rc_ridge_rows;

/* The rows are zero, and take memory only once they are opened. */
rc_status rc_ridge_rows_create(int count, int length, rc_ridge_rows *rows);
void rc_ridge_rows_release(rc_ridge_rows *rows);
size_t rc_ridge_rows_bytes(int count, int length);

/* Rows are opened and closed in order. */
rc_status rc_ridge_rows_open(rc_ridge_rows *rows, int row);
void rc_ridge_rows_close(rc_ridge_rows *rows, int row);
float *rc_ridge_row(const rc_ridge_rows *rows, int row);

/* The RC_ROW_BLOCK rows from `first`, which is a multiple of that. */
static inline rc_row_block rc_ridge_rows_block(const rc_ridge_rows *rows, int first) {
  return (rc_row_block){rc_ridge_row(rows, first), rows->width};
}
