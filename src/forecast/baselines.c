#include "forecast/baselines.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "dynamics/moments.h"

enum { MOST_ORDER = 64, MOST_TERMS = 512, MOST_ROWS = 10000, ROWS_PER_TERM = 4 };
static const double ROOT_RIDGE = 1e-10; /* keeps collinear and constant columns harmless */

/* Rows to be answered: each by itself from the rows before it, or by its targets from it too. */
typedef struct {
  rc_forecast_plan rows;
  const double *targets; /* of the observed rows, or NULL */
  const bool *skipped;   /* among them, or NULL */
} questions;

/* The columns of `qr` are a constant, the rows from the latest known one back, and then the
 * answers. So one factorisation holds the fit of every order. */
typedef struct {
  int dimension, outputs, terms, height;
  double *mean, *scale; /* of the inputs, and then of the answers */
  double *qr;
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

static const double *answer_at(const regression *r, const questions *asked, int t) {
  return (asked->targets ?: asked->rows.observed) + (size_t)t * r->outputs;
}

static bool is_skipped(const questions *asked, int t) {
  return asked->skipped && asked->skipped[t];
}

static double standardised(const regression *r, double value, int i) {
  return (value - r->mean[i]) / r->scale[i];
}

static double term(const regression *r, const questions *asked, int t, int k) {
  if (k-- == 0) return 1;
  const double *row = row_at(&asked->rows, r->dimension, t - !asked->targets - k / r->dimension);
  return standardised(r, row[k % r->dimension], k % r->dimension);
}

static double *column(const regression *r, int k) {
  return r->qr + (size_t)k * r->height;
}

static rc_status factorise(const regression *r, const questions *asked) {
  const int rows = asked->rows.observed_rows;
  for (int k = 0, i = -r->terms; i < r->outputs; k++, i++) {
    for (int t = 0; t < rows; t++)
      if (!is_skipped(asked, t))
        column(r, k)[t] = i < 0 ? term(r, asked, t, k)
                                : standardised(r, answer_at(r, asked, t)[i], r->dimension + i);
    column(r, k)[rows + k] = ROOT_RIDGE;
  }
  RC_AUTO double *tau = NULL;
  RC_ALLOCATE(tau, r->terms + r->outputs);
  const int info =
      LAPACKE_dgeqrf(LAPACK_COL_MAJOR, r->height, r->terms + r->outputs, r->qr, r->height, tau);
  RC_REQUIRE(info == 0, RC_FAILED, "LAPACK's dgeqrf failed with code %d", info);
  return RC_OK;
}

static int best_order(const regression *r, const questions *asked) {
  int best = 0, rows = 0;
  for (int t = 0; t < asked->rows.observed_rows; t++) rows += !is_skipped(asked, t);
  double least = INFINITY;
  for (int order = 0, used = 1; used <= r->terms; order++, used += r->dimension) {
    double criterion = r->outputs * 2.0 * used / RC_MAX(rows - used - 1, 1);
    for (int k = r->terms; k < r->terms + r->outputs; k++)
      criterion += 2 * log(cblas_dnrm2(k + 1 - used, column(r, k) + used, 1));
    if (criterion < least) least = criterion, best = order;
  }
  return best;
}

/* Those from row `first` on. */
static questions later(const regression *r, questions all, int first) {
  return (questions){{all.rows.observed, first, row_at(&all.rows, r->dimension, first),
                      all.rows.observed_rows - first, 0},
                     all.targets ? answer_at(r, &all, first) : NULL,
                     all.skipped ? all.skipped + first : NULL};
}

/* Leaves each answer's weights at the top of its column. `r` has its dimension and outputs. */
static rc_status fit(questions all, int most_order, regression *r, int *order) {
  all = later(r, all, RC_MAX(0, all.rows.observed_rows - MOST_ROWS));
  const int rows = all.rows.observed_rows, dimension = r->dimension, width = dimension + r->outputs;
  const int most_terms = RC_MIN(MOST_TERMS, rows / ROWS_PER_TERM);
  const int longest = RC_MIN(rows - 1, RC_MAX(1, RC_MIN(most_order, most_terms / dimension)));
  r->terms = 1 + longest * dimension;
  r->height = rows - longest + r->terms + r->outputs;
  RC_ALLOCATE(r->mean, width);
  RC_ALLOCATE(r->scale, width);
  RC_ALLOCATE(r->qr, (size_t)r->height * (r->terms + r->outputs));
  for (int i = 0; i < width; i++) {
    const rc_moments moments =
        i < dimension ? rc_moments_of(all.rows.observed + i, rows, dimension)
                      : rc_moments_of(answer_at(r, &all, 0) + i - dimension, rows, r->outputs);
    r->mean[i] = moments.mean;
    r->scale[i] = moments.high > moments.low ? sqrt(moments.variance) : 1;
  }
  const questions asked = later(r, all, longest);
  RC_TRY(factorise(r, &asked));
  *order = best_order(r, &asked);
  cblas_dtrsm(CblasColMajor, CblasLeft, CblasUpper, CblasNoTrans, CblasNonUnit,
              1 + *order * dimension, r->outputs, 1, r->qr, r->height, column(r, r->terms),
              r->height);
  return RC_OK;
}

static rc_status score(const regression *r, const questions *test, rc_baselines *baselines) {
  const size_t size = (size_t)test->rows.observed_rows * r->outputs;
  RC_AUTO double *truth = NULL, *repeated = NULL, *linear = NULL;
  RC_ALLOCATE(truth, size);
  RC_ALLOCATE(repeated, size);
  RC_ALLOCATE(linear, size);
  size_t at = 0;
  for (int t = 0; t < test->rows.observed_rows; t++)
    for (int i = 0; i < r->outputs && !is_skipped(test, t); i++, at++) {
      double sum = 0;
      for (int k = 0; k <= baselines->order * r->dimension; k++)
        sum += column(r, r->terms + i)[k] * term(r, test, t, k);
      linear[at] = r->mean[r->dimension + i] + r->scale[r->dimension + i] * sum;
      repeated[at] = test->targets ? NAN : row_at(&test->rows, r->dimension, t - 1)[i];
      truth[at] = answer_at(r, test, t)[i];
    }
  const rc_forecast_plan scored = {.observed = truth, .observed_rows = (int)(at / r->outputs)};
  baselines->linear = rc_forecast_error(&scored, r->outputs, linear);
  baselines->last_row = rc_forecast_error(&scored, r->outputs, repeated);
  return RC_OK;
}

rc_status rc_baselines_measure(const double *training, int training_rows, int dimension,
                               const rc_forecast_plan *test, const bool *skipped,
                               rc_baselines *baselines) {
  RC_SCOPED(release_regression) regression r = {dimension, .outputs = dimension};
  RC_TRY(fit((questions){.rows = {.observed = training, .observed_rows = training_rows}},
             MOST_ORDER, &r, &baselines->order));
  return score(&r, &(questions){*test, .skipped = skipped}, baselines);
}

/* A row is answered by the step before it, unless it has targets. */
static rc_status ask(const rc_source_info *info, const rc_signal *signal, int washout, int rows,
                     bool **skipped, questions *asked) {
  const int lead = !info->targets;
  RC_ALLOCATE(*skipped, rows);
  for (int t = lead; signal->ages && t < rows; t++)
    (*skipped)[t] = !rc_step_counts(signal->ages, t - lead, washout, lead);
  *asked =
      (questions){{.observed = signal->values, .observed_rows = rows}, signal->targets, *skipped};
  return RC_OK;
}

static rc_status fit_signal(const rc_source_info *info, const rc_signal *signal, int washout,
                            regression *r, int *order) {
  RC_AUTO bool *skipped = NULL;
  questions training;
  *r = (regression){info->dimension, .outputs = info->targets ?: info->dimension};
  RC_TRY(ask(info, signal, washout, info->training_steps + !info->targets, &skipped, &training));
  return fit(training, signal->ages ? RC_MIN(MOST_ORDER, washout + 1) : MOST_ORDER, r, order);
}

rc_status rc_baselines_of_signal(const rc_source_info *info, const rc_signal *signal, int washout,
                                 rc_span test, rc_baselines *baselines) {
  RC_SCOPED(release_regression) regression r = {0};
  RC_AUTO bool *skipped = NULL;
  questions all;
  RC_TRY(fit_signal(info, signal, washout, &r, &baselines->order));
  RC_TRY(ask(info, signal, washout, test.first + test.count, &skipped, &all));
  const questions asked = later(&r, all, test.first);
  return score(&r, &asked, baselines);
}

rc_status rc_baselines_trained_on(const rc_source_info *info, const rc_signal *signal, int washout,
                                  const rc_forecast_plan *test, const bool *skipped,
                                  rc_baselines *baselines) {
  RC_SCOPED(release_regression) regression r = {0};
  RC_TRY(fit_signal(info, signal, washout, &r, &baselines->order));
  return score(&r, &(questions){*test, .skipped = skipped}, baselines);
}
