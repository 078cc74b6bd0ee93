/* The radius of any matrix whose links are at hand: reducible, periodic or badly scaled. */
#include <lapacke.h>
#include <math.h>

#include "base/memory.h"
#include "base/reproducible.h"
#include "matrix/radius.h"

enum { MOST_DENSE = 4096 /* nodes that LAPACK is given */ };

static rc_status dense_radius(const rc_links *links, double *radius) {
  const int n = links->rows;
  RC_AUTO double *matrix = NULL;
  RC_ALLOCATE(matrix, (size_t)n * (n + 2));
  double *real = matrix + (size_t)n * n, *imaginary = real + n;
  for (int i = 0; i < n; i++)
    for (size_t k = links->start[i]; k < links->start[i + 1]; k++)
      matrix[(size_t)i * n + links->columns[k]] = links->weights[k];
  const lapack_int info =
      LAPACKE_dgeev(LAPACK_COL_MAJOR, 'N', 'N', n, matrix, n, real, imaginary, NULL, 1, NULL, 1);
  RC_REQUIRE(info == 0, RC_FAILED, "the spectral radius was not found: dgeev returned %d", info);
  *radius = 0;
  for (int i = 0; i < n; i++) *radius = fmax(*radius, hypot(real[i], imaginary[i]));
  return RC_OK;
}

/* All eigenvalues of a cycle have the geometric mean of its weights for their modulus. */
static double cycle_radius(const rc_links *cycle) {
  double sum = 0;
  for (int k = 0; k < cycle->rows; k++) sum += RC_REPRODUCIBLE(log2, u10)(fabs(cycle->weights[k]));
  return RC_REPRODUCIBLE(exp2, u10)(sum / cycle->rows);
}

static rc_status component_radius(rc_radius_problem problem, rc_links *links, double *radius) {
  const int n = problem.size = links->rows;
  problem.context = links;
  *radius = rc_links_count(links) == (size_t)n ? cycle_radius(links) : 0;
  if (rc_links_count(links) <= (size_t)n) return RC_OK;
  int exponent;
  bool dies;
  RC_TRY(rc_radius_balance(&problem, &exponent, &dies));
  if (dies) return RC_OK;
  /* LAPACK takes about as long as n^3 / 2 links, and is left what would take longer. */
  if (n <= MOST_DENSE) problem.most_products = 0.5 * n * n * n / (double)rc_links_count(links);
  RC_TRY(rc_radius_directed(&problem, radius));
  if (isnan(*radius)) RC_TRY(dense_radius(links, radius));
  *radius = ldexp(rc_radius_agreed(problem.group, *radius), exponent);
  return RC_OK;
}

/* The nodes of one component form a chain through `next`; `place` numbers them. */
static void copy_component(const rc_links *links, int first, const int *next, int *place,
                           rc_links *part) {
  part->rows = 0;
  for (int i = first; i >= 0; i = next[i]) place[i] = part->rows++;
  size_t count = 0;
  for (int i = first; i >= 0; part->start[place[i] + 1] = count, i = next[i])
    for (size_t k = links->start[i]; k < links->start[i + 1]; k++, count++) {
      part->columns[count] = (uint16_t)place[links->columns[k]];
      part->weights[count] = links->weights[k];
    }
}

rc_status rc_radius_of_links(rc_radius_problem problem, rc_links *links, bool symmetric,
                             double *radius) {
  const int n = problem.size = links->rows;
  problem.multiply = rc_links_multiply;
  problem.context = links;
  if (symmetric) {
    const int exponent = rc_links_normalise(links);
    RC_TRY(rc_radius_symmetric(&problem, radius));
    *radius = ldexp(*radius, exponent);
    return RC_OK;
  }
  problem.tolerance = 1e-9;
  problem.check_every = 25;
  RC_AUTO int *component = NULL;
  RC_SCOPED(rc_links_release) rc_links part = {0};
  RC_ALLOCATE(component, 4 * n);
  RC_TRY(rc_links_keep_cycles(links, component));
  RC_TRY(rc_links_allocate(n, rc_links_count(links), &part));
  int *first = component + n, *next = first + n, *place = next + n;
  for (int i = 0; i < n; i++) first[i] = -1;
  for (int i = n - 1; i >= 0; i--) next[i] = first[component[i]], first[component[i]] = i;
  *radius = 0;
  for (int c = 0; c < n; c++) {
    double own;
    copy_component(links, first[c], next, place, &part);
    if (part.rows == 0) continue;
    RC_TRY(component_radius(problem, &part, &own));
    *radius = fmax(*radius, own);
  }
  return RC_OK;
}
