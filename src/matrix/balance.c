/* Other units for each node keep a matrix's eigenvalues, but decide how far rounding moves them.
 * LAPACK's balancing looks only at neighbours, and misses what adds up along rings and chains. */
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/reproducible.h"
#include "matrix/radius.h"

enum { MOST_ROUNDS = 40, HARMLESS_GROWTH = 10, MOST_GROWTH = 400 /* powers of 2 */ };

/* A sum that is this small beside its terms is rounding. */
static const double CANCELLED = 1e-11;

/* x becomes links x, divided by its largest entry. Returns log2 of that. */
static double step(const rc_links *links, double *x, double *spare) {
  double largest = 0;
  for (int i = 0; i < links->rows; i++) {
    double sum = 0, size = 0;
    for (size_t k = links->start[i]; k < links->start[i + 1]; k++) {
      const double term = links->weights[k] * x[links->columns[k]];
      sum += term, size += fabs(term);
    }
    spare[i] = fabs(sum) > CANCELLED * size ? sum : 0;
    largest = RC_MAX(largest, fabs(spare[i]));
  }
  for (int i = 0; largest > 0 && i < links->rows; i++) x[i] = spare[i] / largest;
  return RC_REPRODUCIBLE(log2, u10)(largest);
}

static void draw(const rc_radius_problem *problem, double *x) {
  rc_random random = problem->start;
  for (int i = 0; i < problem->size; i++) x[i] = rc_random_between(&random, -1, 1);
}

/* Fills `peaks` with how far each node outgrows the long-term rate on the way, or sets `dies`. */
static rc_status find_peaks(const rc_radius_problem *problem, double *peaks, bool *dies) {
  const rc_links *links = problem->context;
  const int n = links->rows;
  const int half = (int)fmin(10 + 4.0 * n * n / (double)rc_links_count(links), 30 * sqrt(n));
  RC_AUTO double *x = NULL;
  RC_ALLOCATE(x, 2 * n);
  double rate = 0, level = 0;
  draw(problem, x);
  for (int k = 1; k <= 2 * half; k++) {
    const double growth = step(links, x, x + n);
    if ((*dies = isinf(growth))) return RC_OK;
    if (k > half) rate += growth / half;
    if (k % problem->poll_every == 0) RC_TRY(rc_poll_call(problem->poll));
  }
  draw(problem, x);
  for (int i = 0; i < n; i++) peaks[i] = 1;
  for (int k = 1; k <= 2 * half && level < MOST_GROWTH; k++) {
    level += step(links, x, x + n) - rate;
    const double factor = RC_REPRODUCIBLE(exp2, u10)(fmin(level, MOST_GROWTH));
    for (int i = 0; i < n; i++) peaks[i] = RC_MAX(peaks[i], factor * fabs(x[i]));
    if (k % problem->poll_every == 0) RC_TRY(rc_poll_call(problem->poll));
  }
  return RC_OK;
}

/* Measures each node in units of its peak, until no signal grows for a while only. */
static rc_status level_peaks(const rc_radius_problem *problem, int *exponent, bool *dies) {
  rc_links *links = problem->context;
  RC_AUTO double *peaks = NULL;
  RC_ALLOCATE(peaks, links->rows);
  for (int round = 0, most = INT32_MAX; round < MOST_ROUNDS && most > HARMLESS_GROWTH; round++) {
    RC_TRY(find_peaks(problem, peaks, dies));
    if (*dies) return RC_OK;
    most = 0;
    for (int i = 0; i < links->rows; i++) {
      most = RC_MAX(most, ilogb(peaks[i]));
      for (size_t k = links->start[i]; k < links->start[i + 1]; k++)
        links->weights[k] =
            ldexp(links->weights[k], ilogb(peaks[links->columns[k]]) - ilogb(peaks[i]));
    }
    *exponent += rc_links_normalise(links);
  }
  return RC_OK;
}

/* y = L x, for the Laplacian of the links' sizes. Returns x . y. */
static double laplacian(const rc_links *links, const double *x, double *y) {
  double energy = 0;
  memset(y, 0, links->rows * sizeof *y);
  for (int i = 0; i < links->rows; i++)
    for (size_t k = links->start[i]; k < links->start[i + 1]; k++) {
      const double difference = x[i] - x[links->columns[k]],
                   flow = fabs(links->weights[k]) * difference;
      y[i] += flow, y[links->columns[k]] -= flow;
      energy += flow * difference;
    }
  return energy;
}

/* Newton's step for the logarithms of the units in which each node gets as much as it gives, by
 * conjugate gradients. */
static rc_status find_shifts(const rc_radius_problem *problem, double *shifts) {
  const rc_links *links = problem->context;
  const int n = links->rows;
  RC_AUTO double *excess = NULL;
  RC_ALLOCATE(excess, 4 * n);
  double *total = excess + n, *direction = total + n, *image = direction + n, before = 1, first = 0;
  for (int i = 0; i < n; i++)
    for (size_t k = links->start[i]; k < links->start[i + 1]; k++) {
      const int j = links->columns[k];
      const double size = fabs(links->weights[k]);
      excess[i] += size, excess[j] -= size, total[i] += size, total[j] += size;
    }
  for (int i = 0; i < n; i++) shifts[i] = 0, total[i] = fmax(total[i], 1e-300);
  for (int k = 1; k <= n; k++) {
    double left = 0;
    for (int i = 0; i < n; i++) left += excess[i] * excess[i] / total[i];
    if (k == 1) first = left;
    if (left <= 1e-6 * first + 1e-24) break;
    for (int i = 0; i < n; i++) direction[i] = excess[i] / total[i] + left / before * direction[i];
    const double length = (before = left) / laplacian(links, direction, image);
    if (!isfinite(length)) break;
    for (int i = 0; i < n; i++) shifts[i] += length * direction[i], excess[i] -= length * image[i];
    if (k % problem->poll_every == 0) RC_TRY(rc_poll_call(problem->poll));
  }
  return RC_OK;
}

/* A signal that drifts slowly down a chain grows too steadily for its peaks to show. */
static rc_status stop_drift(const rc_radius_problem *problem) {
  rc_links *links = problem->context;
  RC_AUTO double *shifts = NULL;
  RC_ALLOCATE(shifts, links->rows);
  for (int round = 0; round < MOST_ROUNDS; round++) {
    RC_TRY(find_shifts(problem, shifts));
    double largest = 0, steepest = 1;
    for (int i = 0; i < links->rows; i++) {
      largest = fmax(largest, fabs(shifts[i]));
      for (size_t k = links->start[i]; k < links->start[i + 1]; k++)
        steepest = fmax(steepest, fabs(shifts[links->columns[k]] - shifts[i]));
    }
    if (largest < 2) break;
    for (int i = 0; i < links->rows; i++)
      for (size_t k = links->start[i]; k < links->start[i + 1]; k++)
        links->weights[k] *=
            RC_REPRODUCIBLE(exp, u10)((shifts[links->columns[k]] - shifts[i]) / steepest);
  }
  return RC_OK;
}

rc_status rc_radius_balance(const rc_radius_problem *problem, int *exponent, bool *dies) {
  *exponent = rc_links_normalise(problem->context);
  RC_TRY(level_peaks(problem, exponent, dies));
  if (*dies) return RC_OK;
  RC_TRY(stop_drift(problem));
  return level_peaks(problem, exponent, dies);
}
