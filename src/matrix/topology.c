/* A topology gives each pair of nodes a chance of being linked, and the pairs are independent. So
 * any region can be drawn without the rest. Stored results depend on every detail of this file. */
#include <math.h>

#include "base/memory.h"
#include "base/reproducible.h"
#include "kernels/kernel_table.h"
#include "matrix/topology.h"

enum { EDGE = RC_DRAW_EDGE, AREA = RC_DRAW_AREA, USUAL_DEGREE = 6 };

typedef struct {
  const rc_matrix_spec *spec;
  const rc_topology *topology;
  int nodes;
  double degree;
  int64_t rank_step; /* scale_free: scatters the hubs */
  double power, appeal_sum;
} pattern;

/* The part of a square that lies in the matrix. */
typedef struct {
  int top, left, bottom, right; /* all inclusive */
} square;

static double degree_of(const rc_topology *topology, bool symmetric) {
  if (topology->kind == RC_TOPOLOGY_DELAYS) return topology->delays;
  if (topology->degree > 0) return topology->degree;
  return topology->kind == RC_TOPOLOGY_RING ? 1 + symmetric : USUAL_DEGREE;
}

/* Watts and Strogatz's small world, in the form of Song and Wang, Phys. Rev. E 90, 062801 (2014):
 * a link of the ring stays with chance 1 - rewiring, and the others spread over all pairs. */
static double ring_chance(const pattern *p, int offset) {
  const int behind = (offset % p->nodes + p->nodes) % p->nodes;
  if (behind == 0) return 0;
  const bool symmetric = p->spec->symmetric;
  const int distance = symmetric ? RC_MIN(behind, p->nodes - behind) : behind;
  const int at_distance = symmetric && 2 * distance != p->nodes ? 2 : 1;
  const double left_over = (p->degree - (1 + symmetric) * (distance - 1)) / at_distance;
  const double rewiring = p->topology->kind == RC_TOPOLOGY_RING ? 0 : p->topology->rewiring;
  return (1 - rewiring) * RC_MAX(0, RC_MIN(left_over, 1)) + rewiring * p->degree / (p->nodes - 1);
}

/* The delay N + offset. An odd number of delays includes N; half of the others lie on either side,
 * one in each of equal stretches. Every attempt has the same, as one apparatus would. */
static double delay_chance(const pattern *p, int offset) {
  const int64_t count = p->topology->delays / 2, reach = RC_MAX(p->nodes / 2, count);
  const int distance = offset < 0 ? -offset : offset;
  if (offset == 0) return p->topology->delays % 2;
  if (count == 0 || distance > reach) return 0;
  const int64_t stretch = (distance * count - 1) / reach, before = stretch * reach / count;
  rc_random random = rc_random_stream(p->spec->seed, 0, RC_DRAW_DELAYS,
                                      2 * stretch + (offset < 0 && !p->spec->symmetric));
  return distance == before + 1 + rc_random_below(&random, (stretch + 1) * reach / count - before);
}

/* Chung and Lu's graph, in which the node of rank r expects a degree in proportion to r^-power. */
static double rank_of(const pattern *p, int node) {
  return (double)((node + 1) * p->rank_step % p->nodes + 1);
}

static double appeal(const pattern *p, double rank) {
  return RC_REPRODUCIBLE(pow, u10)(rank, -p->power);
}

static double rank_chance(const pattern *p, double first, double second) {
  return p->degree * p->nodes / (p->appeal_sum * p->appeal_sum) * appeal(p, first * second);
}

static double first_rank(const pattern *p, int first, int last) {
  double rank = p->nodes;
  for (int node = first; node <= last; node++) rank = fmin(rank, rank_of(p, node));
  return rank;
}

static bool coprime(int64_t a, int64_t b) {
  while (b) {
    const int64_t rest = a % b;
    a = b, b = rest;
  }
  return a == 1;
}

/* A stochastic block model, whose modules are runs of nodes. */
static int module_of(const pattern *p, int64_t node) {
  return (int)(((node + 1) * p->topology->modules - 1) / p->nodes);
}

static double chance_within(const pattern *p, int64_t module) {
  const int modules = p->topology->modules;
  const int64_t size = (module + 1) * p->nodes / modules - module * p->nodes / modules;
  return (1 - p->topology->mixing) * p->degree / (double)(size - 1);
}

static double chance_between(const pattern *p) {
  return p->topology->mixing * p->degree / (p->nodes - (double)p->nodes / p->topology->modules);
}

static pattern pattern_of(const rc_matrix_spec *spec) {
  pattern p = {.spec = spec,
               .topology = &spec->topology,
               .nodes = spec->nodes,
               .degree = degree_of(&spec->topology, spec->symmetric)};
  if (p.topology->kind != RC_TOPOLOGY_SCALE_FREE) return p;
  for (p.rank_step = (int64_t)(0.618 * p.nodes); !coprime(p.rank_step, p.nodes);) p.rank_step++;
  p.power = 1 / (p.topology->degree_exponent - 1);
  /* Beyond the first ranks the sum is an integral. */
  const double summed = RC_MIN(p.nodes, 16) + 0.5, end = p.nodes + 0.5;
  for (int rank = 1; rank < summed; rank++) p.appeal_sum += appeal(&p, rank);
  p.appeal_sum += (end * appeal(&p, end) - summed * appeal(&p, summed)) / (1 - p.power);
  return p;
}

/* Of a link from node j to node i. Above 1 it is certain. */
static double chance(const pattern *p, int i, int j) {
  switch (p->topology->kind) {
  case RC_TOPOLOGY_SCALE_FREE:
    return i == j ? 0 : rank_chance(p, rank_of(p, i), rank_of(p, j));
  case RC_TOPOLOGY_MODULAR:
    if (module_of(p, i) != module_of(p, j)) return chance_between(p);
    return i == j ? 0 : chance_within(p, module_of(p, i));
  case RC_TOPOLOGY_DELAYS:
    return delay_chance(p, i - j);
  default:
    return ring_chance(p, i - j);
  }
}

/* No pair of the square has a higher chance. */
static double ceiling(const pattern *p, square s) {
  double most = 0;
  switch (p->topology->kind) {
  case RC_TOPOLOGY_SCALE_FREE:
    return rank_chance(p, first_rank(p, s.top, s.bottom), first_rank(p, s.left, s.right));
  case RC_TOPOLOGY_MODULAR:
    for (int module = module_of(p, RC_MAX(s.top, s.left));
         module <= module_of(p, RC_MIN(s.bottom, s.right)); module++)
      most = fmax(most, chance_within(p, module));
    return fmax(most, chance_between(p));
  default: /* the chance is the same along a diagonal */
    for (int offset = s.top - s.right; offset <= s.bottom - s.left; offset++)
      most = fmax(most, chance(p, RC_MAX(offset, 0), RC_MAX(-offset, 0)));
    return most;
  }
}

typedef struct {
  rc_span rows;
  int columns;
  size_t stride;
  void *weights;
} region;

static void put(const pattern *p, const region *to, int i, int j, double quantile) {
  if (i < to->rows.first || i >= to->rows.first + to->rows.count || j >= to->columns) return;
  rc_weight_set(p->spec, to->weights, (i - to->rows.first) * to->stride + j,
                p->spec->weights == RC_WEIGHTS_INT8 ? rc_int8_weight(quantile) : 2 * quantile - 1);
}

/* Draws candidates at the square's ceiling, by their gaps, and thins them to their own chance. */
static void draw_square(const pattern *p, int top, int left, const region *to) {
  const square s = {top, left, RC_MIN(top + EDGE, p->nodes) - 1, RC_MIN(left + EDGE, p->nodes) - 1};
  const double most = fmin(ceiling(p, s), 1);
  if (!(most > 0)) return;
  const double log_skipped = RC_REPRODUCIBLE(log1p, u10)(-most);
  rc_random stream = rc_random_stream(p->spec->seed, p->spec->attempt, RC_DRAW_MATRIX,
                                      top / EDGE * (RC_MAX_NODES / EDGE) + left / EDGE);
  for (int position = 0; position < AREA; position++) {
    if (most < 1) {
      const double gap = RC_REPRODUCIBLE(log, u35)(1 - rc_random_uniform(&stream)) / log_skipped;
      if (!(gap < AREA - position)) return;
      position += (int)gap;
    }
    const int i = top + position / EDGE, j = left + position % EDGE;
    if (i > s.bottom || j > s.right || (p->spec->symmetric && j > i)) continue;
    const double own = fmin(chance(p, i, j), 1);
    const double quantile = own > 0 ? rc_random_uniform(&stream) * (most / own) : 1;
    if (quantile >= 1) continue;
    put(p, to, i, j, quantile);
    if (p->spec->symmetric) put(p, to, j, i, quantile);
  }
}

void rc_topology_fill(const rc_matrix_spec *spec, rc_span rows, int columns, size_t stride,
                      void *to) {
  const pattern p = pattern_of(spec);
  const region whole = {rows, columns, stride, to};
  for (int top = rows.first / EDGE * EDGE; top < rows.first + rows.count; top += EDGE)
    for (int left = 0; left < columns; left += EDGE) {
      const bool above = spec->symmetric && left > top;
      draw_square(&p, above ? left : top, above ? top : left, &whole);
    }
}

double rc_topology_links(const rc_matrix_spec *spec, rc_span rows) {
  const pattern p = pattern_of(spec);
  if (p.topology->kind != RC_TOPOLOGY_SCALE_FREE) return p.degree * rows.count;
  double sum = 0;
  for (int i = 0; i < rows.count; i++) sum += appeal(&p, rank_of(&p, rows.first + i));
  return p.degree * p.nodes * sum / p.appeal_sum;
}

rc_status rc_topology_check(const rc_topology *topology, int nodes, bool symmetric) {
  const pattern p = {
      .topology = topology, .nodes = nodes, .degree = degree_of(topology, symmetric)};
  const rc_topology_kind kind = topology->kind;
  if (kind == RC_TOPOLOGY_DELAYS) {
    RC_REQUIRE(topology->delays >= 1 && topology->delays < 2 * nodes, RC_BAD_INPUT,
               "%d nodes have 1 to %d delays, not %d", nodes, 2 * nodes - 1, topology->delays);
    return RC_OK;
  }
  if (kind == RC_TOPOLOGY_RANDOM && topology->degree == 0) return RC_OK;
  RC_REQUIRE(p.degree <= nodes - 1, RC_BAD_INPUT, "%d nodes allow a degree of at most %d, not %g",
             nodes, nodes - 1, p.degree);
  RC_REQUIRE(kind != RC_TOPOLOGY_SCALE_FREE || topology->degree_exponent > 2, RC_BAD_INPUT,
             "the degree exponent must be above 2, not %g", topology->degree_exponent);
  if (kind != RC_TOPOLOGY_MODULAR) return RC_OK;
  RC_REQUIRE(topology->modules >= 2 && topology->modules <= nodes / 2, RC_BAD_INPUT,
             "%d nodes can form 2 to %d modules, not %d", nodes, nodes / 2, topology->modules);
  /* The first module is a smallest one. */
  RC_REQUIRE(chance_within(&p, 0) <= 1 && chance_between(&p) <= 1, RC_BAD_INPUT,
             "%d modules of %d nodes have no room for a degree of %g at a mixing of %g",
             topology->modules, nodes / topology->modules, p.degree, topology->mixing);
  return RC_OK;
}
