/* The steps of reading a table: lines into cells, the layout, the choice of columns. */
#pragma once

#include <stdbool.h>

#include "rc/table.h"

typedef struct {
  const char *start, *end;
} rc_piece;

/* The arguments of "%.*s" for a piece in a message. */
#define RC_SHOWN(piece) (int)RC_MIN((piece).end - (piece).start, 60), (piece).start

typedef struct {
  rc_piece text;
  size_t number; /* from 1 */
  enum { RC_LINE_BLANK, RC_LINE_COMMENT, RC_LINE_CONTENT } kind;
} rc_line;

/* Moves to the next line; start with {.text.start = text}. False after the last. */
bool rc_line_next(rc_line *line);

/* The cells of a line, without their blanks and quotes. */
typedef struct {
  rc_piece *cells;
  int count, room;
  int filled; /* up to the last that is not empty */
} rc_row;

enum { RC_MAX_COLUMNS = 1000000 };

/* The separator ' ' stands for any run of spaces and tabs. */
rc_status rc_row_split(rc_piece text, char separator, rc_row *row);
void rc_row_release(rc_row *row);

/* Reads a number with either decimal mark, and tells which it has: '.', ',' or 0. */
bool rc_cell_number(rc_piece cell, double *value, char *mark);
/* Whether the cell is a word for a missing or infinite value. */
bool rc_cell_is_missing(rc_piece cell);
/* Whether the cell is more like a mistyped number, or a date, than like a name. */
bool rc_cell_resembles_value(rc_piece cell);
/* Whether a word of the cell starts with a digit. */
bool rc_cell_mentions_number(rc_piece cell);
bool rc_cell_is(rc_piece cell, const char *word);

typedef struct {
  char separator;
  int width;
  rc_line first;         /* row of data */
  rc_piece names[2];     /* lines that may name the columns, the likelier first; NULL where none */
  bool names_skip_first; /* R leaves out the name of its row names */
} rc_table_layout;

/* `wants_several` tells that the caller has chosen more than the first column. */
rc_status rc_table_layout_find(const char *path, const char *text, bool wants_several,
                               rc_table_layout *layout);

typedef struct {
  int count;
  int *columns; /* from 0 */
} rc_selection;

/* `names` has a cell for each of `width` columns, or is NULL. */
rc_status rc_selection_parse(const char *wanted, const rc_row *names, int width,
                             rc_selection *selection);
void rc_selection_release(rc_selection *selection);

rc_status rc_table_read_text(const char *path, const char *columns, rc_table *table);
