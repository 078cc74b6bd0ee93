#include "replica/column.h"

#include <cblas.h>
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/sort.h"
#include "fit/uncertainty.h"

rc_status rc_columns_begin(const rc_wanted *wanted, int members, rc_columns *columns) {
  for (rc_quantity each = {0}; rc_quantity_next(wanted, &each);) {
    rc_column *column = &columns->of[each.condition][each.row];
    *column = (rc_column){members, .length = each.length};
    const bool pooled = rc_measurements[each.row].combination == RC_POOLED;
    const size_t rows = rc_has_rows(each.row) ? members : pooled ? rc_column_blocks(column) : 1;
    RC_ALLOCATE(column->values, rows * each.length);
    columns->histograms[each.row][each.condition] = (rc_histograms){members, .sizes = each.length};
  }
  return RC_OK;
}

rc_status rc_columns_add(const rc_wanted *wanted, int member, const rc_record *record,
                         rc_columns *columns) {
  for (rc_quantity each = {0}; rc_quantity_next(wanted, &each);) {
    const rc_column *column = &columns->of[each.condition][each.row];
    const rc_array found = rc_quantity_find(each, record);
    const double *values = found.values;
    const int32_t *pairs = found.values;
    if (rc_has_rows(each.row))
      for (size_t i = 0; i < (size_t)each.length; i++)
        column->values[member * (size_t)each.length + i] = values ? values[i] : NAN;
    else if (rc_measurements[each.row].combination == RC_MEAN)
      cblas_daxpy((int)found.count, 1.0 / column->members, values, 1, column->values, 1);
    else if (rc_measurements[each.row].combination == RC_POOLED)
      cblas_daxpy((int)found.count, 1, values, 1,
                  column->values + (size_t)(member % rc_column_blocks(column)) * each.length, 1);
    else
      for (size_t i = 0; i + 1 < found.count; i += 2) {
        RC_TRY(rc_histograms_add(&columns->histograms[each.row][each.condition], member, pairs[i],
                                 pairs[i + 1]));
        column->values[pairs[i]] += pairs[i + 1];
      }
  }
  return RC_OK;
}

rc_status rc_columns_finish(const rc_wanted *wanted, rc_columns *columns) {
  for (rc_quantity each = {0}; rc_quantity_next(wanted, &each);) {
    if (rc_measurements[each.row].combination != RC_HISTOGRAM) continue;
    rc_column *column = &columns->of[each.condition][each.row];
    RC_ALLOCATE(column->p, each.length);
    const double total = cblas_dasum(each.length, column->values, 1);
    for (int s = 0; total > 0 && s < each.length; s++) column->p[s] = column->values[s] / total;
  }
  return RC_OK;
}

void rc_columns_release(rc_columns *columns) {
  for (int row = 0; row < rc_measurement_count; row++)
    for (rc_condition condition = 0; condition < RC_CONDITIONS; condition++) {
      free(columns->of[condition][row].values);
      free(columns->of[condition][row].p);
      rc_histograms_release(&columns->histograms[row][condition]);
    }
  *columns = (rc_columns){0};
}

double rc_column_median(const rc_column *column, int component, const int32_t *chosen) {
  RC_AUTO double *values = rc_allocate(column->members, sizeof *values);
  int count = 0;
  for (size_t i = 0; values && i < (size_t)column->members; i++) {
    const double value = column->values[i * column->length + component];
    if (!isnan(value) && (!chosen || chosen[i])) values[count++] = value;
  }
  if (count == 0) return NAN;
  rc_sort(values, count);
  return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

rc_estimate rc_column_estimate(const rc_column *column, int component, const int32_t *chosen) {
  rc_scatter scatter = {0};
  int count = 0;
  for (size_t i = 0; i < (size_t)column->members; i++)
    if (chosen[i])
      rc_scatter_add(&scatter, column->values[i * column->length + component]), count++;
  if (count == 0 || scatter.count < count) return (rc_estimate){NAN, NAN, NAN, NAN};
  scatter.squares *= (count - 1.0) / count / count; /* as the means of resamples would scatter */
  return rc_estimate_from(scatter.mean, &scatter, count);
}

double rc_columns_mean(const rc_columns *columns, int row, int component) {
  const rc_column *column = &columns->of[RC_TRAINED][row];
  double sum = 0, count = rc_has_rows(row) ? 0 : column->members;
  for (int i = 0; !rc_has_rows(row) && i < column->length; i++) sum += column->values[i];
  for (size_t i = 0; rc_has_rows(row) && i < (size_t)column->members; i++) {
    const double value = column->values[i * column->length + component];
    if (!isnan(value)) sum += value, count++;
  }
  return count > 0 ? sum / count : NAN;
}
