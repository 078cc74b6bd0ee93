/* The two forms of a matrix in a text, on their way to one list of links. */
#pragma once

#include "matrix/own_matrix.h"
#include "table/table_parts.h"

typedef struct {
  rc_line first; /* with content */
  rc_row head;   /* its cells */
  rc_row row;    /* the cells of the line at hand; at first of the last */
  size_t lines;
  char separator, mark;
  int nodes;
  rc_link *links;
  size_t count, room;
  rc_own_matrix *matrix;
} rc_matrix_text;

/* Moves to the next line with content. */
bool rc_content_next(rc_line *line);
/* Splits the line into `row`, which must then have this many cells. */
rc_status rc_matrix_row(rc_matrix_text *in, const rc_line *line, int width);
rc_status rc_matrix_weight(rc_matrix_text *in, size_t line, int column, double *weight);
rc_status rc_matrix_add_link(rc_matrix_text *in, rc_link link);
/* Adds to the matrix's names. */
rc_status rc_matrix_add_name(rc_matrix_text *in, const char *name, size_t *length);

/* Whether the first line names the columns of a list. */
bool rc_list_has_header(const rc_matrix_text *in);
/* `market`: the rows, columns and sizes are those of a Matrix Market file. */
rc_status rc_list_parse(rc_matrix_text *in, bool market);

#define RC_MATRIX_NOTE(in, joint, ...)                                                             \
  rc_append((in)->matrix->note, sizeof(in)->matrix->note, joint, __VA_ARGS__)
