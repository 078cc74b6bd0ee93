/* A table of numbers in memory: one row for each sample. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/status.h"

typedef struct {
  size_t rows;
  int columns;
  char **names;      /* of the columns; NULL if there was no header */
  double *values;    /* rows x columns; a gap is not finite */
  uint32_t *lines;   /* of the rows in a text file, from 1; or NULL */
  bool newest_first; /* the rows are labelled with dates, which fall */
  char note[240];    /* what the user should be told of how it was read, or "" */
} rc_table;

void rc_table_release(rc_table *table);
/* Turns a lone row without names into a column, since a series may lie along one line. */
void rc_table_stand_upright(rc_table *table);

/* Moves the `last` columns of each row to `rest`, and closes up the `first` ones. */
void rc_split_columns(double *values, size_t rows, size_t first, size_t last, double *rest);

/* Finds a comma-separated `list` of names, or numbers from 1, among `width` columns. `names` may be
 * NULL. `chosen` needs room for `width` places, which count from 0. */
rc_status rc_choose_columns(const char *list, const char *const *names, int width, int *chosen,
                            int *count);

int rc_count_columns(const char *list);

/* Reads FIRST:LAST, counted from 1. An end that is left out becomes 0. */
bool rc_parse_rows(const char *text, int *first, int *last);

/* Refuses values that are not finite, or equal `code`, in the rows `first` to `last` (or 0). */
rc_status rc_table_refuse_gaps(const char *path, const rc_table *table, int first, int last,
                               double code);
/* `missing` is the file's code for a gap, "none" to take every number as it stands, or NULL. This
 * turns the code into NAN. */
rc_status rc_table_mark_gaps(rc_table *table, const char *missing);
/* Refuses a value so far from all others that it must be a code or a glitch. Gaps pass. */
rc_status rc_table_refuse_strays(const char *path, const rc_table *table, int first, int last,
                                 const char *missing);
/* Refuses both gaps and strays. */
rc_status rc_table_check_series(const char *path, const rc_table *table, int first, int last,
                                const char *missing);

/* Whether, in the last column, one of the last few rows has the sum, mean or standard deviation of
 * the rows above them. */
bool rc_table_ends_in_its_figures(const rc_table *table);
bool rc_missing_is_none(const char *missing);
