/* The rows of a text table. They end with the last sound one; the rest is a footer. */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "table/table_parts.h"

enum { HAS_MARKED = 1, HAS_PLAIN = 2 };

typedef struct {
  const char *path;
  rc_table_request request;
  rc_table_layout layout;
  rc_table header; /* only names, one for each of `width` columns */
  rc_row row;
  int width, *chosen;
  unsigned char *forms; /* for each chosen column */
  size_t room;          /* rows */
  struct {
    char mark;
    size_t line; /* where it first stood, and in which cell */
    rc_piece cell;
    bool is_decimal; /* it cannot be a thousands mark */
  } seen;
} reader;

static void release_reader(reader *in) {
  rc_row_release(&in->layout.typical);
  rc_table_release(&in->header);
  rc_row_release(&in->row);
  free(in->chosen);
  free(in->forms);
}

/* Notes are stored, so they quote only whole, printable characters. */
static void add_note(rc_table *table, const rc_line *line, const char *what) {
  char shown[48] = "";
  for (int at = 0, step; at < 32 && line->text.start + at < line->text.end; at += RC_MAX(step, 1)) {
    step = rc_printable_length(line->text.start + at);
    memcpy(shown + at, step ? line->text.start + at : " ", RC_MAX(step, 1));
  }
  rc_append(table->note, sizeof table->note, "; ", "line %zu ('%s') %s", line->number, shown, what);
}

/* A line directly above the rows may have been meant as their header, or as a row. */
static rc_status check_above(reader *in, rc_table *table) {
  rc_table_layout *layout = &in->layout;
  const rc_line *above = &layout->above;
  if (!above->number || above->number == layout->header.number ||
      above->number + 1 != layout->first.number)
    return RC_OK;
  RC_TRY(rc_row_split(above->text, layout->separator, &in->row));
  const int cells = in->row.filled;
  in->row.filled = RC_MIN(cells, layout->has.width);
  const int numbers = rc_count_cells(&in->row).numbers;
  layout->skips_first = !layout->header.number && cells == layout->typical.filled - 1 &&
                        *above->text.start == '"' && *layout->first.text.start == '"';
  if (layout->skips_first) layout->header = *above;
  RC_REQUIRE(layout->header.number || numbers || layout->separator == ' ' || cells < 2 ||
                 cells >= layout->has.width,
             RC_BAD_INPUT,
             "%s:%zu: the header has %d names, but the rows have %d cells; remove any thousands "
             "marks and decimal commas, or start a title with #",
             in->path, above->number, cells, layout->typical.filled);
  if (numbers && !in->request.columns && layout->header.number &&
      layout->header.number + 1 == above->number)
    layout->first = *above;
  else if (numbers || (layout->header.number && layout->typical.filled == 1))
    add_note(table, above, "is left out as part of the heading");
  return RC_OK;
}

static rc_status choose_columns(reader *in, rc_table *table) {
  const rc_table_layout *layout = &in->layout;
  in->width = layout->typical.filled;
  if (layout->header.number) {
    RC_TRY(rc_row_split(layout->header.text, layout->separator, &in->row));
    in->width = RC_MAX(in->width, in->row.filled);
    RC_TRY(rc_copy_names(&in->row, layout->skips_first, in->width, &in->header));
  }
  char **names = in->header.names;
  RC_ALLOCATE(in->chosen, in->width);
  RC_ALLOCATE(in->forms, in->width);
  if (in->request.columns)
    RC_TRY(rc_choose_columns(in->request.columns, (const char *const *)names, in->width, in->chosen,
                             &table->columns));
  for (int i = 0; !in->request.columns && i < in->width; i++) {
    if (!rc_kind(&layout->typical, i)) continue;
    RC_REQUIRE(!names || *names[i], RC_BAD_INPUT,
               "column %d has no name in the header, so it may hold row labels; name it, remove "
               "it, or choose the columns",
               i + 1);
    in->chosen[table->columns++] = i;
  }
  if (names) RC_ALLOCATE(table->names, table->columns);
  for (int i = 0; names && i < table->columns; i++)
    RC_REQUIRE((table->names[i] = strdup(names[in->chosen[i]])), RC_FAILED, "out of memory");
  return RC_OK;
}

static rc_status refuse_cell(const reader *in, int column) {
  static const char *const why[] = {[RC_CELL_MISSING] = "a missing or infinite value",
                                    [RC_CELL_GROUPED] =
                                        "which has thousands marks; save the table without them"};
  const rc_cell_kind kind = rc_kind(&in->row, column);
  char name[80] = "";
  if (in->header.names && *in->header.names[column])
    snprintf(name, sizeof name, " (%.60s)", in->header.names[column]);
  RC_REQUIRE(kind != RC_CELL_EMPTY, RC_BAD_INPUT, "column %d%s has a gap: the cell is empty",
             column + 1, name);
  return RC_FAIL(RC_BAD_INPUT, "column %d%s has '%.*s', %s", column + 1, name,
                 RC_SHOWN(in->row.cells[column]),
                 why[kind] ? why[kind]
                           : "which is not a finite number; mend it, choose the columns of "
                             "numbers, or start a note with #");
}

static rc_status note_mark(reader *in, int place, char mark, rc_piece cell, size_t line) {
  in->forms[place] |= mark ? HAS_MARKED : HAS_PLAIN;
  if (!mark) return RC_OK;
  if (!in->seen.mark) in->seen = (__typeof__(in->seen)){mark, line, cell, false};
  RC_REQUIRE(mark == in->seen.mark, RC_BAD_INPUT,
             "'%.*s' and '%.*s' on line %zu have different decimal marks, or one marks thousands",
             RC_SHOWN(cell), RC_SHOWN(in->seen.cell), in->seen.line);
  in->seen.is_decimal = in->seen.is_decimal || !rc_may_be_thousands(cell.start, cell.end, mark);
  return RC_OK;
}

/* Decimal commas go with semicolons, and points with all else. Numbers such as 1,250 are taken as
 * decimal only by that custom, and among semicolons only if no column mixes them with 900. */
static rc_status check_marks(const reader *in) {
  if (!in->seen.mark || in->seen.is_decimal) return RC_OK;
  for (int i = 0; i < in->layout.has.width; i++) { /* a column that is not chosen may tell */
    const rc_piece cell = in->layout.typical.cells[i];
    double value;
    char mark;
    if (rc_cell_number(cell, &value, &mark) && mark == in->seen.mark &&
        !rc_may_be_thousands(cell.start, cell.end, mark))
      return RC_OK;
  }
  const bool semicolons = in->layout.separator == ';' && in->width > 1;
  const bool mixed = memchr(in->forms, HAS_MARKED | HAS_PLAIN, in->width);
  RC_REQUIRE(semicolons ? !mixed : in->seen.mark == '.', RC_BAD_INPUT,
             "%s:%zu: the '%c' in '%.*s' may mark decimals or thousands; save the table with "
             "decimal points, commas between cells and no thousands marks",
             in->path, in->seen.line, in->seen.mark, RC_SHOWN(in->seen.cell));
  return RC_OK;
}

/* Words beside a row are a remark. A number too many or too few may have moved the others. */
static rc_status check_shape(const reader *in) {
  const rc_row *row = &in->row, *typical = &in->layout.typical;
  RC_REQUIRE((row->count >= in->layout.has.width || !row->filled) &&
                 rc_kind(row, in->width) < RC_CELL_GROUPED,
             RC_BAD_INPUT, "the row has %d cell%s, but the table has %d; start a note with #",
             row->filled, row->filled == 1 ? "" : "s", typical->filled);
  for (int i = 0; !in->request.columns && i < RC_MIN(row->filled, in->width); i++)
    RC_REQUIRE(rc_cell(typical, i).start < rc_cell(typical, i).end ||
                   rc_kind(row, i) != RC_CELL_NUMBER,
               RC_BAD_INPUT,
               "column %d has a number here, but a gap in most rows; choose the columns", i + 1);
  /* Among labels that are words, a summary would pass for one more sample. */
  const rc_piece remark = rc_cell(row, in->width);
  const bool is_labelled_after =
      typical->filled == 1 && row->filled == 2 && remark.end - remark.start < 8;
  const rc_piece label = is_labelled_after ? remark : rc_cell(row, in->layout.label);
  RC_REQUIRE(!isalpha((unsigned char)*label.start) || !rc_cell_matches(label, RC_IS_SUMMARY),
             RC_BAD_INPUT, "the row '%.*s' looks like a summary; remove it, or start it with #",
             RC_SHOWN(label));
  return RC_OK;
}

/* Cells that are no numbers stay NAN. A footer's numbers say nothing about the decimal mark. */
static rc_status read_row(reader *in, const rc_line *line, bool fits, int columns, double *values) {
  RC_REQUIRE(line->kind == RC_LINE_CONTENT, RC_BAD_INPUT,
             "a blank line within a single column is a gap; fill it in or remove it");
  RC_TRY(check_shape(in));
  rc_status status = RC_OK;
  for (int i = 0; i < columns; i++) {
    const rc_piece cell = rc_cell(&in->row, in->chosen[i]);
    double value;
    char mark;
    if (rc_cell_number(cell, &value, &mark)) {
      if (fits) RC_TRY(note_mark(in, i, mark, cell, line->number));
      values[i] = value;
    } else if (status == RC_OK) {
      status = refuse_cell(in, in->chosen[i]);
    }
  }
  return status;
}

static rc_status add_gap(reader *in, size_t line, rc_table *table) {
  const size_t most = RC_MAX_TABLE_VALUES / table->columns;
  RC_REQUIRE(table->rows < most, RC_BAD_INPUT, "%s: a table may have at most %zu numbers", in->path,
             RC_MAX_TABLE_VALUES);
  if (table->rows == in->room) {
    in->room = RC_MIN(2 * in->room + 4, most);
    RC_RESIZE(table->values, in->room * table->columns);
    RC_RESIZE(table->lines, in->room);
  }
  for (int i = 0; i < table->columns; i++) table->values[table->rows * table->columns + i] = NAN;
  table->lines[table->rows++] = (uint32_t)line;
  return RC_OK;
}

/* A single column shows its separator only where a remark stands beside it. */
static char separator_of(const rc_table_layout *layout, rc_piece text) {
  const rc_piece usual = layout->typical.cells[0];
  if (layout->typical.count > 1 || memchr(usual.start, ',', usual.end - usual.start))
    return layout->separator;
  const char *at = text.start + strcspn(text.start, ",\t\n");
  return at > text.start && at < text.end && !isdigit((unsigned char)at[1]) ? *at
                                                                            : layout->separator;
}

static rc_status read_rows(reader *in, rc_table *table) {
  const rc_table_request *request = &in->request;
  const bool blank_is_gap = !request->unordered &&
                            in->layout.label + 1 == in->layout.typical.filled &&
                            in->layout.has.numbers == 1 && in->layout.form < 0;
  size_t kept = 0, faulty = 0, footers = 0;
  char fault[RC_MESSAGE_BYTES];
  rc_line line = in->layout.first, footer = {0};
  do {
    const bool is_blank = line.kind == RC_LINE_BLANK;
    if (line.kind == RC_LINE_COMMENT || (is_blank && !blank_is_gap)) continue;
    RC_TRY(add_gap(in, line.number, table));
    RC_TRY_IN(rc_row_split(line.text, separator_of(&in->layout, line.text), &in->row), in->path);
    const size_t row = table->rows;
    const bool fits = rc_label_fits(&in->layout, &in->row);
    const bool is_whole = read_row(in, &line, fits, table->columns,
                                   table->values + (row - 1) * table->columns) == RC_OK;
    if (!is_whole && !faulty && !request->keep_gaps && row >= (size_t)request->first_row &&
        (!request->last_row || row <= (size_t)request->last_row)) {
      faulty = row;
      snprintf(fault, sizeof fault, "%s:%zu: %s", in->path, line.number, rc_error_message());
    }
    if (is_blank) continue;
    if (row == 1 ||
        (is_whole ? fits : kept == row - 1 && rc_resembles_row(&in->layout, &in->row))) {
      kept = row;
      footers = 0;
    } else if (!footers++) {
      footer = line;
    }
    RC_REQUIRE(!faulty || faulty > kept, RC_BAD_INPUT, "%s", fault);
  } while (rc_line_next(&line));
  table->rows = kept;
  if (footers) {
    add_note(table, &footer, "starts a footer");
    rc_append(table->note, sizeof table->note, " ", "of %zu line%s, which is left out", footers,
              footers == 1 ? "" : "s");
  }
  return check_marks(in);
}

/* A first row 0,1,2 is doubtful above fractions, or if no other step in some column is as large. */
static rc_status check_first_row(reader *in, rc_table *table) {
  RC_TRY(rc_row_split(in->layout.first.text, in->layout.separator, &in->row));
  if (in->layout.header.number || !rc_counts_columns(&in->row, 0)) return RC_OK;
  bool is_doubtful = in->row.filled > 1 && in->layout.separator != ' ' && in->seen.mark;
  for (int i = 0; i < table->columns && table->rows >= 20 && !in->request.unordered; i++) {
    const double *value = table->values + i;
    double largest = 0;
    for (size_t row = 2; row < table->rows; row++)
      largest =
          fmax(largest, fabs(value[row * table->columns] - value[(row - 1) * table->columns]));
    is_doubtful |= fabs(value[table->columns] - value[0]) > 1.5 * largest;
  }
  RC_REQUIRE(!is_doubtful, RC_BAD_INPUT,
             "%s:%zu: '%.*s' may be a row, or a header as pandas writes it; remove the line or "
             "name the columns, or, if it is a row, write 0.0 for its 0",
             in->path, in->layout.first.number, RC_SHOWN(in->layout.first.text));
  if (in->seen.mark && table->rows >= 20)
    add_note(table, &in->layout.first, "is read as a row, not as a header");
  return RC_OK;
}

rc_status rc_table_parse_text(const char *path, const char *text, rc_table_request request,
                              rc_table *table) {
  RC_SCOPED(release_reader) reader in = {.path = path, .request = request};
  RC_TRY(rc_table_layout_find(path, text, request.columns, &in.layout));
  RC_TRY(check_above(&in, table));
  RC_TRY_IN(choose_columns(&in, table), path);
  RC_TRY(read_rows(&in, table));
  return check_first_row(&in, table);
}
