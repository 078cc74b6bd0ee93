#include "cli/ensemble/forecast_series.h"

#include <cblas.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "cli/ensemble/forecast_print.h"
#include "forecast/clock_column.h"
#include "forecast/outlook.h"
#include "table/table.h"

enum { DEFAULT_STEPS = 500, MOST_STEPS = 1000000 };

typedef struct {
  const char *path;
  rc_table table;
  int first, last; /* the test rows, from 1 */
  char *time_name;
  double *times, time_step;
} series;

static void release_series(series *in) {
  rc_table_release(&in->table);
  free(in->time_name);
  free(in->times);
}

static rc_status name_columns(rc_table *table) {
  if (table->names) return RC_OK;
  RC_ALLOCATE(table->names, table->columns);
  for (int i = 0; i < table->columns; i++)
    RC_REQUIRE(asprintf(&table->names[i], "u%d", i + 1) > 0, RC_FAILED, "out of memory");
  return RC_OK;
}

static void drop_column(rc_table *table, int column) {
  for (size_t from = 0, to = 0; from < table->rows * table->columns; from++)
    if (from % table->columns != (size_t)column) table->values[to++] = table->values[from];
  free(table->names[column]);
  table->columns--;
  memmove(table->names + column, table->names + column + 1,
          (table->columns - column) * sizeof *table->names);
}

static bool has_numbers(const rc_table *table, int column) {
  for (size_t t = 0; t < table->rows; t++)
    if (!isnan(table->values[t * table->columns + column])) return true;
  return false;
}

static void put_oldest_first(rc_table *table) {
  const size_t width = table->columns;
  for (size_t i = 0; i < width; i++) table->newest_first |= rc_clock_column_falls(table, (int)i);
  if (!table->newest_first) return;
  fprintf(stderr, "The newest row comes first, so the rows are read and counted from the last.\n");
  for (size_t top = 0, end = table->rows - 1; top < end; top++, end--) {
    cblas_dswap((int)width, table->values + top * width, 1, table->values + end * width, 1);
    if (!table->lines) continue;
    const uint32_t line = table->lines[top];
    table->lines[top] = table->lines[end];
    table->lines[end] = line;
  }
}

static rc_status read_series(const char *columns, series *in) {
  rc_table *table = &in->table;
  RC_TRY(rc_table_load(in->path, (rc_table_request){.columns = columns, .keep_gaps = true}, table));
  rc_table_print_note(in->path, table);
  RC_TRY(name_columns(table));
  put_oldest_first(table);
  for (int i = table->columns - 1; !columns && i >= 0 && table->columns > 1; i--) {
    const bool numeric = has_numbers(table, i);
    if (numeric && !rc_column_is_of_a_calendar(table, i)) continue;
    fprintf(stderr, "Column '%s' %s, and is left out.\n", table->names[i],
            numeric ? "belongs to the date" : "holds no numbers");
    drop_column(table, i);
  }
  RC_REQUIRE(in->last <= (int)table->rows && in->first <= (int)table->rows, RC_BAD_INPUT,
             "--rows does not lie within the %zu rows of %s", table->rows, in->path);
  if (!in->last) in->last = (int)table->rows;
  if (!in->first) in->first = in->last + 1 - rc_outlook_test_rows(in->last);
  table->rows = in->last;
  return rc_table_refuse_gaps(in->path, table, 0, 0, NAN);
}

/* The time is continued by its step, and kept from the reservoirs. */
static rc_status take_clock(series *in) {
  rc_table *table = &in->table;
  for (int i = 0; i < table->columns && table->columns > 1; i++) {
    rc_clock_column clock;
    if (in->times || !rc_clock_column_find(table, i, &clock)) continue;
    fprintf(stderr, "Column '%s' is the time, and goes on in steps of %.6g.%s\n", table->names[i],
            clock.step,
            clock.is_even
                ? ""
                : " Its steps are uneven, but the forecast treats the rows as evenly spaced.");
    RC_ALLOCATE(in->times, table->rows);
    for (size_t t = 0; t < table->rows; t++) in->times[t] = table->values[t * table->columns + i];
    in->time_step = clock.step;
    in->time_name = table->names[i];
    table->names[i] = NULL;
    drop_column(table, i);
  }
  return RC_OK;
}

static rc_status print_outlook(series *in, bool shows_test, const rc_outlook_spec *spec,
                               const rc_outlook *outlook) {
  const int shown = shows_test ? spec->test_rows : 0;
  const size_t hidden = (size_t)(spec->test_rows - shown) * spec->dimension;
  if (in->times) RC_RESIZE(in->times, (size_t)spec->rows + spec->steps);
  for (int step = 0; in->times && step < spec->steps; step++)
    in->times[spec->rows + step] = in->times[spec->rows - 1] + (step + 1) * in->time_step;
  const rc_forecast_plan plan = {.observed =
                                     spec->values + (size_t)(spec->rows - shown) * spec->dimension,
                                 .observed_rows = shown,
                                 .closed_steps = spec->steps};
  const rc_forecast_table table = {.dimension = spec->dimension,
                                   .names = (const char *const *)in->table.names,
                                   .plan = &plan,
                                   .first_row = shows_test ? in->first : 0,
                                   .has_band = true,
                                   .time_name = in->time_name,
                                   .times = in->times ? in->times + spec->rows - shown : NULL};
  const rc_band *band = &outlook->band;
  return rc_print_forecast(
      &table, &(rc_band){band->low + hidden, band->median + hidden, band->high + hidden});
}

static void report(const series *in, const rc_outlook_spec *spec, const rc_outlook *outlook) {
  if (spec->steps)
    fprintf(stderr, "The %d steps after row %d were learned from rows %d to %d.\n", spec->steps,
            in->last, in->last - outlook->rows_learned + 1, in->last);
  fprintf(stderr,
          "Tested on rows %d to %d, after learning from rows %d to %d. The %g%% band held %.0f%% "
          "of them.\n",
          in->first, in->last, in->first - outlook->rows_learned_for_test, in->first - 1,
          100 * spec->share, 100 * outlook->coverage);
  if (isnan(outlook->error)) return;
  fprintf(stderr, "One-step RMSE/sd on rows %d to %d: %.4g\n", in->first, in->last, outlook->error);
  rc_print_baselines(stderr, outlook->error, &outlook->baselines);
}

rc_status rc_forecast_series(const rc_arguments *arguments, double share) {
  const char *rows = rc_argument(arguments, "rows");
  RC_SCOPED(release_series) series in = {.path = arguments->operands[0]};
  rc_outlook_spec spec = {.steps = rows ? 0 : DEFAULT_STEPS, .share = share};
  RC_TRY(rc_argument_integer(arguments, "steps", !rows, MOST_STEPS, &spec.steps));
  RC_REQUIRE(!rows || rc_parse_rows(rows, &in.first, &in.last), RC_BAD_INPUT,
             "--rows takes FIRST:LAST, not '%s'", rows);
  RC_TRY(read_series(rc_argument(arguments, "columns"), &in));
  RC_TRY(take_clock(&in));
  RC_TRY(rc_table_check_series(in.path, &in.table, 0, 0, rc_argument(arguments, "missing")));
  spec.values = in.table.values;
  spec.rows = in.last;
  spec.dimension = in.table.columns;
  spec.test_rows = in.last - in.first + 1;
  RC_SCOPED(rc_outlook_release) rc_outlook outlook = {0};
  RC_TRY_IN(rc_outlook_create(&spec, &outlook), in.path);
  RC_TRY(print_outlook(&in, rows, &spec, &outlook));
  report(&in, &spec, &outlook);
  return RC_OK;
}
