/* Lines, their cells, and what a cell holds. */
#include <regex.h>

#include "table/table_parts.h"

#define SPREADSHEET_ERROR "#(N/A|NV|DIV/0!|VALUE!|NUM!|REF!|NAME\\?|NULL!)"

static const char *const patterns[] = {
    [RC_IS_ERROR] = "^" SPREADSHEET_ERROR,
    [RC_IS_MISSING] =
        "^([-+]?(nan|inf|infinity)|n\\.?a\\.?|n/a|<na>|null|none|nil|missing|[?.*]|--?|"
        "\xE2\x80\x93|" SPREADSHEET_ERROR ")$",
    [RC_IS_GROUPED] =
        "^[-+]?[1-9][0-9]{0,2}(([ .,']|\xC2\xA0|\xE2\x80\xAF)[0-9]{3})+([.,][0-9]+)?$",
    /* 1.2.3, 12 mV, x1.5 and l44, but not O2 or (1/s) */
    [RC_IS_MISTYPED] =
        "^((([^a-z([][^a-z]*)?([0-9]|\xEF\xBC)|[-+.,][a-z][.,]?[0-9])[^a-z]*([a-z][^a-z]*){0,3}|"
        "[a-z][-0-9]*[.,][0-9][^a-z]*|[oli][0-9]{2,})$",
    [RC_IS_DATED] = "^[^,]*( 0?1| (1[6-9]|20)[0-9]{2}|(jan|week|day)[a-z]* [0-9]+),"};

bool rc_matches(const char *text, int pattern) {
  static _Thread_local regex_t compiled[RC_COUNT(patterns)];
  char start[64];
  *(char *)mempcpy(start, text, strnlen(text, sizeof start - 1)) = 0;
  return (compiled[pattern].re_nsub ||
          !regcomp(&compiled[pattern], patterns[pattern], REG_EXTENDED | REG_ICASE)) &&
         !regexec(&compiled[pattern], start, 0, NULL, 0);
}

/* Every label is asked, for which a regular expression is too slow. */
bool rc_names_summary(const char *label) {
  enum { WORD = 16, LEADING = 9 }; /* more may follow the first words; the others stand alone */
  static const char words[][WORD] = {
      "total", "totals", "subtotal", "subtotals", "sum", "mean", "average", "avg",    "median",
      "st",    "std",    "stdev",    "stddev",    "min", "max",  "minimum", "maximum"};
  char word[WORD] = "";
  int length = 0;
  for (; length < WORD - 1 && isalpha((unsigned char)*label); label++)
    word[length++] = (char)(*label | ' ');
  if (!length) return false;
  if (length <= 3 && word[0] == 's' && word[1] == 't') {
    label += strspn(label, ". ");
    if (!strncasecmp(label, "dev", 3)) label += 3;
  }
  for (int i = 0; i < RC_COUNT(words); i++)
    if (!memcmp(word, words[i], WORD)) return i < LEADING || !label[strspn(label, ".")];
  return false;
}

/* The quote that closes the one at `open`, or the text's end. A doubled quote closes nothing. */
static char *closing_quote(const char *open) {
  char *close = strchrnul(open + 1, *open);
  while (*close && close[1] == *open) close = strchrnul(close + 2, *open);
  return close;
}

/* A quote that opens a cell, and closes it on a later line, joins the lines. */
static void span_quotes(rc_line *line) {
  for (const char *open = line->start, *close; (open = memchr(open, '"', line->end - open));
       open = close + 1) {
    if (!*(close = closing_quote(open))) return;
    if (close < line->end) continue;
    const bool opens =
        (open == line->start || strchr(",;\t ", open[-1])) && !strchr(",;\t\n", open[1]);
    if (!opens || !strchr(",;\t \n", close[1])) return;
    for (; line->end < close; line->spanned++) line->end = strchrnul(line->end + 1, '\n');
  }
}

bool rc_line_next(rc_line *line) {
  const char *start = line->number ? line->end + (*line->end != 0) : line->start;
  if (!*start) return false;
  *line = (rc_line){start, strchrnul(start, '\n'), line->number + line->spanned + 1, 0, 0};
  const char *first = start;
  while (*first == ' ' || *first == '\t') first++;
  /* A spreadsheet's blank row keeps its separators; "" alone is one empty cell. */
  const bool is_blank = !rc_is_digit(*first) && *first != '-' &&
                        start + strspn(start, " \t,;\"\f\x1A\xC2\xA0") == line->end &&
                        !(*first == '"' && line->end - first == 2);
  if (is_blank || (line->number == 1 && !strncmp(start, "sep=", 4))) return true;
  const bool is_comment = *first == '%' || (*first == '#' && !rc_matches(first, RC_IS_ERROR));
  line->kind = is_comment ? RC_LINE_COMMENT : RC_LINE_CONTENT;
  if (!is_comment) span_quotes(line);
  return true;
}

rc_status rc_row_split(rc_line line, char separator, rc_row *row) {
  const size_t length = line.end - line.start, slots = RC_MIN(length + 1, RC_MAX_COLUMNS);
  const size_t needed = slots + length / sizeof(char *) + 1;
  if (needed > row->room) RC_RESIZE(row->cells, row->room = 2 * needed);
  char *text = (char *)(row->cells + slots);
  *(char *)mempcpy(text, line.start, length) = 0;
  char *comment = memchr(line.start, '#', length) ? strstr(text, " # ") : NULL;
  if (comment && !memchr(text, '"', comment - text)) *comment = 0; /* not in quotes */
  const char stops[] = {separator, separator == ' ' ? '\t' : 0, 0};
  row->count = row->filled = 0;
  for (char *rest = text; rest;) {
    while (*rest == ' ' || (*rest == '\t' && separator != '\t')) rest++;
    if (!*rest && separator == ' ') break;
    RC_REQUIRE(row->count < RC_MAX_COLUMNS, RC_BAD_INPUT, "a row may have at most %d cells",
               RC_MAX_COLUMNS);
    char *cell = rest, *close = *cell == '"' || *cell == '\'' ? closing_quote(cell) : "";
    /* Quotes that do not enclose the whole cell are plain text. */
    if (*close && strspn(close + 1, " \t\xC2\xA0") >= strcspn(close + 1, stops))
      *cell = *close = ' ', rest = close + 1;
    rest = separator == ' ' ? strpbrk(rest, stops) : strchr(rest, separator);
    if (rest) *rest++ = 0;
    if (*(row->cells[row->count++] = rc_trim(cell))) row->filled = row->count;
  }
  return RC_OK;
}

bool rc_cell_number(const char *cell, double *value) {
  const char *comma = strchr(cell, ',');
  /* "1," and ",5" are pieces of a comma-separated row. */
  if (comma && (comma == cell || !rc_is_digit(comma[1]))) return false;
  return rc_parse_decimal(cell, strchr(cell, 0), comma ? ',' : '.', value);
}

rc_cell_kind rc_kind(const rc_row *row, int column) {
  const char *cell = rc_cell(row, column);
  if (!*cell) return RC_CELL_EMPTY;
  if (rc_cell_number(cell, &(double){0})) return RC_CELL_NUMBER;
  if (rc_matches(cell, RC_IS_MISSING) && strcmp(cell, "Na") != 0 /* sodium */)
    return RC_CELL_MISSING;
  if (rc_matches(cell, RC_IS_GROUPED)) return RC_CELL_GROUPED;
  return rc_matches(cell, RC_IS_MISTYPED) ? RC_CELL_MISTYPED : RC_CELL_WORD;
}

bool rc_counts_columns(const rc_row *row, int start) {
  char name[16];
  for (int i = start; i < row->filled; i++)
    if (sprintf(name, "%d", i - start) && strcmp(row->cells[i], name) != 0) return false;
  return row->filled > start;
}

rc_cell_counts rc_count_cells(const rc_row *row) {
  rc_cell_counts has = {.cells = row->count};
  for (int i = 0; i < row->filled; i++) {
    const rc_cell_kind kind = rc_kind(row, i);
    has.words += kind == RC_CELL_WORD;
    has.values += kind > RC_CELL_WORD;
    if (kind >= RC_CELL_GROUPED) has.numbers++, has.width = i + 1;
  }
  return has;
}
