/* What a table's columns mean: two are sizes and their counts; one, or one line, lists sizes. */
#include <math.h>
#include <string.h>

#include "cli/ensemble/fit.h"

static bool names_size(const char *name) {
  return !strcasecmp(name, "s") ||
         (strcasestr(name, "size") && !strcasestr(name, "count") && !strcasestr(name, "number"));
}

static bool names_count(const char *name) {
  return !strcasecmp(name, "n") || strcasestr(name, "count") || strcasestr(name, "freq");
}

static bool names_serial_number(const char *name) {
  static const char *const words[] = {"event", "index", "idx",  "id",    "i",    "no",
                                      "nr",    "#",     "rank", "trial", "time", "t"};
  for (int i = 0; i < RC_COUNT(words); i++) {
    const size_t length = strlen(words[i]);
    if (!strncasecmp(name, words[i], length) && strchr(" _.", name[length]))
      return !strcasestr(name, "duration");
  }
  return false;
}

/* Counts change smoothly with the size. Independent values differ from their neighbours by twice
 * their variance, in the mean square; and a histogram has each size once. */
static bool lists_events(const rc_table *table) {
  double sum = 0, squares = 0, steps = 0, last = 0;
  bool is_ordered = true, repeats = false;
  for (size_t row = 0; row < table->rows; row++) {
    const double *pair = table->values + 2 * row, value = log1p(fabs(pair[1]));
    sum += value;
    squares += value * value;
    steps += row ? (value - last) * (value - last) : 0;
    is_ordered &= !row || (pair[0] > pair[-2]) == (table->values[2] > table->values[0]);
    repeats |= row && pair[0] == pair[-2];
    last = value;
  }
  /* Numbers and times pass evenly, where the sizes of a histogram thin out. */
  const double *first = table->values, middle = first[2 * (table->rows / 2)],
               share = (middle - *first) / (first[2 * (table->rows - 1)] - *first);
  return table->rows >= 20 &&
         ((is_ordered && fabs(share - 0.5) < 0.3) || repeats ||
          (table->names && !names_count(table->names[1]))) &&
         steps > fmax(squares - sum * sum / (double)table->rows, 0);
}

static rc_status check_pairs(const rc_table *table) {
  const char *first = table->names ? table->names[0] : "",
             *second = table->names ? table->names[1] : "";
  RC_REQUIRE(names_size(first) || !names_size(second), RC_BAD_INPUT,
             "its sizes seem to be in the second column; give --columns 2,1 if '%s' counts them, "
             "or else --columns 2",
             first);
  RC_REQUIRE((names_size(first) && names_count(second)) ||
                 !(lists_events(table) || (names_serial_number(first) && !names_size(first))),
             RC_BAD_INPUT,
             "it is ambiguous: its rows look like single events, not like sizes and their counts; "
             "give --columns 2 (or 1) to fit that column, or --columns 1,2 if it is a histogram");
  return RC_OK;
}

rc_status rc_sizes_in(const rc_table *table, bool chosen, rc_size_list *list) {
  RC_REQUIRE(table->columns <= 2 || table->rows == 1, RC_BAD_INPUT,
             "it has %d columns; with --columns, choose one of sizes, or two of sizes and counts",
             table->columns);
  if (table->columns != 2) {
    *list = (rc_size_list){table->rows * table->columns, 1, table->values, NULL};
    fprintf(stderr, "Read %zu values%s%s as a list of sizes.\n", table->rows * table->columns,
            table->names ? " of the column " : "", table->names ? table->names[0] : "");
    return RC_OK;
  }
  if (!chosen) RC_TRY(check_pairs(table));
  *list = (rc_size_list){table->rows, 2, table->values, table->values + 1};
  fprintf(stderr, "Read %zu rows as a histogram: sizes in the column %s, and their counts in %s.\n",
          table->rows,
          table->names ? table->names[0]
          : chosen     ? "chosen first"
                       : "1",
          table->names ? table->names[1]
          : chosen     ? "the other"
                       : "2");
  return RC_OK;
}
