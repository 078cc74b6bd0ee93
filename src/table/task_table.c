#include "table/task_table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/file_list.h"
#include "base/memory.h"
#include "base/text.h"
#include "table/table.h"

static rc_status load_columns(const rc_signal_spec *spec, const char *path, const char *columns,
                              rc_table *table) {
  rc_table_request request = {columns, spec->first_row, spec->last_row, .plain_gaps = true};
  RC_TRY(rc_table_load(path, request, table));
  if (!columns) rc_table_stand_upright(table);
  /* A column of words is not one long gap, and the strict reading tells best what it is. */
  for (size_t i = 0, size = table->rows * table->columns; i < (size_t)table->columns; i++) {
    size_t at = i;
    while (at < size && !isfinite(table->values[at])) at += table->columns;
    if (at < size) continue;
    rc_table_release(table);
    request.plain_gaps = false;
    return rc_table_load(path, request, table);
  }
  return RC_OK;
}

static bool same_column(const rc_table *a, int i, const rc_table *b, int j) {
  for (size_t row = 0; row < RC_MIN(a->rows, b->rows); row++) {
    const double x = a->values[row * a->columns + i], y = b->values[row * b->columns + j];
    if (x != y && !isnan(x) && !isnan(y)) return false;
  }
  return true;
}

/* Columns are matched by their values, since numbers in a list count empty columns too. */
static rc_status put_last(const rc_table *targets, rc_table *table) {
  const int width = table->columns;
  RC_AUTO int *order = NULL;
  RC_AUTO double *row = NULL;
  RC_AUTO char **names = NULL;
  RC_ALLOCATE(order, width + targets->columns);
  RC_ALLOCATE(row, width);
  RC_ALLOCATE(names, width);
  int count = 0, *last = order + width;
  for (int i = 0; i < width; i++) {
    int j = 0;
    while (j < targets->columns && (last[j] || !same_column(table, i, targets, j))) j++;
    if (j < targets->columns)
      last[j] = i + 1;
    else
      order[count++] = i;
  }
  RC_REQUIRE(count > 0, RC_BAD_INPUT, "every column is a target, which leaves no input");
  RC_REQUIRE(count + targets->columns == width, RC_BAD_INPUT, "name the inputs with columns");
  for (int j = 0; j < targets->columns; j++) order[count++] = last[j] - 1;
  for (double *at = table->values; at < table->values + table->rows * width; at += width) {
    for (int i = 0; i < width; i++) row[i] = at[order[i]];
    memcpy(at, row, width * sizeof *row);
  }
  for (int i = 0; table->names && i < width; i++) names[i] = table->names[order[i]];
  if (table->names) memcpy(table->names, names, width * sizeof *names);
  return RC_OK;
}

rc_status rc_task_file_load(const rc_signal_spec *spec, const char *path, rc_table *table) {
  if (!spec->targets) return load_columns(spec, path, spec->columns, table);
  if (spec->columns) {
    RC_AUTO char *both = NULL;
    RC_ALLOCATE(both, strlen(spec->columns) + strlen(spec->targets) + 2);
    char *end = stpcpy(both, spec->columns);
    stpcpy(stpcpy(end, end[-1] == ',' ? "" : ","), spec->targets);
    return load_columns(spec, path, both, table);
  }
  RC_SCOPED(rc_table_release) rc_table targets = {0};
  RC_TRY(load_columns(spec, path, spec->targets, &targets));
  RC_TRY(load_columns(spec, path, NULL, table));
  RC_TRY_IN(put_last(&targets, table), path);
  return RC_OK;
}

/* Release 1.0.0 learned falling columns; missing = none lets such a study go on. */
static rc_status refuse_times(const rc_signal_spec *spec, const char *path, const rc_table *table) {
  const size_t first = RC_MAX(spec->first_row, 1), columns = table->columns;
  const size_t last = spec->last_row ? RC_MIN((size_t)spec->last_row, table->rows) : table->rows;
  const bool may_fall = rc_missing_is_none(spec->missing);
  RC_REQUIRE(
      !table->newest_first || may_fall, RC_BAD_INPUT,
      "%s: its dates fall; put the oldest row first, or set missing = none if they are no dates",
      path);
  for (size_t i = 0; i + rc_count_columns(spec->targets) < columns && !spec->columns; i++) {
    bool rises = false, falls = false;
    for (size_t row = first; row < last && !(rises && falls); row++) {
      rises |= table->values[row * columns + i] > table->values[(row - 1) * columns + i];
      falls |= table->values[row * columns + i] < table->values[(row - 1) * columns + i];
    }
    RC_REQUIRE(rises == falls || (falls && may_fall), RC_BAD_INPUT,
               "%s: %s %zu ('%s') only %s, like a time; name the signal's own with columns%s", path,
               spec->targets ? "input" : "column", i + 1,
               table->names ? table->names[i] : "no name", rises ? "rises" : "falls",
               rises ? "" : ", and put the oldest row first");
  }
  return RC_OK;
}

static rc_status check_file(const rc_signal_spec *spec, const char *path, const rc_table *table) {
  RC_TRY(rc_table_refuse_strays(path, table, spec->first_row, spec->last_row, spec->missing));
  return refuse_times(spec, path, table);
}

static rc_status append(const rc_signal_spec *spec, const rc_table *next, rc_table *table) {
  const size_t width = table->columns, rows = table->rows + 1 + next->rows;
  RC_REQUIRE(next->columns == table->columns, RC_BAD_INPUT,
             "it has %d columns, and the first file has %d", next->columns, table->columns);
  for (size_t i = 0; i < width && !spec->columns && table->names && next->names; i++)
    RC_REQUIRE(!strcasecmp(next->names[i], table->names[i]), RC_BAD_INPUT,
               "it has '%.60s' where the first file has '%.60s'; choose them with columns",
               next->names[i], table->names[i]);
  RC_REQUIRE(rows * width <= RC_MAX_TABLE_VALUES, RC_BAD_INPUT,
             "a task's files may have at most %zu numbers in all", RC_MAX_TABLE_VALUES);
  RC_RESIZE(table->values, rows * width);
  double *end = table->values + table->rows * width;
  for (size_t i = 0; i < width; i++) end[i] = NAN;
  memcpy(end + width, next->values, next->rows * width * sizeof *end);
  table->rows = rows;
  return RC_OK;
}

static rc_status add_file(const rc_signal_spec *spec, const char *path, rc_table *table) {
  RC_SCOPED(rc_table_release) rc_table next = {0};
  rc_table *own = table->values ? &next : table;
  RC_TRY(rc_task_file_load(spec, path, own));
  RC_TRY(rc_table_mark_gaps(own, spec->missing));
  RC_TRY(check_file(spec, path, own));
  char note[sizeof own->note];
  memcpy(note, own->note, sizeof note);
  *own->note = 0;
  if (*note) rc_append(table->note, sizeof table->note, "; ", "%s: %s", basename(path), note);
  if (own == &next) RC_TRY_IN(append(spec, &next, table), path);
  return RC_OK;
}

rc_status rc_task_table_load(const rc_signal_spec *spec, rc_table *table) {
  const char *list = spec->file;
  char path[PATH_MAX];
  RC_TRY(rc_next_file(&list, "/", path));
  if (!list) {
    RC_TRY(rc_task_file_load(spec, path, table));
    return rc_table_mark_gaps(table, spec->missing);
  }
  RC_TRY(add_file(spec, path, table));
  while (list) {
    RC_TRY(rc_next_file(&list, "/", path));
    RC_TRY(add_file(spec, path, table));
  }
  free(table->lines);
  table->lines = NULL;
  return RC_OK;
}

rc_status rc_task_table_check(const rc_signal_spec *spec, const rc_table *table) {
  const char *rest = spec->file;
  char path[PATH_MAX];
  RC_TRY(rc_next_file(&rest, "/", path));
  RC_REQUIRE(!rest || !(spec->first_row || spec->last_row), RC_BAD_INPUT,
             "'rows' is for a task with one file, not for %.300s", spec->file);
  return rest ? RC_OK : check_file(spec, path, table); /* several were checked as read */
}
