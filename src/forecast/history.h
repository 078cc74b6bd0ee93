/* A standardised record, and how it is divided for cross-validation. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/status.h"

typedef struct {
  double low, high, mean;
  double change; /* the root mean square from row to row; 1 if there is none */
  double drift;  /* how far the level moves in a row, on average */
} rc_extent;

typedef struct {
  const double *values; /* rows x dimension; the caller's */
  int rows, dimension;
  int washout; /* the first row that is ever left out and predicted */
  int blocks;  /* the later rows fall into this many, each of which is left out in turn */
  int origins; /* closed loops are tried from this many rows, the same number in each block */
  rc_extent *extents;
} rc_history;

rc_status rc_history_create(const double *values, int rows, int dimension, rc_history *record);
void rc_history_release(rc_history *record);

static inline const double *rc_history_row(const rc_history *record, int row) {
  return record->values + (size_t)row * record->dimension;
}

/* The first row that a closed loop predicts. Origin `origins` is the record's end. */
int rc_history_origin(const rc_history *record, int origin);
/* Block `blocks` is empty, and lies at the record's end. */
int rc_history_block_start(const rc_history *record, int block);
int rc_history_block_of(const rc_history *record, int origin);

/* Whether a row, this many steps into a closed loop, is too far from the record to be believed. */
bool rc_history_rules_out(const rc_history *record, const double *row, int step);
