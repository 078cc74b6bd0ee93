/* The spectral radius, to a relative 1e-6: by Lanczos for a symmetric matrix, and otherwise by
 * Arnoldi on a power of it. The start vector comes from the seed. */
#include "matrix/radius.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "base/memory.h"

enum {
  LANCZOS_STEPS = 5000,
  LANCZOS_CHECK_EVERY = 16,
  ARNOLDI_STEPS = 200,
  ARNOLDI_USUAL_STEPS = 50,
  MOST_POWER = 1 << 20,
  ARNOLDI_CHECK_EVERY = 96 /* products */
};

/* What is left of a new vector, relatively, once the basis spans all that the start can reach. */
static const double EXHAUSTED = 1e-13;
/* In a band of eigenvalues, as a lattice has, no single one is told apart, but the modulus settles.
 */
static const double SETTLED = 1e-6;

typedef struct {
  const rc_radius_problem *problem;
  double *scaled;
  int products;
} linear_map;

/* y = factor map x, for any x; y may be x. */
static rc_status apply(linear_map *map, double factor, const double *x, double *y) {
  const rc_radius_problem *problem = map->problem;
  const int n = problem->size;
  const double largest = fabs(x[cblas_idamax(n, x, 1)]),
               shrink = largest > 1e-300 ? 1 / largest : 0;
  for (int i = 0; i < n; i++) map->scaled[i] = x[i] * shrink;
  problem->multiply(problem->context, map->scaled, y);
  cblas_dscal(n, factor * largest, y, 1);
  return ++map->products % problem->poll_every ? RC_OK : rc_poll_call(problem->poll);
}

double rc_radius_agreed(const rc_group *group, double value) {
  if (group->member != 0) value = 0;
  group->sum(group, &value, 1);
  return value;
}

static double norm(int n, const double *x) {
  return sqrt(cblas_ddot(n, x, 1, x, 1));
}

static void draw_start(const rc_radius_problem *problem, double *x) {
  rc_random random = problem->start;
  for (int i = 0; i < problem->size; i++) x[i] = rc_random_between(&random, -1, 1);
  cblas_dscal(problem->size, 1 / norm(problem->size, x), x, 1);
}

typedef struct {
  double modulus, residual;
} ritz_value;

/* Eigenvalue `index`, from 1, of the tridiagonal matrix after `steps` steps. */
static rc_status lanczos_ritz(int steps, const double *alpha, const double *beta, int index,
                              ritz_value *ritz) {
  RC_AUTO double *work = NULL;
  RC_AUTO lapack_int *failed = NULL;
  RC_ALLOCATE(work, 4 * steps);
  RC_ALLOCATE(failed, steps);
  double *diagonal = memcpy(work, alpha, steps * sizeof *work);
  double *beside = memcpy(work + steps, beta, steps * sizeof *work);
  double *values = work + 2 * steps, *vector = work + 3 * steps;
  lapack_int found;
  const lapack_int info = LAPACKE_dstevx(LAPACK_COL_MAJOR, 'V', 'I', steps, diagonal, beside, 0, 0,
                                         index, index, 0, &found, values, vector, steps, failed);
  RC_REQUIRE(info == 0, RC_FAILED, "the spectral radius was not found: dstevx returned %d", info);
  *ritz = (ritz_value){fabs(values[0]), fabs(beta[steps - 1] * vector[steps - 1])};
  return RC_OK;
}

/* Lanczos. Lost orthogonality only repeats values that have converged, so an end of the spectrum
 * is left alone once it has. */
rc_status rc_radius_symmetric(const rc_radius_problem *problem, double *radius) {
  const int n = problem->size;
  RC_AUTO double *vectors = NULL, *alpha = NULL;
  RC_ALLOCATE(vectors, 4 * n);
  RC_ALLOCATE(alpha, 2 * LANCZOS_STEPS);
  double *beta = alpha + LANCZOS_STEPS, largest_entry = 0, halfway = 0;
  linear_map map = {problem, vectors + 3 * n, 0};
  ritz_value ends[2] = {{0, INFINITY}, {0, INFINITY}};
  *radius = 0;
  draw_start(problem, vectors);
  for (int k = 0; k < LANCZOS_STEPS; k++) {
    double *current = vectors + k % 3 * n, *next = vectors + (k + 1) % 3 * n;
    RC_TRY(apply(&map, 1, current, next));
    if (k > 0) cblas_daxpy(n, -beta[k - 1], vectors + (k - 1) % 3 * n, 1, next, 1);
    alpha[k] = cblas_ddot(n, current, 1, next, 1);
    cblas_daxpy(n, -alpha[k], current, 1, next, 1);
    beta[k] = norm(n, next);
    largest_entry = fmax(largest_entry, fmax(fabs(alpha[k]), k > 0 ? beta[k - 1] : 0));
    const bool exhausted = rc_radius_agreed(problem->group, beta[k] <= EXHAUSTED * largest_entry);
    if (exhausted || (k + 1) % LANCZOS_CHECK_EVERY == 0) {
      for (int end = 0; end < 2; end++)
        if (ends[end].residual > problem->tolerance * *radius)
          RC_TRY(lanczos_ritz(k + 1, alpha, beta, end ? k + 1 : 1, &ends[end]));
      *radius = rc_radius_agreed(problem->group, fmax(ends[0].modulus, ends[1].modulus));
      const double residual =
          rc_radius_agreed(problem->group, fmax(ends[0].residual, ends[1].residual));
      if (exhausted || residual <= problem->tolerance * *radius) return RC_OK;
    }
    if (k == LANCZOS_STEPS / 2) halfway = *radius;
    cblas_dscal(n, 1 / beta[k], next, 1);
  }
  if (*radius - halfway <= SETTLED * *radius) return RC_OK;
  return RC_FAIL(RC_FAILED, "the spectral radius was not found in %d Lanczos steps", LANCZOS_STEPS);
}

/* The largest eigenvalue of the Hessenberg matrix after `steps` steps. Its residual also covers any
 * other value that could still overtake it. */
static rc_status arnoldi_ritz(int steps, const double *hessenberg, int stride, ritz_value *ritz) {
  RC_AUTO double *matrix = NULL;
  RC_ALLOCATE(matrix, 2 * (steps + 1) * steps);
  double *vectors = matrix + steps * steps, *real = vectors + steps * steps,
         *imaginary = real + steps;
  LAPACKE_dlacpy(LAPACK_COL_MAJOR, 'A', steps, steps, hessenberg, stride, matrix, steps);
  const lapack_int info = LAPACKE_dgeev(LAPACK_COL_MAJOR, 'N', 'V', steps, matrix, steps, real,
                                        imaginary, NULL, 1, vectors, steps);
  RC_REQUIRE(info == 0, RC_FAILED, "the spectral radius was not found: dgeev returned %d", info);
  double reach = 0;
  ritz->modulus = 0;
  for (int i = 0; i < steps; i++) {
    if (imaginary[i] < 0) continue;
    const double *last = vectors + i * steps + steps - 1, modulus = hypot(real[i], imaginary[i]);
    const double residual =
        hessenberg[(steps - 1) * stride + steps] * hypot(*last, imaginary[i] > 0 ? last[steps] : 0);
    ritz->modulus = fmax(ritz->modulus, modulus);
    reach = fmax(reach, modulus + residual);
  }
  ritz->residual = reach - ritz->modulus;
  return RC_OK;
}

/* Makes the vector after the `count` of the basis orthogonal to them, and fills its column of the
 * Hessenberg matrix. One pass of Gram-Schmidt leaves too much. */
static void orthogonalise(int n, int count, double *basis, double *column) {
  double overlaps[ARNOLDI_STEPS], *next = basis + (size_t)count * n;
  for (int pass = 0; pass < 2; pass++) {
    cblas_dgemv(CblasColMajor, CblasTrans, n, count, 1, basis, n, next, 1, 0, overlaps, 1);
    cblas_dgemv(CblasColMajor, CblasNoTrans, n, count, -1, basis, n, overlaps, 1, 1, next, 1);
    cblas_daxpy(count, 1, overlaps, 1, column, 1);
  }
  column[count] = norm(n, next);
}

/* The mean growth of x in these many products. In that unit, their power stays within the range of
 * a double. x is left as a better start. */
static rc_status rough_radius(linear_map *map, int products, double *x, double *radius) {
  const int n = map->problem->size;
  *radius = 1;
  for (int i = 0; i < products; i++) {
    RC_TRY(apply(map, 1, x, x));
    const double growth = norm(n, x);
    *radius *= pow(growth, 1.0 / products);
    if (growth > 0) cblas_dscal(n, 1 / growth, x, 1);
  }
  *radius = rc_radius_agreed(map->problem->group, *radius);
  return RC_OK;
}

/* Arnoldi on a power of the map. The eigenvalues fill a disc and crowd at its rim; the power
 * spreads them, so that a short basis holds all rivals. Nothing is restarted, which could lose the
 * largest. */
static rc_status arnoldi(const rc_radius_problem *problem, int power, double *radius,
                         bool *converged) {
  const int n = problem->size, most = RC_MIN(n, ARNOLDI_STEPS), stride = most + 1;
  const int check_every = problem->check_every ?: RC_MAX(2, ARNOLDI_CHECK_EVERY / power);
  RC_AUTO double *basis = NULL, *hessenberg = NULL, *scaled = NULL;
  RC_ALLOCATE(basis, (size_t)n * (most + 1));
  RC_ALLOCATE(hessenberg, stride * most);
  RC_ALLOCATE(scaled, n);
  linear_map map = {problem, scaled, 0};
  draw_start(problem, basis);
  RC_TRY(rough_radius(&map, power, basis, radius));
  const double unit = *radius;
  *converged = true;
  if (unit == 0) return RC_OK;
  for (int k = 1; k <= most; k++) {
    double *next = basis + (size_t)k * n, *column = hessenberg + (k - 1) * stride;
    for (int i = 0; i < power; i++) RC_TRY(apply(&map, 1 / unit, i ? next : next - n, next));
    orthogonalise(n, k, basis, column);
    const bool exhausted =
        rc_radius_agreed(problem->group, k == n || column[k] <= EXHAUSTED * norm(k, column));
    if (exhausted || k % check_every == 0 || k == most) {
      ritz_value ritz;
      RC_TRY(arnoldi_ritz(k, hessenberg, stride, &ritz));
      *radius = rc_radius_agreed(problem->group, unit * pow(ritz.modulus, 1.0 / power));
      if (exhausted || rc_radius_agreed(problem->group,
                                        ritz.residual <= power * problem->tolerance * ritz.modulus))
        return RC_OK;
    }
    cblas_dscal(n, 1 / column[k], next, 1);
  }
  *converged = false;
  return RC_OK;
}

/* A higher power thins out the rivals, and divides the error of the modulus even where they tie. */
rc_status rc_radius_directed(const rc_radius_problem *problem, double *radius) {
  *radius = NAN;
  for (int power = 1 + (int)(sqrt(problem->size) / 2); power <= MOST_POWER; power *= 4) {
    const double before = *radius;
    const int steps = isnan(before) ? ARNOLDI_USUAL_STEPS : ARNOLDI_STEPS;
    *radius = NAN;
    if (problem->most_products > 0 && (double)steps * power > problem->most_products) return RC_OK;
    bool converged;
    RC_TRY(arnoldi(problem, power, radius, &converged));
    if (converged || fabs(*radius - before) <= SETTLED * before) return RC_OK;
  }
  return RC_FAIL(RC_FAILED, "the spectral radius was not found with powers up to %d", MOST_POWER);
}
