/* A table of numbers in memory: one row for each sample. */
#pragma once

#include <stddef.h>

typedef struct {
  size_t rows;
  int columns;
  char **names;   /* of the columns; NULL if there was no header */
  double *values; /* rows x columns */
} rc_table;

void rc_table_release(rc_table *table);
