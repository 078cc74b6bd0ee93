/* The steps of reading a table: lines into cells, the layout, the rows. */
#pragma once

#include "base/memory.h"
#include "base/text.h"
#include "table/table.h"

typedef struct {
  const char *start, *end;
} rc_piece;

/* The arguments of "%.*s" for a piece in a message. */
#define RC_SHOWN(piece) (int)RC_MIN((piece).end - (piece).start, 60), (piece).start

typedef struct {
  rc_piece text;
  size_t number, spanned; /* from 1; the line ends within its quotes */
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

static inline rc_piece rc_cell(const rc_row *row, int column) {
  static const char nothing[] = "";
  return column >= 0 && column < row->count ? row->cells[column] : (rc_piece){nothing, nothing};
}

/* Reads a number with either decimal mark, and tells which it has: '.', ',' or 0. */
bool rc_cell_number(rc_piece cell, double *value, char *mark);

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

typedef enum {
  RC_IS_ERROR,
  RC_IS_MISSING,
  RC_IS_GROUPED,
  RC_IS_MISTYPED,
  RC_IS_SUMMARY
} rc_pattern;
bool rc_cell_matches(rc_piece cell, rc_pattern pattern);

typedef struct {
  int words, values, numbers; /* values are all but words, and include the numbers */
  int width;                  /* the cells up to the last number */
} rc_cell_counts;

rc_cell_counts rc_count_cells(const rc_row *row);

typedef struct {
  rc_line header, above, first; /* `above` the first row; their numbers are 0 if there is none */
  rc_row typical;               /* the commonest kind of line with numbers */
  rc_cell_counts has;
  int explained;   /* sampled lines of its width */
  int label, form; /* its column of dates or else its first, and their form, or 0 if they vary */
  char separator;
  bool is_ordered;  /* the labels only rise, or only fall */
  bool is_named;    /* the header has the chosen names */
  bool skips_first; /* R leaves out the name of its row names */
} rc_table_layout;

rc_status rc_table_layout_find(const char *path, const char *text, const char *columns,
                               rc_table_layout *layout);
/* Whether the row's label is of the same form as the others. */
bool rc_label_fits(const rc_table_layout *layout, const rc_row *row);
/* Whether a line at an end of the block is rather a faulty row than a title or a footer. */
bool rc_resembles_row(const rc_table_layout *layout, const rc_row *row);
/* Whether the cells from `start` on are 0, 1, 2 ..., as pandas names columns. */
bool rc_counts_columns(const rc_row *row, int start);
/* Gives `names` a name for each of `columns` columns, from the cells of a header. */
rc_status rc_copy_names(const rc_row *header, bool skips_first, int columns, rc_table *names);

rc_status rc_table_parse_text(const char *path, const char *text, rc_table_request request,
                              rc_table *table);
rc_status rc_table_parse_numpy(const char *bytes, size_t size, rc_table *table);
/* Makes room for an array's values. Dimensions of length 1 beyond two are dropped. */
rc_status rc_table_shape(int rank, const unsigned long long *extents, rc_table *table);
