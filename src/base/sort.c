#include "base/sort.h"

#include <math.h>
#include <stdlib.h>

static int rising_with_nan_last(const void *a, const void *b) {
  const double left = *(const double *)a, right = *(const double *)b;
  if (isnan(left) || isnan(right)) return !!isnan(left) - !!isnan(right);
  return (left > right) - (left < right);
}

int rc_sort(double *values, int count) {
  qsort(values, count, sizeof *values, rising_with_nan_last);
  while (count > 0 && isnan(values[count - 1])) count--;
  return count;
}
