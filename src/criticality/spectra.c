#include <math.h>

#include "base/block_limit.h"
#include "base/linear_algebra.h"
#include "base/memory.h"
#include "criticality/window_storage.h"

size_t rc_window_eigenvalues_bytes(int nodes, int steps, int group_size) {
  const size_t order = RC_MIN(nodes, steps);
  return sizeof(double) * ((size_t)steps * rc_columns_held(nodes, group_size, 0) +
                           order * rc_columns_held((int)order, group_size, 0));
}

/* Z, whose columns have mean 0 and length 1. The order of the nodes changes no eigenvalue, but it
 * would change their last bits, so it is restored. */
static void standardise(const rc_window *window, double *z) {
  const rc_group *group = window->group;
  for (int place = 0; place < window->held.count; place++) {
    const int32_t node = window->held.nodes[place];
    const rc_node_moments moments = window->moments[node];
    if (moments.scale == 0) continue;
    const float *series = rc_series_at(window, &window->held, place);
    double *column = z + (size_t)window->steps * rc_columns_held(node, group->size, group->member);
    for (int step = 0; step < window->steps; step++)
      column[step] = (series[step] - moments.mean) * moments.scale;
  }
}

/* The correlation matrix Z' Z has the non-zero eigenvalues of Z Z'; the smaller one is formed. */
rc_status rc_window_eigenvalues(rc_window *window, double *eigenvalues) {
  RC_TRY(rc_window_require_full(window));
  const rc_group *group = window->group;
  const rc_linear_algebra *algebra = rc_group_algebra(group);
  const int nodes = window->nodes, steps = window->steps, order = RC_MIN(nodes, steps);
  RC_TRY(rc_require_group_size(group->size, rc_group_size_for(steps, nodes, group->size)));
  RC_AUTO double *z = NULL;
  RC_AUTO double *products = NULL;
  RC_ALLOCATE(z, (size_t)steps * window->held.count);
  RC_ALLOCATE(products, (size_t)order * rc_columns_held(order, group->size, group->member));
  standardise(window, z);
  const rc_dense gram = {.values = products, .stride = order, .columns = order};
  algebra->add_square(group, order == nodes ? RC_TRANSPOSED : RC_PLAIN, order, RC_MAX(nodes, steps),
                      -1, (rc_dense){.values = z, .stride = steps, .columns = nodes}, gram);
  /* Negated, they rise in the order wanted. Rounding can take a zero past 0. */
  RC_TRY(algebra->eigenvalues(group, order, gram, eigenvalues));
  for (int i = 0; i < order; i++) eigenvalues[i] = eigenvalues[i] < 0 ? -eigenvalues[i] : 0;
  return RC_OK;
}

typedef struct {
  double cosine, sine;
} phasor;

/* A direct transform takes any length, and costs less than the steps that filled the window. */
rc_status rc_window_power_spectrum(rc_window *window, double *power) {
  RC_TRY(rc_window_require_full(window));
  const int steps = window->steps;
  RC_AUTO phasor *circle = NULL;
  RC_ALLOCATE(circle, steps);
  double mean = 0;
  for (int step = 0; step < steps; step++) {
    const double angle = 2 * M_PI * step / steps;
    circle[step] = (phasor){cos(angle), sin(angle)};
    mean += window->activity[step];
  }
  mean /= steps;
  power[0] = 0;
  for (int k = 1; k <= steps / 2; k++) {
    phasor sum = {0, 0};
    for (int step = 0, turn = 0; step < steps; step++, turn += turn < steps - k ? k : k - steps) {
      sum.cosine += (window->activity[step] - mean) * circle[turn].cosine;
      sum.sine += (window->activity[step] - mean) * circle[turn].sine;
    }
    const int sides = 2 * k == steps ? 1 : 2;
    power[k] = sides * (sum.cosine * sum.cosine + sum.sine * sum.sine) / steps / steps;
  }
  return RC_OK;
}
