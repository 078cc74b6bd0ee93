/* Lines, their cells, and what a cell holds. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "rc/memory.h"
#include "rc/text.h"
#include "store/table_parts.h"

static const char *const spreadsheet_errors[] = {"#N/A",  "#DIV/0!", "#VALUE!", "#NUM!",
                                                 "#REF!", "#NAME?",  "#NULL!",  "#NV"};

static bool starts_with_spreadsheet_error(const char *text) {
  for (int i = 0; i < RC_COUNT(spreadsheet_errors); i++) {
    const size_t length = strlen(spreadsheet_errors[i]);
    if (!strncmp(text, spreadsheet_errors[i], length) && !isalnum((unsigned char)text[length]))
      return true;
  }
  return false;
}

bool rc_line_next(rc_line *line) {
  const char *start = line->text.start;
  if (line->number) start = line->text.end + (*line->text.end != 0);
  if (!*start) return false;
  line->text = (rc_piece){start, strchrnul(start, '\n')};
  line->number++;
  line->kind = RC_LINE_CONTENT;
  if (isdigit((unsigned char)*start) || *start == '-') return true;
  const char *first = start + strspn(start, " \t");
  /* A spreadsheet's blank row keeps its separators; "" alone is one empty cell. */
  const bool lone_quotes = *first == '"' && line->text.end - first == 2;
  if (start + strspn(start, " \t,;\"\f\x1A\xC2\xA0") == line->text.end && !lone_quotes)
    line->kind = RC_LINE_BLANK;
  else if (*first == '%' || (*first == '#' && !starts_with_spreadsheet_error(first)))
    line->kind = RC_LINE_COMMENT;
  return true;
}

/* The bytes of padding at `at`: a space, a no-break space, or a tab that separates nothing. */
static int padding(const char *at, const char *end, char separator) {
  if (at >= end) return 0;
  if (*at == ' ' || (*at == '\t' && separator != '\t')) return 1;
  return at[0] == '\xC2' && at[1] == '\xA0' && end - at >= 2 ? 2 : 0;
}

static const char *skip_padding(const char *at, const char *end, char separator) {
  for (int step; (step = padding(at, end, separator));) at += step;
  return at;
}

static rc_piece trimmed(rc_piece cell) {
  cell.start = skip_padding(cell.start, cell.end, 0);
  while (cell.end > cell.start) {
    if (padding(cell.end - 1, cell.end, 0))
      cell.end--;
    else if (cell.end - cell.start >= 2 && padding(cell.end - 2, cell.end, 0) == 2)
      cell.end -= 2;
    else
      break;
  }
  return cell;
}

static const char *find_separator(const char *at, const char *end, char separator) {
  if (separator == ' ') {
    while (at < end && *at != ' ' && *at != '\t') at++;
    return at;
  }
  const char *found = memchr(at, separator, end - at);
  return found ? found : end;
}

/* Reads the cell at `at`, and returns the separator after it. Unpaired quotes are plain text. */
static const char *read_cell(const char *at, const char *end, char separator, rc_piece *cell) {
  if (at < end && (*at == '"' || *at == '\'')) {
    const char *close = at + 1;
    while (close < end && (*close != *at || close[1] == *at)) close += *close == *at ? 2 : 1;
    const char *next = close < end ? find_separator(close, end, separator) : NULL;
    if (next && skip_padding(close + 1, next, separator) == next) {
      *cell = trimmed((rc_piece){at + 1, close});
      return next;
    }
  }
  const char *next = find_separator(at, end, separator);
  *cell = trimmed((rc_piece){at, next});
  return next;
}

static rc_status make_room(rc_row *row) {
  RC_REQUIRE(row->count < RC_MAX_COLUMNS, RC_BAD_INPUT, "a row may have at most %d cells",
             RC_MAX_COLUMNS);
  if (row->count < row->room) return RC_OK;
  row->room = 2 * row->room + 16;
  RC_RESIZE(row->cells, row->room);
  return RC_OK;
}

/* " # " starts a comment, unless a quote before it might enclose it. */
static const char *end_of_cells(rc_piece text) {
  const size_t length = text.end - text.start;
  const char *comment =
      memchr(text.start, '#', length) ? memmem(text.start, length, " # ", 3) : NULL;
  return comment && !memchr(text.start, '"', comment - text.start) ? comment : text.end;
}

rc_status rc_row_split(rc_piece text, char separator, rc_row *row) {
  const char *end = end_of_cells(text);
  row->count = row->filled = 0;
  for (const char *at = text.start; at <= end; at++) {
    at = skip_padding(at, end, separator);
    if (at == end && separator == ' ') break;
    RC_TRY(make_room(row));
    rc_piece *cell = &row->cells[row->count++];
    at = read_cell(at, end, separator, cell);
    if (cell->end > cell->start) row->filled = row->count;
  }
  return RC_OK;
}

void rc_row_release(rc_row *row) {
  free(row->cells);
  *row = (rc_row){0};
}

bool rc_cell_number(rc_piece cell, double *value, char *mark) {
  const char *at = cell.start;
  while (at < cell.end && *at != '.' && *at != ',') at++;
  *mark = at < cell.end ? *at : 0;
  /* "1," and ",5" are pieces of a comma-separated row. */
  if (*mark == ',' && (at == cell.start || !isdigit((unsigned char)at[1]))) return false;
  return rc_parse_decimal(cell.start, cell.end, *mark == ',' ? ',' : '.', value);
}

bool rc_cell_is(rc_piece cell, const char *word) {
  const size_t length = cell.end - cell.start;
  return length == strlen(word) && !strncasecmp(cell.start, word, length);
}

bool rc_cell_is_missing(rc_piece cell) {
  static const char *const words[] = {"nan",  "na",  "n/a",     "n.a.", "<na>",        "null",
                                      "none", "nil", "missing", "inf",  "infinity",    "?",
                                      ".",    "-",   "--",      "*",    "\xE2\x80\x93"};
  if (cell.end - cell.start == 2 && !strncmp(cell.start, "Na", 2)) return false; /* sodium */
  if (cell.end - cell.start > 3 && strchr("+-", *cell.start)) cell.start++;
  for (int i = 0; i < RC_COUNT(words); i++)
    if (rc_cell_is(cell, words[i])) return true;
  return cell.end > cell.start && starts_with_spreadsheet_error(cell.start);
}

static bool is_digit_at(const char *at) {
  const bool full_width = at[0] == '\xEF' && at[1] == '\xBC' && (unsigned char)at[2] - 0x90U < 10;
  return full_width || isdigit((unsigned char)*at);
}

bool rc_cell_mentions_number(rc_piece cell) {
  for (const char *at = cell.start; at < cell.end; at++)
    if (is_digit_at(at) && (at == cell.start || !isalnum((unsigned char)at[-1]))) return true;
  return false;
}

/* As in "about 1.5"; but "Channel 1" is a name. */
static bool is_qualified_fraction(rc_piece cell) {
  const char *space = memchr(cell.start, ' ', cell.end - cell.start);
  double value;
  char mark;
  return space && rc_cell_number((rc_piece){space + 1, cell.end}, &value, &mark) && mark;
}

bool rc_cell_resembles_value(rc_piece cell) {
  if (rc_cell_is_missing(cell) || is_qualified_fraction(cell)) return true;
  int digits = 0, letters = 0, lookalikes = 0;
  bool starts_with_letter = false, has_fraction = false;
  for (const char *at = cell.start; at < cell.end; at++) {
    starts_with_letter |= isalpha((unsigned char)*at) && !digits;
    letters += isalpha((unsigned char)*at) != 0;
    lookalikes += strchr("OolI", *at) != NULL;
    digits += is_digit_at(at);
    has_fraction |=
        strchr(".,", *at) && is_digit_at(at + 1) && (digits || lookalikes || is_digit_at(at + 2));
  }
  if (!digits) return false;
  if (!starts_with_letter) return letters <= 3;  /* 1.2.3, 12 mV, 2020-01-31 */
  if (has_fraction && letters == 1) return true; /* x1.5, O.5 */
  return letters == lookalikes && digits >= 2;   /* l44, but not O2 */
}
