/* The rows of a text table. Every line from the first row on is read, or refused. */
#include <stdlib.h>
#include <string.h>

#include "rc/memory.h"
#include "rc/text.h"
#include "store/table_parts.h"

/* What the numbers so far tell about their decimal mark. */
typedef struct {
  char mark;
  size_t line; /* where it first stood, and in which cell */
  rc_piece cell;
  bool is_decimal; /* it cannot be a thousands mark */
} mark_evidence;

enum { HAS_MARKED = 1, HAS_PLAIN = 2 };

typedef struct {
  const char *path;
  rc_table_layout layout;
  rc_row names, row;
  rc_selection chosen, blank; /* the blank columns must stay so */
  mark_evidence marks;
  unsigned char *forms; /* for each chosen column */
  size_t room;          /* rows */
} reader;

static void release_reader(reader *in) {
  rc_row_release(&in->names);
  rc_row_release(&in->row);
  rc_selection_release(&in->chosen);
  rc_selection_release(&in->blank);
  free(in->forms);
}

static bool is_empty(const rc_row *row, int column) {
  return column >= row->count || row->cells[column].start == row->cells[column].end;
}

static rc_status split_names(reader *in, rc_piece line) {
  RC_TRY(rc_row_split(line, in->layout.separator, &in->row));
  rc_row_release(&in->names);
  RC_ALLOCATE(in->names.cells, in->layout.width);
  in->names.count = in->layout.width;
  for (int i = 0, from = -in->layout.names_skip_first; i < in->names.count; i++, from++)
    in->names.cells[i] =
        from >= 0 && from < in->row.count ? in->row.cells[from] : (rc_piece){line.end, line.end};
  return RC_OK;
}

static rc_status choose_named(reader *in, const char *wanted) {
  const rc_row *names = in->names.count ? &in->names : NULL;
  if (in->layout.names[1].start) {
    if (rc_selection_parse(wanted, names, in->layout.width, &in->chosen) == RC_OK) return RC_OK;
    RC_TRY(split_names(in, in->layout.names[1]));
    if (rc_selection_parse(wanted, names, in->layout.width, &in->chosen) == RC_OK) return RC_OK;
    RC_TRY(split_names(in, in->layout.names[0]));
  }
  return rc_selection_parse(wanted, names, in->layout.width, &in->chosen);
}

/* Whether the first rows leave a column without a name empty, as a spreadsheet's margin is. */
static rc_status find_margins(reader *in) {
  rc_line line = in->layout.first;
  RC_ALLOCATE(in->blank.columns, in->layout.width);
  for (int i = 0; i < in->layout.width; i++)
    if (is_empty(&in->names, i)) in->blank.columns[in->blank.count++] = i;
  for (int rows = 0; in->blank.count && rows < 2; rows += line.kind == RC_LINE_CONTENT) {
    if (line.kind == RC_LINE_CONTENT) {
      RC_TRY(rc_row_split(line.text, in->layout.separator, &in->row));
      int kept = 0;
      for (int i = 0; i < in->blank.count; i++)
        if (is_empty(&in->row, in->blank.columns[i]))
          in->blank.columns[kept++] = in->blank.columns[i];
      in->blank.count = kept;
    }
    if (!rc_line_next(&line)) break;
  }
  return RC_OK;
}

static rc_status choose_all(reader *in) {
  RC_TRY(find_margins(in));
  RC_ALLOCATE(in->chosen.columns, in->layout.width);
  for (int i = 0, blank = 0; i < in->layout.width; i++) {
    if (blank < in->blank.count && in->blank.columns[blank] == i) {
      blank++;
      continue;
    }
    RC_REQUIRE(!in->names.count || !is_empty(&in->names, i), RC_BAD_INPUT,
               "column %d has no name in the header, so it may hold row labels; name it, remove "
               "it, or choose the columns",
               i + 1);
    in->chosen.columns[in->chosen.count++] = i;
  }
  RC_REQUIRE(in->chosen.count, RC_BAD_INPUT, "the row on line %zu is empty",
             in->layout.first.number);
  return RC_OK;
}

/* Names go on into HDF5, JSON and CSV, so bytes that are not UTF-8 become '?'. */
static rc_status copy_names(const reader *in, rc_table *table) {
  if (!in->names.count) return RC_OK;
  RC_ALLOCATE(table->names, table->columns);
  for (int i = 0; i < table->columns; i++) {
    const rc_piece cell = in->names.cells[in->chosen.columns[i]];
    char *to = table->names[i] = strndup(cell.start, cell.end - cell.start);
    RC_REQUIRE(to, RC_FAILED, "out of memory while reading %s", in->path);
    for (const char *from = to; *from;) {
      if (from[0] == '"' && from[1] == '"') from++;
      const int length = rc_printable_length(from);
      if (!length) *to++ = '?';
      memmove(to, from, length);
      to += length;
      from += RC_MAX(length, 1);
    }
    *to = 0;
  }
  return RC_OK;
}

static rc_status refuse_cell(const reader *in, int column, bool is_first_row) {
  const rc_piece cell = in->row.cells[column];
  char name[80] = "";
  if (!is_empty(&in->names, column))
    snprintf(name, sizeof name, " (%.*s)", RC_SHOWN(in->names.cells[column]));
  RC_REQUIRE(cell.end > cell.start, RC_BAD_INPUT, "column %d%s has a gap: the cell is empty",
             column + 1, name);
  RC_REQUIRE(!rc_cell_is_missing(cell), RC_BAD_INPUT,
             "column %d%s has '%.*s', a missing or infinite value", column + 1, name,
             RC_SHOWN(cell));
  return RC_FAIL(RC_BAD_INPUT, "column %d%s has '%.*s', which is not a finite number%s", column + 1,
                 name, RC_SHOWN(cell),
                 is_first_row ? "; choose the columns of numbers, or start a title with #" : "");
}

static rc_status note_mark(mark_evidence *seen, char mark, rc_piece cell, size_t line) {
  if (mark && !seen->mark) *seen = (mark_evidence){mark, line, cell, seen->is_decimal};
  RC_REQUIRE(!mark || mark == seen->mark, RC_BAD_INPUT,
             "'%.*s' and '%.*s' on line %zu have different decimal marks, or one marks thousands",
             RC_SHOWN(cell), RC_SHOWN(seen->cell), seen->line);
  if (!seen->is_decimal && mark)
    seen->is_decimal = !rc_may_be_thousands(cell.start, cell.end, mark);
  return RC_OK;
}

/* Decimal commas go with semicolons, and points with all else. Numbers such as 1,250 are taken as
 * decimal only by that custom, and among semicolons only if no column mixes them with 900. */
static rc_status check_marks(const reader *in) {
  const mark_evidence *seen = &in->marks;
  if (!seen->mark || seen->is_decimal) return RC_OK;
  const bool semicolons = in->layout.separator == ';' && in->layout.width > 1;
  const bool mixed = memchr(in->forms, HAS_MARKED | HAS_PLAIN, in->chosen.count);
  RC_REQUIRE(semicolons ? !mixed : seen->mark == '.', RC_BAD_INPUT,
             "%s:%zu: the '%c' in '%.*s' may mark decimals or thousands; save the table with "
             "decimal points, commas between cells and no thousands marks",
             in->path, seen->line, seen->mark, RC_SHOWN(seen->cell));
  return RC_OK;
}

static rc_status refuse_width(rc_piece text, int cells, int width) {
  bool open_quote = false;
  for (const char *at = text.start; at < text.end; at++) open_quote ^= *at == '"';
  RC_REQUIRE(!open_quote, RC_BAD_INPUT, "a quote is not closed; a cell may not span lines");
  return RC_FAIL(RC_BAD_INPUT,
                 "the row has %d cell%s, but the table has %d column%s; start a note with #", cells,
                 cells == 1 ? "" : "s", width, width == 1 ? "" : "s");
}

static rc_status check_shape(const reader *in, rc_piece text) {
  const rc_row *row = &in->row;
  const int width = in->layout.width;
  if (row->filled > width || row->count < width) return refuse_width(text, row->filled, width);
  for (int i = 0; i < in->blank.count; i++)
    RC_REQUIRE(is_empty(row, in->blank.columns[i]), RC_BAD_INPUT,
               "column %d has a gap in the rows above, from line %zu", in->blank.columns[i] + 1,
               in->layout.first.number);
  return RC_OK;
}

static rc_status make_room(reader *in, rc_table *table) {
  const size_t most = RC_MAX_TABLE_VALUES / table->columns;
  if (table->rows < in->room) return RC_OK;
  RC_REQUIRE(table->rows < most, RC_BAD_INPUT, "a table may have at most %zu numbers",
             RC_MAX_TABLE_VALUES);
  in->room = RC_MIN(2 * in->room + 4, most);
  RC_RESIZE(table->values, in->room * table->columns);
  return RC_OK;
}

static rc_status read_row(reader *in, const rc_line *line, rc_table *table) {
  RC_TRY(rc_row_split(line->text, in->layout.separator, &in->row));
  RC_TRY(check_shape(in, line->text));
  RC_TRY(make_room(in, table));
  double *values = table->values + table->rows * table->columns;
  for (int i = 0; i < table->columns; i++) {
    const rc_piece cell = in->row.cells[in->chosen.columns[i]];
    char mark;
    if (!rc_cell_number(cell, &values[i], &mark))
      return refuse_cell(in, in->chosen.columns[i], !table->rows);
    RC_TRY(note_mark(&in->marks, mark, cell, line->number));
    in->forms[i] |= mark ? HAS_MARKED : HAS_PLAIN;
  }
  table->rows++;
  return RC_OK;
}

/* A summary below a labelled table would pass for one more sample. */
static bool is_summary(const rc_row *row) {
  static const char *const words[] = {"total", "totals", "total:", "sum", "mean", "average"};
  for (int i = 0; i < RC_COUNT(words); i++)
    if (rc_cell_is(row->cells[0], words[i])) return true;
  return false;
}

static rc_status read_rows(reader *in, rc_table *table) {
  size_t blank_line = 0, last_line = 0;
  rc_line line = in->layout.first;
  do {
    if (line.kind == RC_LINE_BLANK && !blank_line) blank_line = line.number;
    if (line.kind != RC_LINE_CONTENT) continue;
    const rc_status status = read_row(in, &line, table);
    RC_REQUIRE(status == RC_OK, status, "%s:%zu: %s", in->path, line.number, rc_error_message());
    RC_REQUIRE(!blank_line || in->layout.width - in->blank.count > 1, RC_BAD_INPUT,
               "%s:%zu: a blank line within a single column is a gap; fill it in or remove it",
               in->path, blank_line);
    last_line = line.number;
  } while (rc_line_next(&line));
  RC_REQUIRE(!is_summary(&in->row), RC_BAD_INPUT,
             "%s:%zu: the row '%.*s' looks like a summary; remove it, or start it with #", in->path,
             last_line, RC_SHOWN(in->row.cells[0]));
  return check_marks(in);
}

rc_status rc_table_read_text(const char *path, const char *columns, rc_table *table) {
  RC_AUTO char *text = NULL;
  RC_SCOPED(release_reader) reader in = {.path = path};
  RC_TRY(rc_text_read(path, RC_MAX_TABLE_BYTES, &text));
  const bool wants_several = columns && (strchr(columns, ',') || !strcmp(columns, "2"));
  RC_TRY(rc_table_layout_find(path, text, wants_several, &in.layout));
  if (in.layout.names[0].start) RC_TRY_IN(split_names(&in, in.layout.names[0]), path);
  RC_TRY_IN(columns ? choose_named(&in, columns) : choose_all(&in), path);
  table->columns = in.chosen.count;
  RC_ALLOCATE(in.forms, table->columns);
  RC_TRY(copy_names(&in, table));
  return read_rows(&in, table);
}
