/* The one reader of users' tables of numbers, and the one writer of text into CSV. */
#pragma once

#include <stdio.h>

#include "base/series.h"
#include "base/status.h"

#define RC_MAX_TABLE_BYTES ((size_t)2 << 30)
#define RC_MAX_TABLE_VALUES ((size_t)250000000)

typedef struct {
  const char *columns;     /* as for rc_choose_columns; NULL or "" takes them all */
  int first_row, last_row; /* 1-based, or 0. All rows are read, but only these must have no gap */
  bool keep_gaps;          /* no gap is refused */
  bool plain_gaps;         /* a gap passes if it has no digit, and its row is in good shape */
  bool unordered;          /* a blank line is no gap */
} rc_table_request;

/* Reads a text table however it was saved, a NumPy file, or an HDF5 dataset named as FILE:/dataset.
 * A gap is a chosen cell that is no finite number. Messages name the file and line. */
rc_status rc_table_load(const char *path, rc_table_request request, rc_table *table);
/* For commands: refuses every gap, and prints the table's note on standard error. */
rc_status rc_table_read(const char *path, const char *columns, rc_table *table);
void rc_table_print_note(const char *path, const rc_table *table);

/* Writes one CSV cell that a spreadsheet will show as text, never run as a formula. */
void rc_csv_write_text(FILE *stream, const char *text);
