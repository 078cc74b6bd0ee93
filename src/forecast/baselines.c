#include "forecast/baselines.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "dynamics/moments.h"

enum { MOST_ORDER = 64, MOST_TERMS = 512, MOST_ROWS = 10000, ROWS_PER_TERM = 4 };
static const double ROOT_RIDGE = 1e-10; /* keeps collinear and constant columns harmless */

/* The columns of `qr` are a constant, the rows 1, 2, ... back, and then the targets. So one
 * factorisation holds the fit of every order. */
typedef struct {
  int dimension, terms, height;
  double *mean, *scale, *qr;
} regression;

static void release_regression(regression *r) {
  free(r->mean);
  free(r->scale);
  free(r->qr);
}

/* Counted from the first observed row. The history's first row stands in for any before it. */
static const double *row_at(const rc_forecast_plan *rows, int dimension, int t) {
  return t >= 0 ? rows->observed + (size_t)t * dimension
                : rows->history + (size_t)RC_MAX(0, rows->history_rows + t) * dimension;
}

static double standardised(const regression *r, const rc_forecast_plan *rows, int t, int i) {
  return (row_at(rows, r->dimension, t)[i] - r->mean[i]) / r->scale[i];
}

static double term(const regression *r, const rc_forecast_plan *rows, int t, int k) {
  return k ? standardised(r, rows, t - 1 - (k - 1) / r->dimension, (k - 1) % r->dimension) : 1;
}

static double *column(const regression *r, int k) {
  return r->qr + (size_t)k * r->height;
}

static rc_status factorise(const regression *r, const rc_forecast_plan *rows) {
  for (int k = 0; k < r->terms + r->dimension; k++) {
    for (int t = 0; t < rows->observed_rows; t++)
      column(r, k)[t] = k < r->terms ? term(r, rows, t, k) : standardised(r, rows, t, k - r->terms);
    column(r, k)[rows->observed_rows + k] = ROOT_RIDGE;
  }
  RC_AUTO double *tau = NULL;
  RC_ALLOCATE(tau, r->terms + r->dimension);
  const int info =
      LAPACKE_dgeqrf(LAPACK_COL_MAJOR, r->height, r->terms + r->dimension, r->qr, r->height, tau);
  RC_REQUIRE(info == 0, RC_FAILED, "LAPACK's dgeqrf failed with code %d", info);
  return RC_OK;
}

static int best_order(const regression *r, int rows) {
  int best = 0;
  double least = INFINITY;
  for (int order = 0, used = 1; used <= r->terms; order++, used += r->dimension) {
    double criterion = r->dimension * 2.0 * used / RC_MAX(rows - used - 1, 1);
    for (int k = r->terms; k < r->terms + r->dimension; k++)
      criterion += 2 * log(cblas_dnrm2(k + 1 - used, column(r, k) + used, 1));
    if (criterion < least) least = criterion, best = order;
  }
  return best;
}

/* Leaves each column's weights at the top of its target's column. */
static rc_status fit(const double *values, int rows, int dimension, regression *r, int *order) {
  const int most_terms = RC_MIN(MOST_TERMS, rows / ROWS_PER_TERM);
  const int longest = RC_MIN(rows - 1, RC_MAX(1, RC_MIN(MOST_ORDER, most_terms / dimension)));
  const int terms = 1 + longest * dimension;
  *r = (regression){
      .dimension = dimension, .terms = terms, .height = rows - longest + terms + dimension};
  RC_ALLOCATE(r->mean, dimension);
  RC_ALLOCATE(r->scale, dimension);
  RC_ALLOCATE(r->qr, (size_t)r->height * (terms + dimension));
  for (int i = 0; i < dimension; i++) {
    const rc_moments moments = rc_moments_of(values + i, rows, dimension);
    r->mean[i] = moments.mean;
    r->scale[i] = moments.high > moments.low ? sqrt(moments.variance) : 1;
  }
  RC_TRY(factorise(r, &(rc_forecast_plan){values, longest, values + (size_t)longest * dimension,
                                          rows - longest, 0}));
  *order = best_order(r, rows - longest);
  cblas_dtrsm(CblasColMajor, CblasLeft, CblasUpper, CblasNoTrans, CblasNonUnit,
              1 + *order * dimension, dimension, 1, r->qr, r->height, column(r, terms), r->height);
  return RC_OK;
}

rc_status rc_baselines_measure(const double *training, int training_rows, int dimension,
                               const rc_forecast_plan *test, const bool *skipped,
                               rc_baselines *baselines) {
  const int used = RC_MIN(training_rows, MOST_ROWS);
  const size_t size = (size_t)test->observed_rows * dimension;
  RC_SCOPED(release_regression) regression r = {0};
  RC_AUTO double *truth = NULL, *repeated = NULL, *linear = NULL;
  RC_TRY(fit(training + (size_t)(training_rows - used) * dimension, used, dimension, &r,
             &baselines->order));
  RC_ALLOCATE(truth, size);
  RC_ALLOCATE(repeated, size);
  RC_ALLOCATE(linear, size);
  size_t at = 0;
  for (int t = 0; t < test->observed_rows; t++)
    for (int i = 0; i < dimension && !(skipped && skipped[t]); i++, at++) {
      double sum = 0;
      for (int k = 0; k <= baselines->order * dimension; k++)
        sum += column(&r, r.terms + i)[k] * term(&r, test, t, k);
      linear[at] = r.mean[i] + r.scale[i] * sum;
      repeated[at] = row_at(test, dimension, t - 1)[i];
      truth[at] = row_at(test, dimension, t)[i];
    }
  const rc_forecast_plan scored = {.observed = truth, .observed_rows = (int)(at / dimension)};
  baselines->linear = rc_forecast_error(&scored, dimension, linear);
  baselines->last_row = rc_forecast_error(&scored, dimension, repeated);
  return RC_OK;
}
