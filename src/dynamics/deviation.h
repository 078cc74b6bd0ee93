/* How far an orbit's long-run picture is from the attractor's: the sum, over the cells of a plane,
 * of the differences between the shares of time spent there. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/status.h"

enum { RC_REFERENCES = 16 };

/* cells x cells over a rectangle, and one more cell for everything outside. */
typedef struct {
  int cells;
  double low[2], high[2];
} rc_grid;

/* Covers the samples, and `margin` times their range on each side. */
rc_grid rc_grid_around(const double *samples, size_t count, int dimension, double margin,
                       int cells);

/* The plane is that of the first two components, or of a single one and its past. */
typedef struct {
  int count, length;     /* of the orbits, and of each in samples */
  int lag;               /* 0 with two components */
  int stride;            /* values from one sample to the next */
  const double *samples; /* the orbits, one after another */
} rc_references;

/* How often each reference orbit visits each cell. */
typedef struct {
  const rc_references *references;
  int cell_count;
  int32_t *visits; /* references x cell_count */
  double d0;       /* the mean deviation between two of them */
} rc_occupancy;

rc_status rc_occupancy_count(const rc_references *references, const rc_grid *grid,
                             rc_occupancy *occupancy);
void rc_occupancy_release(rc_occupancy *occupancy);

/* The least deviation of an orbit that does not move. */
double rc_occupancy_rest_deviation(const rc_occupancy *occupancy);

/* The mean deviation between the references and as long an orbit. `grid` is theirs, in the units
 * of `samples`. */
rc_status rc_occupancy_deviation(const rc_occupancy *occupancy, const rc_grid *grid,
                                 const double *samples, int stride, double *deviation);
