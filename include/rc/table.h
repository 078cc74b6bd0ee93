/* The one reader of users' tables of numbers, and the one writer of text into CSV. */
#pragma once

#include <stdio.h>

#include "rc/series.h"
#include "rc/status.h"

#define RC_MAX_TABLE_BYTES ((size_t)2 << 30)
#define RC_MAX_TABLE_VALUES ((size_t)250000000)

/* Reads a text table however it was saved, or an HDF5 dataset named as FILE:/dataset. `columns` is
 * a comma-separated list of names or 1-based numbers; NULL or "" takes them all. Cells of those
 * columns must be finite numbers. Messages name the file and line. No row is dropped. */
rc_status rc_table_read(const char *path, const char *columns, rc_table *table);

/* Writes one CSV cell that a spreadsheet will show as text, never run as a formula. */
void rc_csv_write_text(FILE *stream, const char *text);
