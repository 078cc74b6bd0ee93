/* Tells codes for gaps, and glitches, from bursts and heavy tails. The accepted range grows from
 * the middle of the distinct values outwards, until the next value is too far off. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/series.h"
#include "base/sort.h"
#include "base/text.h"

enum { SAMPLED = 2048, FEW = 5 };

static size_t sort_distinct(double *values, size_t count) {
  size_t kept = 0;
  rc_sort(values, (int)count);
  for (size_t i = 0; i < count; i++)
    if (!kept || values[i] != values[kept - 1]) values[kept++] = values[i];
  return kept;
}

/* A sample, with all values in its tails: exact where it matters, without sorting a long record. */
static size_t distinct_values(const double *values, size_t count, size_t stride, double *sorted) {
  const size_t step = count / SAMPLED + 1;
  size_t size = 0;
  for (size_t i = 0; i < count; i += step)
    if (isfinite(values[i * stride])) sorted[size++] = values[i * stride];
  size = sort_distinct(sorted, size);
  const size_t tail = RC_MIN(size / 2, FEW);
  const double low = size ? sorted[tail] : 0, high = size ? sorted[size - 1 - tail] : 0;
  for (size_t i = 0; i < count; i++)
    if ((values[i * stride] <= low || values[i * stride] >= high) && i % step &&
        isfinite(values[i * stride]))
      sorted[size++] = values[i * stride];
  return sort_distinct(sorted, size);
}

/* As -99, 9999 or -999.9. */
static bool is_all_nines(double value) {
  char digits[32];
  snprintf(digits, sizeof digits, "%.7g", fabs(value));
  return fabs(value) >= 99 && !digits[strspn(digits, "9.")];
}

/* `found` is the place where a stray first stands, or else `count`. */
static rc_status find_stray(const double *values, size_t count, size_t stride, size_t *found,
                            size_t *repeats) {
  RC_AUTO double *sorted = NULL;
  RC_RESIZE(sorted, count + 1);
  const size_t size = distinct_values(values, count, stride, sorted);
  *found = count;
  if (size < 4) return RC_OK;
  size_t low = RC_MAX(size / 10, 1), high = size - 1 - low;
  const double middle = sorted[high] - sorted[low];
  while (low > 0 || high < size - 1) {
    const double below = low ? sorted[low] - sorted[low - 1] : INFINITY;
    const double above = high < size - 1 ? sorted[high + 1] - sorted[high] : INFINITY;
    const double range = sorted[high] - sorted[low], gap = fmin(below, above) / range;
    const bool down = high == size - 1 || below < above;
    /* Many distinct values out there are a second level of the signal, as are a few in all. */
    const bool is_alone = (down ? low : size - 1 - high) <= FEW && size > 2 * (size_t)FEW;
    const double value = sorted[down ? --low : ++high];
    const bool is_only_negative = down && value < 0 && sorted[low + 1] >= 0;
    if (gap < 0.25 && !is_only_negative) continue;
    size_t first = count;
    *repeats = 0;
    for (size_t i = count; i--;)
      if (values[i * stride] == value) first = i, ++*repeats;
    /* The heavier the tail so far, the further the next value may lie. */
    const double furthest = (is_alone ? 3 : 300) * range / middle;
    const bool is_code = is_all_nines(value) ? *repeats > 1 || gap > 1 || is_only_negative
                                             : is_alone && *repeats > 1 && gap > 2;
    if (!is_code && gap <= furthest) continue;
    *found = first;
    break;
  }
  return RC_OK;
}

/* Puts the place and the value before the last message. */
static rc_status refuse_value(const char *path, const rc_table *table, size_t row, int column) {
  char name[80];
  snprintf(name, sizeof name, "%d", column + 1);
  if (table->names && *table->names[column])
    snprintf(name, sizeof name, "'%.60s'", table->names[column]);
  char value[RC_NUMBER_TEXT];
  rc_format_real(table->values[row * table->columns + column], value);
  RC_REQUIRE(!table->lines, RC_BAD_INPUT, "%s:%u: column %s has %s, %s", path, table->lines[row],
             name, value, rc_error_message());
  return RC_FAIL(RC_BAD_INPUT, "%s: row %zu, counted from 1, has %s in column %s, %s", path,
                 row + 1, value, name, rc_error_message());
}

/* A code may have been stored in single precision. */
static bool is_gap(double value, double code) {
  return !isfinite(value) || value == code || value == (float)code;
}

rc_status rc_table_refuse_gaps(const char *path, const rc_table *table, int first, int last,
                               double code) {
  const size_t end = last ? RC_MIN((size_t)last, table->rows) : table->rows;
  for (size_t row = RC_MAX(first, 1) - 1; row < end; row++)
    for (int i = 0; i < table->columns; i++) {
      if (!is_gap(table->values[row * table->columns + i], code)) continue;
      rc_error_set("a missing or infinite value; fill it in, or choose rows without it");
      return refuse_value(path, table, row, i);
    }
  return RC_OK;
}

bool rc_missing_is_none(const char *missing) {
  return missing && !strcasecmp(missing, "none");
}

static rc_status read_code(const char *missing, double *code) {
  *code = NAN;
  RC_REQUIRE(
      !missing || rc_missing_is_none(missing) ||
          rc_parse_decimal(missing, strchr(missing, 0), strchr(missing, ',') ? ',' : '.', code),
      RC_BAD_INPUT, "missing must be a number or none, not '%.60s'", missing);
  return RC_OK;
}

rc_status rc_table_mark_gaps(rc_table *table, const char *missing) {
  double code;
  RC_TRY(read_code(missing, &code));
  for (size_t at = 0; !isnan(code) && at < table->rows * table->columns; at++)
    if (isfinite(table->values[at]) && is_gap(table->values[at], code)) table->values[at] = NAN;
  return RC_OK;
}

rc_status rc_table_refuse_strays(const char *path, const rc_table *table, int first, int last,
                                 const char *missing) {
  const size_t start = RC_MAX(first, 1) - 1,
               end = last ? RC_MIN((size_t)last, table->rows) : table->rows;
  for (int i = 0; !rc_missing_is_none(missing) && start < end && i < table->columns; i++) {
    size_t found, repeats;
    RC_TRY(find_stray(table->values + start * table->columns + i, end - start, table->columns,
                      &found, &repeats));
    if (found == end - start) continue;
    if (repeats > 1)
      rc_error_set(
          "which stands %zu times, far from all other values, like a code for a missing one",
          repeats);
    else
      rc_error_set("a spike far from all other values");
    rc_error_set("%s; mend it, choose rows without it, name it as missing, or, if it is real, set "
                 "missing = none",
                 rc_error_message());
    return refuse_value(path, table, start + found, i);
  }
  return RC_OK;
}

rc_status rc_table_check_series(const char *path, const rc_table *table, int first, int last,
                                const char *missing) {
  double code;
  RC_TRY(read_code(missing, &code));
  RC_TRY(rc_table_refuse_gaps(path, table, first, last, code));
  return rc_table_refuse_strays(path, table, first, last, missing);
}

static double rounded(double value, int decimals) {
  const double unit = pow(10, abs(decimals));
  return decimals < 0 ? rint(value / unit) * unit : rint(value * unit) / unit;
}

/* Chance is unlikely if the figure, or an `ordinary` value, is given `digits` beyond the spread. */
static bool is_rounded(double value, double figure, double spread, double ordinary, int digits) {
  const double scale = fmin(spread, fabs(figure));
  if (!(spread > 0 && scale > 0 && isfinite(scale))) return false;
  const int coarse = (int)ceil(-log10(scale));
  const bool is_fine = ordinary != rounded(ordinary, coarse + digits - 1);
  for (int decimals = is_fine ? coarse : coarse + digits; decimals < coarse + 18; decimals++)
    if (value == rounded(figure, decimals)) return true;
  return false;
}

bool rc_table_ends_in_its_figures(const rc_table *table) {
  enum { FEWEST_ROWS = 5, MOST_FIGURES = 6 };
  const double *values = table->values + table->columns - 1;
  const size_t rows = table->rows, step = table->columns;
  double sum = 0, squares = 0;
  for (size_t above = 1; above < rows; above++) {
    const double latest = values[(above - 1) * step];
    sum += latest;
    squares += latest * latest;
    if (above < FEWEST_ROWS || above + MOST_FIGURES < rows) continue;
    const double mean = sum / (double)above,
                 spread = sqrt((squares - sum * mean) / (double)(above - 1));
    const double figures[] = {mean, spread, sum};
    const int count = fabs(sum) > 4 * spread ? 3 : 2;
    for (size_t row = above; row < rows; row++)
      for (int i = 0; i < count; i++)
        if (is_rounded(values[row * step], figures[i], spread, latest, row + 1 == rows ? 2 : 3))
          return true;
  }
  return false;
}
