/* A matrix of floats, padded with zeros to the kernels' blocks. */
#pragma once

#include "kernels/kernel_table.h"

typedef struct {
  int count, length;
  int width; /* of a row with its padding, and of each vector that multiplies the rows */
  float *values;
} rc_ridge_rows;

size_t rc_ridge_rows_bytes(int count, int length);
/* Borrows `room`, of so many bytes. Each row is to be cleared before its first use. */
rc_ridge_rows rc_ridge_rows_in(char *room, int count, int length);
float *rc_ridge_row_cleared(const rc_ridge_rows *rows, int row);

static inline float *rc_ridge_row(const rc_ridge_rows *rows, int row) {
  return rows->values + (size_t)row * rows->width;
}

/* The RC_ROW_BLOCK rows from `first`, which is a multiple of that. */
static inline rc_row_block rc_ridge_rows_block(const rc_ridge_rows *rows, int first) {
  return (rc_row_block){rc_ridge_row(rows, first), rows->width};
}
