/* Nodes and weights that sum any law shaped like a sample over its whole range, however wide:
 * single sizes where the law changes quickly, and Gauss-Legendre panels in ln s elsewhere. */
#pragma once

#include "fit/histogram.h"

enum { RC_GRID_NODES = 4096 };

typedef struct {
  int nodes;
  double centre, spread;   /* the sample's mean and standard deviation of ln s */
  double x[RC_GRID_NODES]; /* ln s - centre */
  double weight[RC_GRID_NODES];
} rc_size_grid;

void rc_size_grid_lay(const rc_sample *sample, rc_size_grid *grid);
