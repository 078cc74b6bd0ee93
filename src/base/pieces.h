/* A record without its gaps: the stretches between them, one after another. */
#pragma once

#include "base/group.h"
#include "base/series.h"

typedef struct {
  int rows;
  const double *values; /* rows x the table's columns */
  int *ages;            /* for each row, the rows before it in its piece; NULL without gaps */
  int count;
  struct rc_piece {
    rc_span rows;
    int origin; /* its first row in the table, from 0 */
  } * pieces;
  int short_pieces, short_rows; /* that were left out */
  double *copy;
} rc_pieces;

/* Cuts these `rows` of the table at each that is not finite throughout, and keeps the pieces of at
 * least `fewest` rows. Rows without a gap are one piece, however few, and are borrowed. */
rc_status rc_pieces_cut(const rc_table *table, rc_span rows, int fewest, rc_pieces *pieces);
void rc_pieces_release(rc_pieces *pieces);

/* The piece that holds this row. */
struct rc_piece rc_piece_at(const rc_pieces *pieces, int row);

/* The row's place in the table, from 0. */
int rc_pieces_origin(const rc_pieces *pieces, int row);

static inline int rc_age(const int *ages, int row) {
  return ages ? ages[row] : row;
}

/* Whether the state after this row may be trained on or judged: the washout is over, and the row
 * `lead` further on, which holds the answer, lies in the same piece. */
static inline bool rc_step_counts(const int *ages, int row, int washout, int lead) {
  return rc_age(ages, row) >= washout && rc_age(ages, row + lead) >= lead;
}
