#include "fit/size_grid.h"

#include <math.h>

enum { PANEL_NODES = 4, FIRST_PANEL_SIZE = 128, NARROWEST_PANEL = 24 };

static const double ABSCISSA[PANEL_NODES] = {-0.8611363115940526, -0.3399810435848563,
                                             0.3399810435848563, 0.8611363115940526};
static const double WEIGHT[PANEL_NODES] = {0.3478548451374538, 0.6521451548625461,
                                           0.6521451548625461, 0.3478548451374538};

/* Stands for infinity; its square is still finite. */
static const double FARTHEST = 1e100;

static void add_node(rc_size_grid *grid, double log_size, double weight) {
  grid->x[grid->nodes] = log_size - grid->centre;
  grid->weight[grid->nodes++] = weight;
}

static void add_panel(rc_size_grid *grid, double first, double end) {
  const double half = log1p((end - first) / (first - 0.5)) / 2, middle = log(first - 0.5) + half;
  for (int i = 0; i < PANEL_NODES; i++) {
    const double log_size = middle + half * ABSCISSA[i];
    add_node(grid, log_size, half * WEIGHT[i] * exp(log_size));
  }
}

/* Narrow enough for a peak at the centre or for a pile at a bound, and growing once far past the
 * largest size. */
static double panel_sizes(const rc_size_grid *grid, const rc_sample *sample, double size) {
  const double log_size = log(size), beyond = log_size - sample->log_size[sample->bins - 1];
  const double width =
      fmin(fmax(grid->spread, fabs(log_size - grid->centre) / 4), fmax(0.5, beyond / 5));
  double sizes = size * expm1(width);
  if (beyond < 1) sizes = fmin(sizes, size - sample->low);
  if (log(sample->high) - grid->centre < grid->spread)
    sizes = fmin(sizes, (sample->high - size) / 2);
  return floor(sizes);
}

void rc_size_grid_lay(const rc_sample *sample, rc_size_grid *grid) {
  grid->nodes = 0;
  grid->centre = rc_sample_mean_log(sample);
  double squares = 0;
  for (int bin = 0; bin < sample->bins; bin++)
    squares += sample->count[bin] * pow(sample->log_size[bin] - grid->centre, 2);
  grid->spread = sqrt(squares / sample->n);
  const double end = fmin(sample->high + 1, FARTHEST);
  for (double size = sample->low; size < end && grid->nodes + PANEL_NODES <= RC_GRID_NODES;) {
    const double sizes = panel_sizes(grid, sample, size);
    const bool single = size < FIRST_PANEL_SIZE || sizes < NARROWEST_PANEL;
    const double next = single ? size + 1 : fmin(size + sizes, end);
    if (single)
      add_node(grid, log(size), 1);
    else
      add_panel(grid, size, next);
    size = next;
  }
}
