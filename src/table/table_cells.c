/* Lines, their cells, and what a cell holds. */
#include <ctype.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

#include "table/table_parts.h"

#define SPREADSHEET_ERROR "#(N/A|NV|DIV/0!|VALUE!|NUM!|REF!|NAME\\?|NULL!)"

static const char *const patterns[] = {
    [RC_IS_ERROR] = "^" SPREADSHEET_ERROR,
    [RC_IS_MISSING] = "^([-+]?(nan|inf|infinity)|n\\.?a\\.?|n/"
                      "a|<na>|null|none|nil|missing|[?.*]|--?|\xE2\x80\x93|" SPREADSHEET_ERROR ")$",
    [RC_IS_GROUPED] =
        "^[-+]?[1-9][0-9]{0,2}(([ .,']|\xC2\xA0|\xE2\x80\xAF)[0-9]{3})+([.,][0-9]+)?$",
    /* 1.2.3, 12 mV, x1.5 and l44, but not O2 or (1/s) */
    [RC_IS_MISTYPED] =
        "^((([^a-z([][^a-z]*)?([0-9]|\xEF\xBC)|[-+.,][a-z][.,]?[0-9])[^a-z]*([a-z][^a-z]*){0,3}|"
        "[a-z][-0-9]*[.,][0-9][^a-z]*|[oli][0-9]{2,})$",
    [RC_IS_SUMMARY] = "^((sub)?totals?|sum|mean|average|avg|median|"
                      "std?\\.? ?(dev)?\\.?$|m(in|ax)(imum)?$)([^a-z]|$)"};

bool rc_cell_matches(rc_piece cell, rc_pattern pattern) {
  static _Thread_local regex_t compiled[RC_COUNT(patterns)];
  if (!compiled[pattern].re_nsub &&
      regcomp(&compiled[pattern], patterns[pattern], REG_EXTENDED | REG_ICASE))
    return false;
  char text[64];
  snprintf(text, sizeof text, "%.*s", RC_SHOWN(cell));
  return !regexec(&compiled[pattern], text, 0, NULL, 0);
}

/* A quote that opens a cell, and closes it on a later line, joins the lines. */
static void span_quotes(rc_line *line) {
  rc_piece *text = &line->text;
  for (const char *open = text->start; (open = memchr(open, '"', text->end - open));) {
    const char *close = strchrnul(open + 1, '"');
    while (*close && close[1] == '"') close = strchrnul(close + 2, '"');
    if (!*close) return;
    if (close > text->end) {
      const bool opens =
          (open == text->start || strchr(",;\t ", open[-1])) && !strchr(",;\t\n", open[1]);
      if (!opens || !strchr(",;\t \n", close[1])) return;
      for (const char *at = text->end; at < close; at++) line->spanned += *at == '\n';
      text->end = strchrnul(close, '\n');
    }
    open = close + 1;
  }
}

bool rc_line_next(rc_line *line) {
  const char *start = line->text.start;
  if (line->number) start = line->text.end + (*line->text.end != 0);
  if (!*start) return false;
  *line = (rc_line){
      {start, strchrnul(start, '\n')}, line->number + line->spanned + 1, 0, RC_LINE_CONTENT};
  if (!isdigit((unsigned char)*start) && *start != '-') {
    const char *first = start + strspn(start, " \t");
    /* A spreadsheet's blank row keeps its separators; "" alone is one empty cell. */
    const bool lone_quotes = *first == '"' && line->text.end - first == 2;
    if ((start + strspn(start, " \t,;\"\f\x1A\xC2\xA0") == line->text.end && !lone_quotes) ||
        (line->number == 1 && !strncmp(start, "sep=", 4)))
      line->kind = RC_LINE_BLANK;
    else if (*first == '%' ||
             (*first == '#' && !rc_cell_matches((rc_piece){first, line->text.end}, RC_IS_ERROR)))
      line->kind = RC_LINE_COMMENT;
  }
  if (line->kind == RC_LINE_CONTENT) span_quotes(line);
  return true;
}

/* Padding is spaces, no-break spaces, and tabs that separate nothing. */
static const char *skip_padding(const char *at, const char *end, char separator) {
  while (at < end &&
         (*at == ' ' || (*at == '\t' && separator != '\t') || (*at == '\xC2' && at[1] == '\xA0')))
    at += *at == '\xC2' ? 2 : 1;
  return at;
}

static rc_piece trimmed(const char *start, const char *end) {
  start = skip_padding(start, end, 0);
  while (end > start && (end[-1] == ' ' || end[-1] == '\t' ||
                         (end - start > 1 && end[-1] == '\xA0' && end[-2] == '\xC2')))
    end -= end[-1] == '\xA0' ? 2 : 1;
  return (rc_piece){start, end};
}

static const char *find_separator(const char *at, const char *end, char separator) {
  if (separator != ' ') return memchr(at, separator, end - at) ?: end;
  while (at < end && *at != ' ' && *at != '\t') at++;
  return at;
}

/* Reads the cell at `at`, and returns the separator after it. Unpaired quotes are plain text. */
static const char *read_cell(const char *at, const char *end, char separator, rc_piece *cell) {
  if (at < end && (*at == '"' || *at == '\'')) {
    const char *close = at + 1;
    while (close < end && (*close != *at || close[1] == *at)) close += *close == *at ? 2 : 1;
    const char *next = close < end ? find_separator(close, end, separator) : NULL;
    if (next && skip_padding(close + 1, next, separator) == next) {
      *cell = trimmed(at + 1, close);
      return next;
    }
  }
  const char *next = find_separator(at, end, separator);
  *cell = trimmed(at, next);
  return next;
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
    RC_REQUIRE(row->count < RC_MAX_COLUMNS, RC_BAD_INPUT, "a row may have at most %d cells",
               RC_MAX_COLUMNS);
    if (row->count == row->room) RC_RESIZE(row->cells, row->room = 2 * row->room + 16);
    rc_piece *cell = &row->cells[row->count++];
    at = read_cell(at, end, separator, cell);
    if (cell->end > cell->start) row->filled = row->count;
  }
  return RC_OK;
}

void rc_row_release(rc_row *row) {
  free(row->cells);
}

bool rc_cell_number(rc_piece cell, double *value, char *mark) {
  const char *at = cell.start;
  while (at < cell.end && *at != '.' && *at != ',') at++;
  *mark = at < cell.end ? *at : 0;
  /* "1," and ",5" are pieces of a comma-separated row. */
  if (*mark == ',' && (at == cell.start || !isdigit((unsigned char)at[1]))) return false;
  return rc_parse_decimal(cell.start, cell.end, *mark == ',' ? ',' : '.', value);
}

rc_cell_kind rc_kind(const rc_row *row, int column) {
  const rc_piece cell = rc_cell(row, column);
  double value;
  char mark;
  if (cell.start == cell.end) return RC_CELL_EMPTY;
  if (rc_cell_number(cell, &value, &mark)) return RC_CELL_NUMBER;
  if (cell.end - cell.start == 2 && !strncmp(cell.start, "Na", 2)) return RC_CELL_WORD; /* sodium */
  if (rc_cell_matches(cell, RC_IS_MISSING)) return RC_CELL_MISSING;
  if (rc_cell_matches(cell, RC_IS_GROUPED)) return RC_CELL_GROUPED;
  return rc_cell_matches(cell, RC_IS_MISTYPED) ? RC_CELL_MISTYPED : RC_CELL_WORD;
}

rc_cell_counts rc_count_cells(const rc_row *row) {
  rc_cell_counts has = {0};
  for (int i = 0; i < row->filled; i++) {
    const rc_cell_kind kind = rc_kind(row, i);
    has.words += kind == RC_CELL_WORD;
    has.values += kind > RC_CELL_WORD;
    if (kind >= RC_CELL_GROUPED) has.numbers++, has.width = i + 1;
  }
  return has;
}
