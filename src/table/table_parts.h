/* The steps of reading a text table: lines into cells, the layout, the rows. */
#pragma once

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "hdf5/h5.h"
#include "table/table.h"

typedef struct {
  const char *start, *end;
  size_t number, spanned; /* from 1, or 0 for no line; the line ends within its quotes */
  enum { RC_LINE_BLANK, RC_LINE_COMMENT, RC_LINE_CONTENT } kind;
} rc_line;

/* The arguments of "%.*s" for a line in a message. */
#define RC_SHOWN(line) (int)RC_MIN((line).end - (line).start, 60), (line).start

/* Moves to the next line; start with {.start = text}. False after the last. */
bool rc_line_next(rc_line *line);

/* The cells of a line, without their padding and quotes. */
typedef struct {
  char **cells; /* one allocation with their text, to be freed */
  size_t room;
  int count, filled; /* all, and up to the last that is not empty */
} rc_row;

enum { RC_MAX_COLUMNS = 1000000, RC_NUMBERED = -1, RC_DATED = 6 };

/* The separator ' ' stands for any run of spaces and tabs. */
rc_status rc_row_split(rc_line line, char separator, rc_row *row);

static inline char *rc_cell(const rc_row *row, int column) {
  return column >= 0 && column < row->count ? row->cells[column] : "";
}

/* Reads a number with either decimal mark. */
bool rc_cell_number(const char *cell, double *value);

/* In the order of their likeness to a number. */
typedef enum {
  RC_CELL_EMPTY,
  RC_CELL_WORD,
  RC_CELL_MISSING,  /* NaN, #N/A */
  RC_CELL_MISTYPED, /* O.5, 12 mV, 2020-01-31 */
  RC_CELL_GROUPED,  /* 2.295,22 */
  RC_CELL_NUMBER,
} rc_cell_kind;

rc_cell_kind rc_kind(const rc_row *row, int column);
enum { RC_IS_ERROR, RC_IS_MISSING, RC_IS_GROUPED, RC_IS_MISTYPED, RC_IS_DATED };
bool rc_matches(const char *text, int pattern);
/* As "Total sales" or "Std. dev." */
bool rc_names_summary(const char *label);
/* Whether the cells from `start` on are 0, 1, 2 ..., as pandas names columns. */
bool rc_counts_columns(const rc_row *row, int start);

typedef struct {
  int words, values, numbers; /* values are all but words, and include the numbers */
  int width, cells;           /* up to the last number, and in all */
} rc_cell_counts;

rc_cell_counts rc_count_cells(const rc_row *row);

typedef struct {
  char separator;
  rc_row model; /* the commonest kind of line with numbers */
  rc_cell_counts has;
  int label, form; /* the column of labels, and their form: RC_NUMBERED, or 0 if they vary */
  bool is_ordered; /* the labels only rise, or only fall */
  rc_line header, above, first; /* `above` the first row */
} rc_table_layout;

/* `columns` is the user's choice. The caller frees the model's cells. */
rc_status rc_table_layout_find(const char *path, const char *text, const char *columns,
                               rc_table_layout *layout);
/* Whether the row's label is of the same form as the others. */
bool rc_label_fits(const rc_table_layout *layout, const rc_row *row);
/* The same for a label's text, where the rows are not numbered. */
bool rc_label_has_form(const rc_table_layout *layout, const char *label);
/* Whether a line at an end of the block is rather a faulty row than a title or a footer. */
bool rc_resembles_row(const rc_table_layout *layout, const rc_row *row);

rc_status rc_table_make_room(int rank, const hsize_t *extents, rc_table *table);
rc_status rc_table_parse_numpy(const char *bytes, size_t size, rc_table *table);
/* Uses `text` up. */
rc_status rc_table_parse_text(const char *path, char *text, rc_table_request request,
                              rc_table *table);
