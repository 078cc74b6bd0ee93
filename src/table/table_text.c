/* The rows of a text table. They end with the last sound one; the rest is a footer. */
#include "table/date_order.h"
#include "table/plain_row.h"

enum { DATES_SAMPLED = 400, ROWS_BETWEEN_DISCARDS = 1 << 16 };

typedef struct {
  const char *path;
  char *text, *needed; /* from here on, and in the first rows */
  rc_table_request request;
  rc_table_layout layout;
  rc_row row;
  int width, *chosen, *roles;
  size_t room;           /* rows */
  char mark, marked[64]; /* the decimal mark, and the first cell that had it */
  size_t marked_line;
  bool skips_first; /* R leaves out the name of its row names */
  bool is_decimal;  /* it cannot be a thousands mark */
  bool is_mixed;    /* a column has numbers with it and without */
} reader;

static void release_reader(reader *in) {
  free(in->layout.model.cells);
  free(in->row.cells);
  free(in->chosen);
  free(in->roles);
}

/* Names and notes go on into HDF5, JSON and CSV, so bytes that are not UTF-8 become '?'. */
static char *make_printable(char *text) {
  for (char *at = text; *at; at += rc_printable_length(at)) {
    if (at[0] == '"' && at[1] == '"') memmove(at, at + 1, strlen(at));
    if (!rc_printable_length(at)) *at = isspace((unsigned char)*at) ? ' ' : '?';
  }
  return text;
}

static void add_note(rc_table *table, rc_line line, const char *what) {
  char shown[33];
  snprintf(shown, sizeof shown, "%.*s", RC_SHOWN(line));
  rc_append(table->note, sizeof table->note, "; ", "line %zu ('%s') %s", line.number,
            make_printable(shown), what);
}

/* A line directly above the rows may have been meant as their header, or as a row. */
static rc_status check_above(reader *in, rc_table *table) {
  rc_table_layout *layout = &in->layout;
  const rc_line above = layout->above;
  const size_t header = layout->header.number;
  if (above.number <= header || above.number + 1 != layout->first.number) return RC_OK;
  RC_TRY(rc_row_split(above, layout->separator, &in->row));
  const int cells = in->row.filled;
  in->row.filled = RC_MIN(cells, layout->has.width);
  const int numbers = rc_count_cells(&in->row).numbers;
  in->skips_first = !header && cells == layout->model.filled - 1 && *above.start == '"' &&
                    *layout->first.start == '"';
  if (in->skips_first) layout->header = above;
  RC_REQUIRE(layout->header.number || numbers || layout->separator == ' ' || cells < 2 ||
                 cells >= layout->has.width,
             RC_BAD_INPUT,
             "%s:%zu: the header has %d names, but the rows have %d cells; remove any thousands "
             "marks and decimal commas, or start a title with #",
             in->path, above.number, cells, layout->model.filled);
  if (numbers && !in->request.columns && header && header + 1 == above.number)
    layout->first = above;
  else if (numbers || (header && layout->model.filled == 1))
    add_note(table, above, "is left out as part of the heading");
  return RC_OK;
}

/* A single column shows its separator only where a remark stands beside it. */
static rc_status split(reader *in, rc_line line) {
  char separator = in->layout.separator;
  if (in->layout.model.count == 1 && !strchr(in->layout.model.cells[0], ',')) {
    const char *at = line.start + strcspn(line.start, ",\t\n");
    if (at > line.start && at < line.end && !rc_is_digit(at[1])) separator = *at;
  }
  return rc_row_split(line, separator, &in->row);
}

static rc_status choose_columns(reader *in, rc_table *table) {
  const rc_table_layout *layout = &in->layout;
  RC_AUTO const char **names = NULL;
  in->width = layout->model.filled;
  if (layout->header.number) {
    RC_TRY(rc_row_split(layout->header, layout->separator, &in->row));
    in->width = RC_MAX(in->width, in->row.filled);
    RC_ALLOCATE(names, in->width);
    for (int i = 0; i < in->width; i++)
      names[i] = make_printable(rc_cell(&in->row, i - in->skips_first));
    RC_ALLOCATE(table->names, in->width);
  }
  RC_ALLOCATE(in->chosen, in->width);
  if (in->request.columns)
    RC_TRY(rc_choose_columns(in->request.columns, names, in->width, in->chosen, &table->columns));
  for (int i = 0; !in->request.columns && i < in->width; i++) {
    if (!rc_kind(&layout->model, i)) continue;
    RC_REQUIRE(!names || *names[i], RC_BAD_INPUT,
               "column %d has no name in the header, so it may hold row labels; name it, remove "
               "it, or choose the columns",
               i + 1);
    in->chosen[table->columns++] = i;
  }
  for (int i = 0; names && i < table->columns; i++)
    RC_REQUIRE((table->names[i] = strdup(names[in->chosen[i]])), RC_FAILED, "out of memory");
  return rc_plain_roles(layout, in->chosen, table->columns, !in->request.columns, &in->roles);
}

static rc_status refuse_cell(const reader *in, int column, const char *name) {
  const rc_cell_kind kind = rc_kind(&in->row, column);
  rc_error_set(*name ? "column %d (%.60s)" : "column %d%s", column + 1, name);
  RC_REQUIRE(kind, RC_BAD_INPUT, "%s has a gap: the cell is empty", rc_error_message());
  return RC_FAIL(RC_BAD_INPUT, "%s has '%.60s', %s", rc_error_message(), in->row.cells[column],
                 kind == RC_CELL_MISSING ? "a missing or infinite value"
                 : kind == RC_CELL_GROUPED
                     ? "which has thousands marks; save the table without them"
                     : "which is not a finite number; mend it, choose the "
                       "columns of numbers, or start a note with #");
}

static rc_status note_mark(reader *in, int column, size_t line) {
  const char *cell = in->row.cells[column], *mark = strchr(cell, '.') ?: strchr(cell, ',');
  if (!in->is_decimal) in->is_mixed |= !mark != !strpbrk(rc_cell(&in->layout.model, column), ".,");
  if (!mark || (in->is_decimal && *mark == in->mark)) return RC_OK;
  if (!in->mark) {
    in->mark = *mark;
    in->marked_line = line;
    snprintf(in->marked, sizeof in->marked, "%s", cell);
  }
  RC_REQUIRE(*mark == in->mark, RC_BAD_INPUT,
             "'%.60s' and '%s' on line %zu have different decimal marks, or one marks thousands",
             cell, in->marked, in->marked_line);
  for (char **any = in->row.cells; any < in->row.cells + in->row.filled; any++) /* chosen or not */
    in->is_decimal |= strchr(*any, *mark) && rc_cell_number(*any, &(double){0}) &&
                      !rc_may_be_thousands(*any, strchr(*any, 0), *mark);
  return RC_OK;
}

/* Words beside a row are a remark. A number too many or too few may have moved the others. */
static rc_status check_shape(const reader *in, rc_line line) {
  const rc_row *row = &in->row, *model = &in->layout.model;
  RC_REQUIRE((row->count >= in->layout.has.width || !row->filled) &&
                 rc_kind(row, in->width) < RC_CELL_GROUPED,
             RC_BAD_INPUT, "the row has %d cell%s, but the table has %d; start a note with #",
             row->filled, row->filled == 1 ? "" : "s", model->filled);
  for (int i = 0; !in->request.columns && i < RC_MIN(row->filled, in->width); i++)
    RC_REQUIRE(*rc_cell(model, i) || rc_kind(row, i) != RC_CELL_NUMBER, RC_BAD_INPUT,
               "column %d has a number here, but a gap in most rows; choose the columns", i + 1);
  /* Among labels that are words, a title or a summary would pass for one more sample. */
  const bool is_outermost = line.number == in->layout.first.number
                                ? !in->layout.header.number
                                : !line.end[strspn(line.end, "\n")];
  RC_REQUIRE(in->layout.form || !is_outermost || row->filled <= in->width, RC_BAD_INPUT,
             "it may be a row or a note; start a note with #");
  const bool is_labelled_after =
      model->filled == 1 && row->filled == 2 && strlen(rc_cell(row, in->width)) < 8;
  const char *label = rc_cell(row, is_labelled_after ? in->width : in->layout.label);
  RC_REQUIRE(!rc_names_summary(label), RC_BAD_INPUT,
             "the row '%.60s' looks like a summary; remove it, or start it with #", label);
  return RC_OK;
}

/* Cells that are no numbers stay NAN. A footer's numbers say nothing about the decimal mark. */
static rc_status read_row(reader *in, rc_line line, bool fits, rc_table *table,
                          bool *is_plain_gap) {
  double *values = table->values + (table->rows - 1) * table->columns;
  for (int i = 0; i < table->columns; i++) values[i] = NAN;
  *is_plain_gap = line.kind == RC_LINE_BLANK;
  RC_REQUIRE(line.kind == RC_LINE_CONTENT, RC_BAD_INPUT,
             "a blank line within a single column is a gap; fill it in or remove it");
  RC_TRY(check_shape(in, line));
  rc_status status = RC_OK;
  bool has_digit = false;
  for (int i = 0; i < table->columns; i++) {
    double value;
    const char *cell = rc_cell(&in->row, in->chosen[i]);
    if (rc_cell_number(cell, &value)) {
      if (fits) RC_TRY(note_mark(in, in->chosen[i], line.number));
      values[i] = value;
      continue;
    }
    const bool is_mistyped = *cell != '#' && strpbrk(cell, "0123456789"); /* unlike #DIV/0! */
    if (status == RC_OK || (is_mistyped && in->request.plain_gaps))
      status = refuse_cell(in, in->chosen[i], table->names ? table->names[i] : "");
    has_digit |= is_mistyped;
  }
  *is_plain_gap = !has_digit;
  return status;
}

static rc_status add_row(reader *in, size_t line, rc_table *table) {
  if (table->rows == in->room) {
    const size_t most = RC_MAX_TABLE_VALUES / table->columns;
    RC_REQUIRE(table->rows < most, RC_BAD_INPUT, "%s: a table may have at most %zu numbers",
               in->path, RC_MAX_TABLE_VALUES);
    in->room = RC_MIN(2 * in->room + 4, most);
    RC_RESIZE(table->values, in->room * table->columns);
    RC_RESIZE(table->lines, in->room);
  }
  table->lines[table->rows++] = (uint32_t)line;
  return RC_OK;
}

static bool has_words_as_labels(const reader *in) {
  return in->layout.form != RC_NUMBERED && in->layout.form < RC_DATED;
}

/* The numbers take the memory of the text that they came from. Only words are looked up again. */
static void discard_text_before(reader *in, const char *row) {
  char *end = in->text + (row - in->text);
  if (in->needed && !has_words_as_labels(in))
    in->needed = rc_discard(in->needed, end);
  else
    in->needed = end;
}

/* Whether a row above has the same first cell. */
static bool recurs(const reader *in, const char *line) {
  const char *first = in->layout.first.start, stops[] = {in->layout.separator, '\n', 0};
  return line > first && memmem(first, line - first, line - 1, strcspn(line, stops) + 2);
}

/* Among labels that are words, a summary has a new one where others recur, or a telling value. */
static rc_status check_last_row(const reader *in, rc_line last, rc_table *table) {
  if (!has_words_as_labels(in) || table->rows < 6 || recurs(in, last.start)) return RC_OK;
  const char *middle = strchr(last.start - (last.start - in->layout.first.start) / 2, '\n');
  RC_REQUIRE(
      !(middle && recurs(in, middle + 1)) && !rc_table_ends_in_its_figures(table), RC_BAD_INPUT,
      "%s:%zu: the rows seem to end in a summary, with '%.*s'; remove it, or number the rows",
      in->path, last.number, RC_SHOWN(last));
  if (!in->layout.form) add_note(table, last, "is read as the last row");
  return RC_OK;
}

/* The first row, and those that might tell the decimal mark, go the long way. */
static bool read_plain_row(const reader *in, const rc_line *line, rc_table *table) {
  if (table->rows == 1 || !in->roles) return false;
  if (in->mark && !in->is_decimal && (in->mark == ',' || in->layout.separator == ';')) return false;
  return rc_plain_row_read(&in->layout, in->roles, line, in->mark,
                           table->values + (table->rows - 1) * table->columns);
}

static rc_status find_order(reader *in, rc_line last, rc_table *table) {
  rc_date_order order = {0};
  rc_line line = in->layout.first;
  for (int i = 0; i < DATES_SAMPLED && line.number <= last.number; i++) {
    RC_TRY(split(in, line));
    if (line.kind == RC_LINE_CONTENT)
      rc_date_order_add(&order, rc_cell(&in->row, in->layout.label));
    if (!rc_line_next(&line)) break;
  }
  table->newest_first = rc_dates_fall(&order);
  return RC_OK;
}

static rc_status read_rows(reader *in, rc_table *table) {
  const rc_table_request *request = &in->request;
  const rc_table_layout *layout = &in->layout;
  const bool blank_is_gap = !request->unordered && layout->label + 1 == layout->model.filled &&
                            layout->has.numbers == 1 && layout->form == RC_NUMBERED;
  size_t kept = 0, faulty = 0, footers = 0;
  char fault[RC_MESSAGE_BYTES];
  rc_line line = layout->first, footer = {0}, last = line;
  do {
    const bool is_blank = line.kind == RC_LINE_BLANK;
    if (line.kind == RC_LINE_COMMENT || (is_blank && !blank_is_gap)) continue;
    RC_TRY(add_row(in, line.number, table));
    const size_t row = table->rows;
    const bool is_plain = read_plain_row(in, &line, table);
    if (!is_plain) RC_TRY_IN(split(in, line), in->path);
    const bool fits = is_plain || rc_label_fits(layout, &in->row);
    bool is_plain_gap = false;
    const bool is_whole = is_plain || read_row(in, line, fits, table, &is_plain_gap) == RC_OK;
    if (!is_whole && !(is_plain_gap && request->plain_gaps) && !faulty &&
        row >= (size_t)request->first_row &&
        (!request->last_row || row <= (size_t)request->last_row)) {
      faulty = row;
      snprintf(fault, sizeof fault, "%s:%zu: %s", in->path, line.number, rc_error_message());
    }
    if (is_blank) continue;
    if (row == 1 || (is_whole ? fits : kept == row - 1 && rc_resembles_row(layout, &in->row)))
      kept = row, footers = 0, last = line;
    else if (!footers++)
      footer = line;
    if (kept == row && row % ROWS_BETWEEN_DISCARDS == 0) discard_text_before(in, line.start);
    RC_REQUIRE(!faulty || faulty > kept, RC_BAD_INPUT, "%s", fault);
  } while (rc_line_next(&line));
  table->rows = kept;
  RC_TRY(check_last_row(in, last, table));
  if (layout->form != RC_NUMBERED) RC_TRY(find_order(in, last, table));
  sprintf(fault, "starts a footer of %zu line%s, which is left out", footers,
          footers > 1 ? "s" : "");
  if (footers) add_note(table, footer, fault);
  return RC_OK;
}

/* A first row 0,1,2 is doubtful above fractions, or if no other step in some column is as large. */
static rc_status check_first_row(reader *in, rc_table *table) {
  const rc_line first = in->layout.first;
  RC_TRY(split(in, first));
  if (in->layout.header.number || !rc_counts_columns(&in->row, 0)) return RC_OK;
  bool is_doubtful = in->row.filled > 1 && in->layout.separator != ' ' && in->mark;
  const size_t step = table->columns;
  for (size_t i = 0; i < step && table->rows >= 20 && !in->request.unordered; i++) {
    double largest = 0;
    for (size_t at = 2 * step + i; at < table->rows * step; at += step)
      largest = fmax(largest, fabs(table->values[at] - table->values[at - step]));
    is_doubtful |= fabs(table->values[step + i] - table->values[i]) > 1.5 * largest;
  }
  RC_REQUIRE(!is_doubtful, RC_BAD_INPUT,
             "%s:%zu: '%.*s' may be a row, or a header as pandas writes it; remove the line or "
             "name the columns, or, if it is a row, write 0.0 for its 0",
             in->path, first.number, RC_SHOWN(first));
  if (in->mark && table->rows >= 20) add_note(table, first, "is read as a row, not as a header");
  return RC_OK;
}

rc_status rc_table_parse_text(const char *path, char *text, rc_table_request request,
                              rc_table *table) {
  RC_SCOPED(release_reader) reader in = {.path = path, .text = text, .request = request};
  RC_TRY(rc_table_layout_find(path, text, request.columns, &in.layout));
  RC_TRY(check_above(&in, table));
  RC_TRY_IN(choose_columns(&in, table), path);
  RC_TRY(read_rows(&in, table));
  /* Numbers such as 1,250 are decimal only by custom: commas go with semicolons, and points with
   * all else. Among semicolons, no column may mix them with 900. */
  const bool semicolons = in.layout.separator == ';' && in.width > 1;
  RC_REQUIRE(!in.mark || in.is_decimal || (semicolons ? !in.is_mixed : in.mark == '.'),
             RC_BAD_INPUT,
             "%s:%zu: the '%c' in '%s' may mark decimals or thousands; save the table with "
             "decimal points, commas between cells and no thousands marks",
             path, in.marked_line, in.mark, in.marked);
  return check_first_row(&in, table);
}
