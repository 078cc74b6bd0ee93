#include "dynamics/deviation.h"

#include <stdbool.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/vectors.h"
#include "dynamics/moments.h"

rc_grid rc_grid_around(const double *samples, size_t count, int dimension, double margin,
                       int cells) {
  rc_grid grid = {.cells = cells};
  for (int axis = 0; axis < 2; axis++) {
    const rc_moments seen = rc_moments_of(samples + RC_MIN(axis, dimension - 1), count, dimension);
    grid.low[axis] = seen.low - margin * (seen.high - seen.low);
    grid.high[axis] = seen.high + margin * (seen.high - seen.low);
  }
  return grid;
}

static void count_visits(const rc_references *shape, const rc_grid *grid, const double *samples,
                         int stride, int32_t *visits) {
  const double *xs = samples + shape->lag * stride, *ys = shape->lag ? samples : samples + 1;
  const int cells = grid->cells, points = shape->length - shape->lag;
  const double x_density = cells / (grid->high[0] - grid->low[0]);
  const double y_density = cells / (grid->high[1] - grid->low[1]);
  for (size_t t = 0; t < (size_t)points; t++) {
    const double x = (xs[t * stride] - grid->low[0]) * x_density;
    const double y = (ys[t * stride] - grid->low[1]) * y_density;
    const bool inside = x >= 0 && x < cells && y >= 0 && y < cells; /* false for NaN */
    visits[inside ? (int)x * cells + (int)y : cells * cells]++;
  }
}

static int32_t *visits_of(const rc_occupancy *occupancy, int reference) {
  return occupancy->visits + (size_t)reference * occupancy->cell_count;
}

/* Summed over the first `count` references. Orbits are equally long, so their distance follows from
 * the visits that they have in common, and there are none beyond the cells of `visits`. */
RC_WIDEST_VECTORS static int64_t distance_to_each(const rc_occupancy *occupancy, int count,
                                                  const int32_t *visits) {
  const int outside = occupancy->cell_count - 1;
  const int64_t points = occupancy->references->length - occupancy->references->lag;
  int first = outside, end = 0;
  for (int cell = 0; cell < outside; cell++) {
    const int low = visits[cell] ? cell : outside, high = visits[cell] ? cell + 1 : 0;
    first = RC_MIN(first, low);
    end = RC_MAX(end, high);
  }
  int64_t sum = 0;
  for (int k = 0; k < count; k++) {
    const int32_t *other = visits_of(occupancy, k);
    int32_t common = RC_MIN(visits[outside], other[outside]);
    for (int cell = first; cell < end; cell++) common += RC_MIN(visits[cell], other[cell]);
    sum += 2 * (points - common);
  }
  return sum;
}

rc_status rc_occupancy_count(const rc_references *references, const rc_grid *grid,
                             rc_occupancy *occupancy) {
  const int count = references->count, stride = references->stride;
  *occupancy = (rc_occupancy){references, .cell_count = grid->cells * grid->cells + 1};
  RC_ALLOCATE(occupancy->visits, (size_t)count * occupancy->cell_count);
  int64_t sum = 0;
  for (int k = 0; k < count; k++) {
    count_visits(references, grid, references->samples + (size_t)k * references->length * stride,
                 stride, visits_of(occupancy, k));
    sum += distance_to_each(occupancy, k, visits_of(occupancy, k));
  }
  occupancy->d0 = sum / (count * (count - 1) / 2.0 * (references->length - references->lag));
  return RC_OK;
}

void rc_occupancy_release(rc_occupancy *occupancy) {
  free(occupancy->visits);
  *occupancy = (rc_occupancy){0};
}

double rc_occupancy_rest_deviation(const rc_occupancy *occupancy) {
  const rc_references *references = occupancy->references;
  int64_t most = 0;
  for (int cell = 0; cell < occupancy->cell_count; cell++) {
    int64_t all = 0;
    for (int k = 0; k < references->count; k++) all += visits_of(occupancy, k)[cell];
    most = RC_MAX(most, all);
  }
  return 2 - 2 * most / ((double)references->count * (references->length - references->lag));
}

rc_status rc_occupancy_deviation(const rc_occupancy *occupancy, const rc_grid *grid,
                                 const double *samples, int stride, double *deviation) {
  const rc_references *references = occupancy->references;
  RC_AUTO int32_t *visits = NULL;
  RC_ALLOCATE(visits, occupancy->cell_count);
  count_visits(references, grid, samples, stride, visits);
  const int64_t sum = distance_to_each(occupancy, references->count, visits);
  *deviation = sum / ((double)references->count * (references->length - references->lag));
  return RC_OK;
}
