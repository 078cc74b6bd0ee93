/* Finds, from a table's first lines, its separator, its header and its first row of data. In doubt
 * a line counts as data: if it is none, that gives a message, whereas a title vanishes silently. */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "rc/memory.h"
#include "store/table_parts.h"

enum { SAMPLE_LINES = 400, FEWEST_LINES = 16, SAMPLE_BYTES = 1 << 20 };

/* What a line holds under one separator. */
typedef struct {
  rc_line line;
  rc_piece comment_above;
  int count, filled;
  int numbers, values, names; /* values include the numbers; empty cells are neither */
  bool has_decimal_comma, all_bracketed;
} census;

/* The first lines under one separator. */
typedef struct {
  char separator;
  int line_count;
  census lines[SAMPLE_LINES];
  census typical; /* row of data */
  int support;    /* numbers in rows of the typical width */
  int header, first;
} reading;

static void take_sample(const char *text, reading *sample) {
  rc_piece comment = {0};
  size_t bytes = 0;
  for (rc_line line = {.text.start = text}; rc_line_next(&line);) {
    if (line.kind == RC_LINE_COMMENT) comment = line.text;
    if (line.kind != RC_LINE_CONTENT) continue;
    sample->lines[sample->line_count++] = (census){.line = line, .comment_above = comment};
    comment = (rc_piece){0};
    bytes += line.text.end - line.text.start;
    if (sample->line_count >= (bytes > SAMPLE_BYTES ? FEWEST_LINES : SAMPLE_LINES)) return;
  }
}

static rc_status count_cells(rc_piece text, char separator, census *line) {
  RC_SCOPED(rc_row_release) rc_row row = {0};
  RC_TRY(rc_row_split(text, separator, &row));
  line->count = row.count;
  line->filled = row.filled;
  line->all_bracketed = true;
  for (int i = 0; i < row.filled; i++) {
    const rc_piece cell = row.cells[i];
    if (cell.start == cell.end) continue;
    double value;
    char mark;
    const bool is_number = rc_cell_number(cell, &value, &mark);
    const bool is_value = is_number || rc_cell_resembles_value(cell);
    line->numbers += is_number;
    line->values += is_value;
    line->names += !is_value;
    line->has_decimal_comma |= is_number && mark == ',';
    line->all_bracketed &= *cell.start == '(' || *cell.start == '[';
  }
  return RC_OK;
}

/* The commonest kind of line with numbers; of equally common ones, the last with most numbers. */
static void find_typical(reading *table) {
  const census *end = table->lines + table->line_count;
  int most = 1;
  for (const census *line = table->lines; line < end; line++) {
    int alike = 0;
    for (const census *other = table->lines; line->numbers && other < end; other++)
      alike += other->filled == line->filled && other->numbers == line->numbers;
    if (alike < most || (alike == most && line->numbers < table->typical.numbers)) continue;
    most = alike;
    table->typical = *line;
  }
  for (const census *line = table->lines; line < end; line++)
    if (line->filled == table->typical.filled || line->count == table->typical.count)
      table->support += line->numbers;
}

static bool fits(const census *line, const census *typical) {
  return line->filled >= typical->filled && line->filled <= typical->count;
}

static bool may_be_header(const census *line, const census *typical) {
  return fits(line, typical) && !line->numbers && line->names > typical->names + (line->values > 0);
}

static bool may_be_data(const census *line, const census *typical) {
  const bool has_width = line->count >= typical->filled && line->filled <= typical->count;
  if (has_width && typical->filled > 1 && line->filled > 1)
    return line->values || line->names <= typical->names;
  return line->values >= line->names;
}

/* Whether what looks like a header is rather a faulty row, directly below the true header. */
static bool is_faulty_row(const reading *table, const census *line) {
  const census *above = line - 1, *typical = &table->typical;
  if (line->all_bracketed || !may_be_header(above, typical) || above->names < line->names ||
      above->line.number + 1 != line->line.number)
    return false;
  /* A label with words in place of its numbers; but any title has words between blanks. */
  if (typical->filled > 1)
    return typical->names && (table->separator != ' ' || typical->numbers == 1);
  const rc_piece name = above->line.text;
  const bool is_one_word = !memchr(name.start, ' ', name.end - name.start);
  return is_one_word || rc_cell_mentions_number(line->line.text);
}

static void find_header(reading *table) {
  const census *lines = table->lines, *typical = &table->typical;
  int sound = 0; /* the first line that is data beyond doubt */
  while (!fits(&lines[sound], typical) || lines[sound].numbers < typical->numbers) sound++;
  int header = sound - 1;
  while (header >= 0 && !may_be_header(&lines[header], typical)) header--;
  table->header = header;
  table->first = header + 1;
  while (table->first < sound && !may_be_data(&lines[table->first], typical)) table->first++;
  if (header > 0 && is_faulty_row(table, &lines[header])) {
    table->first = header;
    table->header = header - 1;
  }
}

static rc_status try_separator(const char *path, char separator, reading *table) {
  table->separator = separator;
  for (census *line = table->lines; line < table->lines + table->line_count; line++)
    RC_TRY_IN(count_cells(line->line.text, separator, line), path);
  find_typical(table);
  if (table->support) find_header(table);
  return RC_OK;
}

/* Rows of numbers alone say most, and a header of their width next. */
static int merit(const reading *table) {
  const census *typical = &table->typical;
  if (!table->support) return -1;
  return 2 * (!typical->names && typical->values == typical->numbers) +
         (table->header >= 0 && typical->filled > 1);
}

/* Whether `a` beats `b`, whose separator is the less likely to stand within a cell. */
static bool is_better(const reading *a, const reading *b) {
  /* A reading that explains only a few stray lines has no merit. */
  if (a->support > 8 * b->support || b->support > 8 * a->support) return a->support > b->support;
  if (merit(a) >= 2 || b->typical.filled < 2)
    return merit(a) != merit(b) ? merit(a) > merit(b) : a->support > b->support;
  /* Both find several columns, and `a` finds text among them: only a header can speak for it. */
  return merit(a) > merit(b) && a->header >= 0 && 2 * a->support > b->support &&
         b->lines[a->header].filled < b->typical.filled &&
         (a->separator == ',' || (b->separator == ',' && a->typical.has_decimal_comma));
}

/* Whether the lines start with sizes or an index: in order, from 0 or 1 or with a step of 1. */
static bool starts_with_counter(const reading *table) {
  bool rising = true, falling = true, counts = false;
  double last = -1;
  for (int i = table->first; i < table->line_count; i++) {
    if (!table->lines[i].numbers) continue;
    const double whole = (double)strtoll(table->lines[i].line.text.start, NULL, 10);
    if (whole < 0) return false;
    rising &= whole > last;
    falling &= last < 0 || whole < last;
    counts |= last < 0 ? whole <= 1 : fabs(whole - last) == 1;
    last = whole;
  }
  return counts && (rising || falling);
}

/* Rows such as 1,5 are two whole numbers, or one with a decimal comma. */
static rc_status is_one_column(const char *path, const reading *one, const reading *two,
                               bool wants_several, bool *answer) {
  bool padded = false, bare = false; /* as in 1,05 and 1 */
  for (int i = one->first; i < one->line_count; i++) {
    const rc_piece text = one->lines[i].line.text;
    const char *comma = memchr(text.start, ',', text.end - text.start);
    bare |= one->lines[i].numbers && !comma;
    padded |= comma && comma[1] == '0' && isdigit((unsigned char)comma[2]);
  }
  const bool two_names = two->header >= 0 && two->header == two->first - 1;
  const bool hints_one = bare || (one->header >= 0 && !two_names);
  const bool hints_two = two_names || starts_with_counter(one);
  *answer = !wants_several && (padded ? !two_names : hints_one && !hints_two);
  RC_REQUIRE(wants_several || padded || hints_one != hints_two, RC_BAD_INPUT,
             "%s:%zu: '%.*s' may be two columns, or one number with a decimal comma; add a header "
             "that names each column, or write decimal points",
             path, two->typical.line.number, RC_SHOWN(two->typical.line.text));
  return RC_OK;
}

enum { SEMICOLON, TAB, COMMA, BLANKS, SEPARATOR_COUNT };

static rc_status choose(const char *path, const reading *readings, bool wants_several,
                        const reading **best) {
  *best = readings;
  for (int i = 1; i < SEPARATOR_COUNT; i++)
    if (is_better(&readings[i], *best)) *best = &readings[i];
  const reading *whole = &readings[SEMICOLON], *comma = &readings[COMMA],
                *blanks = &readings[BLANKS];
  if (*best == comma && comma->typical.count == 2 && whole->typical.count == 1 &&
      2 * whole->support >= comma->support) {
    bool one_column;
    RC_TRY(is_one_column(path, whole, comma, wants_several, &one_column));
    if (one_column) *best = whole;
  }
  RC_REQUIRE((*best != comma && *best != blanks) || merit(comma) || merit(blanks) ||
                 !blanks->typical.has_decimal_comma,
             RC_BAD_INPUT,
             "%s:%zu: the commas in '%.*s' may be separators or decimal commas; add a header that "
             "names each column",
             path, blanks->typical.line.number, RC_SHOWN(blanks->typical.line.text));
  return RC_OK;
}

/* Without a header, the names may stand in a comment, as NumPy writes them, or lack the first. */
static rc_status find_other_names(const char *path, const reading *table, rc_table_layout *layout) {
  const census *first = &table->lines[table->first], *typical = &table->typical;
  rc_piece comment = first->comment_above;
  if (comment.start) {
    census line = {0};
    comment.start += strspn(comment.start, " \t");
    if (comment.start[1] != table->separator || isblank(table->separator)) comment.start++;
    RC_TRY_IN(count_cells(comment, table->separator, &line), path);
    if (may_be_header(&line, typical)) layout->names[0] = comment;
    return RC_OK;
  }
  if (!table->first || first[-1].line.number + 1 != first->line.number) return RC_OK;
  const census *above = first - 1;
  layout->names_skip_first = above->filled == typical->filled - 1 &&
                             *above->line.text.start == '"' && *first->line.text.start == '"';
  if (layout->names_skip_first) layout->names[0] = above->line.text;
  RC_REQUIRE(layout->names_skip_first || table->separator == ' ' || above->filled < 2 ||
                 above->values || fits(above, typical),
             RC_BAD_INPUT,
             "%s:%zu: the header has %d names, but the rows have %d cells; start a title with #",
             path, above->line.number, above->filled, typical->filled);
  return RC_OK;
}

static rc_status describe(const char *path, const reading *table, rc_table_layout *layout) {
  *layout = (rc_table_layout){.separator = table->separator,
                              .width = table->typical.filled,
                              .first = table->lines[table->first].line};
  if (table->header < 0) return find_other_names(path, table, layout);
  const census *header = &table->lines[table->header];
  layout->width = header->filled;
  layout->names[0] = header->line.text;
  /* The line may give units, below the names. In a single column it might be a faulty row. */
  if (table->header && may_be_header(header - 1, &table->typical) &&
      (layout->width > 1 || header->all_bracketed)) {
    layout->names[header->all_bracketed] = header->line.text;
    layout->names[!header->all_bracketed] = header[-1].line.text;
  }
  return RC_OK;
}

rc_status rc_table_layout_find(const char *path, const char *text, bool wants_several,
                               rc_table_layout *layout) {
  RC_AUTO reading *readings = NULL;
  RC_ALLOCATE(readings, SEPARATOR_COUNT);
  take_sample(text, readings);
  RC_REQUIRE(readings->line_count, RC_BAD_INPUT, "%s is empty: it has no rows of numbers", path);
  const char separators[] = {[SEMICOLON] = ';', [TAB] = '\t', [COMMA] = ',', [BLANKS] = ' '};
  for (int i = 1; i < SEPARATOR_COUNT; i++) readings[i] = readings[0];
  for (int i = 0; i < SEPARATOR_COUNT; i++)
    RC_TRY(try_separator(path, separators[i], &readings[i]));
  const reading *best;
  RC_TRY(choose(path, readings, wants_several, &best));
  const rc_line *last = &best->lines[best->line_count - 1].line;
  RC_REQUIRE(best->support, RC_BAD_INPUT,
             "%s has no rows of numbers up to line %zu, which is '%.*s'; cells are separated by "
             "commas, semicolons, tabs or spaces",
             path, last->number, RC_SHOWN(last->text));
  return describe(path, best, layout);
}
