#include "base/series.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

void rc_table_release(rc_table *table) {
  for (int column = 0; table->names && column < table->columns; column++)
    free(table->names[column]);
  free(table->names);
  free(table->values);
  free(table->lines);
  *table = (rc_table){0};
}

void rc_table_stand_upright(rc_table *table) {
  if (table->rows != 1 || table->names) return;
  table->rows = table->columns;
  table->columns = 1;
  free(table->lines);
  table->lines = NULL;
}

void rc_split_columns(double *values, size_t rows, size_t first, size_t last, double *rest) {
  for (size_t t = 0; t < rows; t++) {
    const double *row = values + t * (first + last);
    memcpy(rest + t * last, row + first, last * sizeof *row);
    memmove(values + t * first, row, first * sizeof *row);
  }
}

static rc_status find_column(const char *name, const char *const *names, int width, int *column) {
  RC_REQUIRE(*name, RC_BAD_INPUT, "the list of columns has an empty entry");
  if (!name[strspn(name, "0123456789")]) {
    const long number = strtol(name, NULL, 10);
    RC_REQUIRE(number >= 1 && number <= width, RC_BAD_INPUT,
               "there is no column %.60s; the columns are 1 to %d", name, width);
    *column = (int)number - 1;
    return RC_OK;
  }
  RC_REQUIRE(names, RC_BAD_INPUT,
             "there is no header, so no column '%.60s'; choose columns by number, from 1", name);
  /* Letter case counts only where it tells two columns apart. */
  *column = -1;
  for (int any_case = 0; any_case < 2 && *column < 0; any_case++)
    for (int i = 0; i < width; i++) {
      if ((any_case ? strcasecmp : strcmp)(names[i], name) != 0) continue;
      RC_REQUIRE(*column < 0, RC_BAD_INPUT,
                 "columns %d and %d are both named '%.60s'; choose by number", *column + 1, i + 1,
                 name);
      *column = i;
    }
  if (*column >= 0) return RC_OK;
  rc_suggestion guess = {.word = name};
  char choices[200] = "";
  for (int i = 0; i < width; i++) {
    rc_suggest(&guess, names[i], names[i]);
    rc_append(choices, sizeof choices, ", ", "%s", names[i]);
  }
  RC_REQUIRE((size_t)guess.distance < 2 * strlen(name), RC_BAD_INPUT,
             "there is no column '%.60s'; the choices are %s", name, choices);
  return RC_FAIL(RC_BAD_INPUT, "there is no column '%.60s'; did you mean '%s'?", name,
                 guess.nearest);
}

/* Where the list's first entry ends, and its closing quote if it has one. */
static const char *entry_end(const char *list, const char **close) {
  list += strspn(list, " \t");
  *close = *list == '"' || *list == '\'' ? strchr(list + 1, *list) : NULL;
  return strchrnul(*close ?: list, ',');
}

int rc_count_columns(const char *list) {
  int count = 0;
  for (const char *close; list && *list; count++) {
    list = entry_end(list, &close);
    list += *list != 0;
  }
  return count;
}

rc_status rc_choose_columns(const char *list, const char *const *names, int width, int *chosen,
                            int *count) {
  RC_AUTO char *copy = strdup(list);
  RC_REQUIRE(copy, RC_FAILED, "out of memory");
  *count = 0;
  for (char *rest = copy; *rest || !*count;) {
    char *name = rest + strspn(rest, " \t");
    const char *close;
    rest = name + (entry_end(name, &close) - name);
    if (close) *name = name[close - name] = ' ';
    if (*rest) *rest++ = 0;
    int column;
    RC_TRY(find_column(rc_trim(name), names, width, &column));
    for (int i = 0; i < *count; i++)
      RC_REQUIRE(chosen[i] != column, RC_BAD_INPUT, "column %d is chosen twice", column + 1);
    chosen[(*count)++] = column;
  }
  return RC_OK;
}

static bool parse_row(const char **text, int *row) {
  *text += strspn(*text, " ");
  *row = 0;
  if (!isdigit((unsigned char)**text)) return true;
  char *end;
  const long long number = strtoll(*text, &end, 10);
  *text = end + strspn(end, " ");
  *row = (int)RC_MIN(number, INT32_MAX);
  return number >= 1 && number <= INT32_MAX;
}

bool rc_parse_rows(const char *text, int *first, int *last) {
  return parse_row(&text, first) && *text++ == ':' && parse_row(&text, last) && !*text &&
         (!*last || *first <= *last);
}
