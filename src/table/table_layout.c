/* Finds the commonest kind of line with numbers, where the block of such rows starts, and the
 * header above it. Each separator is tried, and the one that explains the file best is taken. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "table/table_parts.h"

enum { SAMPLE_LINES = 128, NUMERIC = -1, DATE = 6, MOST_PREAMBLE_ROWS = 5 };

/* Lines from all over the file, so that no preamble or footer outweighs the rows. */
typedef struct {
  int count;
  rc_line lines[SAMPLE_LINES];
} sample;

static void take_sample(const char *text, sample *some) {
  size_t seen = 0, stride = 1;
  for (rc_line line = {.text.start = text}; rc_line_next(&line);) {
    if (line.kind != RC_LINE_CONTENT || seen++ & (stride - 1)) continue;
    some->lines[some->count++] = line;
    if (some->count < SAMPLE_LINES) continue;
    some->count /= 2;
    stride *= 2;
    for (size_t i = 0; i < SAMPLE_LINES / 2; i++) some->lines[i] = some->lines[2 * i];
  }
}

/* NUMERIC, or else 0 without digits; dates differ only in whether a word leads. */
static int form_of(rc_piece cell) {
  int runs = 0, has_letters = 0;
  double value;
  char mark;
  if (rc_cell_number(cell, &value, &mark)) return NUMERIC;
  for (const char *at = cell.start; at < cell.end && runs < 3; at++) {
    runs += isdigit((unsigned char)*at) && (at == cell.start || !isdigit((unsigned char)at[-1]));
    has_letters |= isalpha((unsigned char)*at) != 0;
  }
  return runs > 2 ? DATE + (isalpha((unsigned char)*cell.start) != 0)
         : runs   ? 2 * runs + has_letters
                  : 0;
}

bool rc_label_fits(const rc_table_layout *layout, const rc_row *row) {
  const rc_piece label = rc_cell(row, layout->label), usual = layout->typical.cells[layout->label];
  /* Most labels differ only in their digits, which is quick to see. */
  const char *a = label.start, *b = usual.start;
  while (a < label.end && b < usual.end &&
         (*a == *b || (*a - (unsigned)'0' < 10 && *b - (unsigned)'0' < 10)))
    a++, b++;
  if (!layout->form || (a == label.end && b == usual.end) || form_of(label) == layout->form)
    return true;
  const rc_cell_kind kind = rc_kind(row, layout->label);
  return layout->form == NUMERIC &&
         (kind == RC_CELL_MISSING || kind == RC_CELL_GROUPED || (!kind && !layout->is_ordered));
}

bool rc_resembles_row(const rc_table_layout *layout, const rc_row *row) {
  const rc_cell_counts has = rc_count_cells(row);
  if (layout->form > 0)
    return rc_label_fits(layout, row) &&
           (row->count >= layout->has.width || has.words <= layout->has.words);
  if (!layout->form)
    return row->count >= layout->has.width && (has.values || row->filled <= layout->has.width);
  return rc_kind(row, layout->label) != RC_CELL_WORD && has.words <= has.values + layout->has.words;
}

bool rc_counts_columns(const rc_row *row, int start) {
  for (int i = start; i < row->filled; i++) {
    char name[16];
    const int length = snprintf(name, sizeof name, "%d", i - start);
    const rc_piece cell = row->cells[i];
    if (cell.end - cell.start != length || strncmp(cell.start, name, length) != 0) return false;
  }
  return row->filled > start;
}

/* Names go on into HDF5, JSON and CSV, so bytes that are not UTF-8 become '?'. */
rc_status rc_copy_names(const rc_row *header, bool skips_first, int columns, rc_table *names) {
  RC_ALLOCATE(names->names, columns);
  names->columns = columns;
  for (int i = 0; i < columns; i++) {
    const rc_piece cell = rc_cell(header, i - skips_first);
    char *to = names->names[i] = strndup(cell.start, cell.end - cell.start);
    RC_REQUIRE(to, RC_FAILED, "out of memory");
    for (const char *from = to; *from;) {
      if (from[0] == '"' && from[1] == '"') from++;
      const int length = rc_printable_length(from);
      if (!length) *to++ = *from == '\n' ? ' ' : '?';
      memmove(to, from, length);
      to += length;
      from += RC_MAX(length, 1);
    }
    *to = 0;
  }
  return RC_OK;
}

/* Labels tell rows from footers only if nearly all have one form. */
static rc_status find_labels(const sample *some, rc_table_layout *layout, rc_row *row) {
  const rc_row *typical = &layout->typical;
  while (!rc_kind(typical, layout->label)) layout->label++;
  for (int i = typical->filled; i--;)
    if (form_of(typical->cells[i]) >= DATE && rc_kind(typical, i) < RC_CELL_GROUPED)
      layout->label = i;
  layout->form = rc_kind(typical, layout->label) == RC_CELL_GROUPED
                     ? NUMERIC
                     : form_of(typical->cells[layout->label]);
  int fitting = 0, odd = 0, pending = 0, rises = 0, falls = 0;
  double last = 0, value = 0;
  for (const rc_line *line = some->lines; line < some->lines + some->count; line++, last = value) {
    RC_TRY(rc_row_split(line->text, layout->separator, row));
    const int form = form_of(rc_cell(row, layout->label));
    if (rc_kind(row, layout->has.width - 1) < RC_CELL_GROUPED) continue;
    if (form != layout->form) {
      const bool may_be_footer = fitting && (!form || layout->form >= DATE);
      odd += form && !may_be_footer;
      pending += may_be_footer; /* odd only if rows follow */
      continue;
    }
    value = strtod(row->cells[layout->label].start, NULL);
    rises += fitting && value > last;
    falls += fitting++ && value < last;
    odd += pending;
    pending = 0;
  }
  layout->is_ordered = !rises || !falls;
  if (layout->form > 0 && 10 * odd > fitting && (layout->form < DATE || odd > 10)) layout->form = 0;
  return RC_OK;
}

/* Of equally common kinds of line, the last with most numbers and fewest words is taken. */
static rc_status find_typical(const sample *some, rc_table_layout *layout, rc_row *row) {
  rc_cell_counts has[SAMPLE_LINES];
  int cells[SAMPLE_LINES], forms[SAMPLE_LINES], best = -1, most = 1;
  for (int i = 0; i < some->count; i++) {
    RC_TRY(rc_row_split(some->lines[i].text, layout->separator, row));
    has[i] = rc_count_cells(row);
    cells[i] = row->count;
    forms[i] = form_of(rc_cell(row, 0));
    int alike = 0;
    for (int j = 0; has[i].numbers && j <= i; j++)
      alike +=
          cells[i] == cells[j] && forms[i] == forms[j] && !memcmp(has + i, has + j, sizeof *has);
    if (alike < most ||
        (alike == most && has[i].numbers - has[i].words < layout->has.numbers - layout->has.words &&
         best >= 0))
      continue;
    most = alike;
    layout->has = has[best = i];
  }
  if (best < 0) return RC_OK;
  for (int i = 0; i < some->count; i++)
    layout->explained +=
        has[i].numbers && (has[i].width == has[best].width || cells[i] == cells[best]);
  RC_TRY(rc_row_split(some->lines[best].text, layout->separator, &layout->typical));
  return find_labels(some, layout, row);
}

static bool is_sound(const rc_table_layout *layout, const rc_row *row) {
  for (int i = 0; i < layout->has.width; i++)
    if (rc_kind(&layout->typical, i) >= RC_CELL_GROUPED && rc_kind(row, i) < RC_CELL_GROUPED)
      return false;
  return rc_label_fits(layout, row);
}

static bool has_names(const rc_row *row, const char *columns) {
  RC_SCOPED(rc_table_release) rc_table header = {0};
  RC_AUTO int *chosen = rc_allocate(row->count + 1, sizeof *chosen);
  int count;
  return chosen && rc_copy_names(row, false, row->count, &header) == RC_OK &&
         rc_choose_columns(columns, (const char *const *)header.names, row->count, chosen,
                           &count) == RC_OK;
}

/* Units stand in brackets, or have a dash for a column without any. */
static bool gives_units(const rc_row *row) {
  int bracketed = 0;
  for (const rc_piece *cell = row->cells; cell < row->cells + row->filled; cell++) {
    if (cell->end - cell->start == 1 && *cell->start == '-') return true;
    bracketed += cell->start == cell->end || strchr("([", *cell->start);
  }
  return row->filled && bracketed == row->filled;
}

typedef enum { TITLE, UNITS, HEADER, NAMED_HEADER, FAULTY_ROW, SOUND_ROW } role;

static role role_of(const rc_table_layout *layout, const rc_line *line, const rc_row *row,
                    const char *names) {
  if (is_sound(layout, row)) return SOUND_ROW;
  const rc_cell_counts has = rc_count_cells(row);
  const rc_line *header = &layout->header;
  /* Among blanks, a name more than there are columns may be a name of two words. */
  const bool spans = rc_kind(row, layout->has.width - 1) &&
                     (layout->separator != ' ' || row->filled == layout->typical.filled);
  if (spans && names && has_names(row, names)) return NAMED_HEADER;
  if (spans && rc_counts_columns(row, 1) && (!rc_kind(row, 0) || !rc_label_fits(layout, row)))
    return HEADER;
  if (layout->form > 0 && rc_label_fits(layout, row) && !has.words) return FAULTY_ROW;
  if (header->number && !has.numbers && gives_units(row)) return UNITS;
  if (!spans || has.numbers || has.words <= layout->has.words + (has.values > 0))
    return rc_resembles_row(layout, row) ? FAULTY_ROW : TITLE;
  /* Words below a header, with no date or number to show that they are no faulty row. */
  const bool is_doubtful =
      layout->typical.filled == 1
          ? (!names || form_of(line->text)) && header->number &&
                !memchr(header->text.start, ' ', header->text.end - header->text.start)
          : !layout->form && (layout->separator != ' ' || layout->has.numbers == 1);
  if (is_doubtful && header->number && header->number + 1 == line->number) return FAULTY_ROW;
  return layout->is_named ? UNITS : HEADER;
}

/* Goes down to the first sound row, or, if `names` are wanted, to the first below those. */
static rc_status find_top(const char *text, const char *names, rc_table_layout *layout,
                          rc_row *row) {
  rc_line line = {.text.start = text}, above = {0}, comment = {0};
  layout->header = layout->first = above;
  for (int passed = 0; passed <= MOST_PREAMBLE_ROWS && rc_line_next(&line);) {
    if (line.kind == RC_LINE_BLANK) continue;
    rc_line bare = line;
    if (line.kind == RC_LINE_COMMENT) { /* NumPy writes its header so */
      bare.text.start += strspn(line.text.start, " \t");
      bare.text.start += bare.text.start[1] != layout->separator || isblank(layout->separator);
    }
    RC_TRY(rc_row_split(bare.text, layout->separator, row));
    const role found = role_of(layout, &line, row, names);
    if (found == NAMED_HEADER || (found == HEADER && line.kind == RC_LINE_CONTENT)) {
      layout->header = bare;
      layout->is_named = found == NAMED_HEADER;
      layout->first.number = 0;
    } else if (line.kind == RC_LINE_COMMENT) {
      comment = found == HEADER ? bare : (rc_line){0};
    } else if (found >= FAULTY_ROW) {
      if (!layout->first.number) layout->first = line, layout->above = above;
      if (found == SOUND_ROW && (!names || layout->is_named)) break;
      passed += found == SOUND_ROW;
    } else if (!layout->header.number) {
      layout->first.number = comment.number = 0;
    }
    if (line.kind == RC_LINE_CONTENT) above = line;
  }
  if (!layout->header.number && comment.number < layout->first.number) layout->header = comment;
  return RC_OK;
}

static rc_status try_separator(const char *text, const sample *some, const char *columns,
                               rc_table_layout *layout) {
  RC_SCOPED(rc_row_release) rc_row row = {0};
  RC_TRY(find_typical(some, layout, &row));
  if (!layout->explained) return RC_OK;
  if (columns && columns[strspn(columns, "0123456789, ")])
    RC_TRY(find_top(text, columns, layout, &row));
  layout->is_named &= layout->first.number > 0;
  return layout->is_named ? RC_OK : find_top(text, NULL, layout, &row);
}

static bool has_header(const rc_table_layout *layout) {
  return layout->header.number && layout->header.kind == RC_LINE_CONTENT;
}

/* Commas cut 1,25 300,5 into what looks like a number with a thousands mark. */
static bool has_only_numbers(const rc_table_layout *layout) {
  for (int i = 0; layout->separator == ',' && i < layout->has.width; i++)
    if (rc_kind(&layout->typical, i) == RC_CELL_GROUPED) return false;
  return !layout->has.words && layout->has.values == layout->has.numbers;
}

/* Whether `a` beats `b`, whose separator is the less likely to stand within a cell. */
static bool is_better(const rc_table_layout *a, const rc_table_layout *b) {
  if (!a->explained || 2 * a->explained > 3 * b->explained || 2 * b->explained > 3 * a->explained)
    return a->explained > b->explained;
  if (a->is_named != b->is_named) return a->is_named;
  if (has_only_numbers(a) != has_only_numbers(b)) return has_only_numbers(a);
  /* Beside a single column, a remark needs more than a space, or "240 rows" would be a row. */
  if (has_only_numbers(a) && a->has.width == b->has.width && a->explained != b->explained &&
      (a->separator != ' ' || a->has.width > 1))
    return a->explained > b->explained;
  if (b->typical.count == 1) return a->has.width > 1 && (has_header(a) || !has_header(b));
  return has_header(a) && !has_header(b) && a->has.numbers >= b->has.numbers &&
         b->separator != ';' && (b->separator != '\t' || has_only_numbers(a));
}

/* Rows such as 1,5 are two whole numbers, or one with a decimal comma. */
static rc_status is_one_column(const sample *some, const rc_table_layout *one,
                               const rc_table_layout *two, bool *answer) {
  bool padded = false, bare = false, rising = true, falling = true; /* as in 1,05 and 1 */
  long last = -1, start = 0, least_step = 0;
  for (const rc_line *line = some->lines; line < some->lines + some->count; line++) {
    if (line->number < one->first.number || isalpha((unsigned char)*line->text.start)) continue;
    char *end;
    const long whole = strtol(line->text.start, &end, 10);
    bare |= end == line->text.end;
    padded |= end[0] == ',' && end[1] == '0' && isdigit((unsigned char)end[2]);
    rising &= whole > last;
    falling &= whole >= 0 && (last < 0 || whole < last);
    if (last < 0) start = whole;
    if (rising || falling)
      least_step |= last >= 0 && labs(whole - last) <= (long)(line->number - line[-1].number);
    last = whole;
  }
  const bool counts = (rising || falling) && (start <= 1 || least_step);
  const bool hints_one = bare || (has_header(one) && !has_header(two));
  const bool hints_two = has_header(two) || counts;
  *answer = padded ? !has_header(two) : hints_one;
  RC_REQUIRE(padded || hints_one != hints_two, RC_BAD_INPUT,
             "'%.*s' may be two columns, or one number with a decimal comma; add a header that "
             "names each column, or write decimal points",
             RC_SHOWN(two->first.text));
  return RC_OK;
}

enum { SEMICOLON, TAB, COMMA, BLANKS, SEPARATOR_COUNT };

static rc_status choose(const sample *some, rc_table_layout *tried, const char *columns,
                        rc_table_layout **best) {
  rc_table_layout *whole = tried + SEMICOLON, *comma = tried + COMMA, *blanks = tried + BLANKS;
  for (int i = 1; i < SEPARATOR_COUNT; i++)
    if (is_better(tried + i, *best)) *best = tried + i;
  if (whole->typical.count == 1 && comma->typical.count == 2 && comma->has.numbers == 2 &&
      whole->is_named == comma->is_named && 2 * whole->explained >= comma->explained &&
      rc_kind(&whole->typical, 0) == RC_CELL_NUMBER) {
    bool is_one = false;
    if (!columns || (!strchr(columns, ',') && strcmp(columns, "2") != 0))
      RC_TRY(is_one_column(some, whole, comma, &is_one));
    *best = is_one ? whole : comma;
  }
  if (*best != comma || has_header(comma) || has_only_numbers(comma)) return RC_OK;
  for (int i = 0; i < blanks->has.width; i++) {
    double value;
    char mark;
    RC_REQUIRE(!rc_cell_number(blanks->typical.cells[i], &value, &mark) || mark != ',',
               RC_BAD_INPUT,
               "the commas in '%.*s' may be separators or decimal commas; add a header that names "
               "each column",
               RC_SHOWN(comma->first.text));
  }
  return RC_OK;
}

rc_status rc_table_layout_find(const char *path, const char *text, const char *columns,
                               rc_table_layout *layout) {
  sample some = {0};
  take_sample(text, &some);
  RC_REQUIRE(some.count, RC_BAD_INPUT, "%s is empty: it has no rows of numbers", path);
  rc_table_layout tried[] = {
      {.separator = ';'}, {.separator = '\t'}, {.separator = ','}, {.separator = ' '}};
  rc_table_layout *best = tried;
  rc_status status = RC_OK;
  for (int i = 0; i < SEPARATOR_COUNT && status == RC_OK; i++)
    status = try_separator(text, &some, columns, tried + i);
  if (status == RC_OK) status = choose(&some, tried, columns, &best);
  *layout = *best;
  for (int i = 0; i < SEPARATOR_COUNT; i++)
    if (tried + i != best) rc_row_release(&tried[i].typical);
  RC_REQUIRE(status == RC_OK, status, "%s:%zu: %s", path, RC_MAX(layout->first.number, 1),
             rc_error_message());
  RC_REQUIRE(layout->first.number, RC_BAD_INPUT,
             "%s has no rows of numbers, but lines such as '%.*s'; cells are separated by commas, "
             "semicolons, tabs or spaces",
             path, RC_SHOWN(some.lines[some.count / 2].text));
  return RC_OK;
}
