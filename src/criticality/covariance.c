#include "criticality/covariance.h"

#include <cblas.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

enum { BATCH_ROWS = 512 };

size_t rc_covariance_bytes(int units, int stretches) {
  return sizeof(float) *
         (stretches * rc_triangle_size(units) + ((size_t)units + BATCH_ROWS) * units);
}

rc_status rc_covariance_create(int units, int stretches, rc_covariance *covariance) {
  *covariance = (rc_covariance){.units = units, .stretches = stretches};
  RC_ALLOCATE(covariance->products, stretches * rc_triangle_size(units));
  RC_ALLOCATE(covariance->square, (size_t)units * units);
  RC_ALLOCATE(covariance->batch, (size_t)BATCH_ROWS * units);
  return RC_OK;
}

void rc_covariance_release(rc_covariance *covariance) {
  free(covariance->products);
  free(covariance->square);
  free(covariance->batch);
  *covariance = (rc_covariance){0};
}

static void add_batch(rc_covariance *covariance) {
  const int units = covariance->units;
  cblas_ssyrk(CblasRowMajor, CblasLower, CblasTrans, units, covariance->waiting, 1,
              covariance->batch, units, 1, covariance->square, units);
  covariance->waiting = 0;
}

void rc_covariance_add(rc_covariance *covariance, const double *standardised) {
  if (covariance->waiting == BATCH_ROWS) add_batch(covariance);
  float *row = covariance->batch + (size_t)covariance->waiting++ * covariance->units;
  for (int unit = 0; unit < covariance->units; unit++) row[unit] = (float)standardised[unit];
}

void rc_covariance_close(rc_covariance *covariance, int stretch) {
  add_batch(covariance);
  for (int unit = 0; unit < covariance->units; unit++) {
    float *row = covariance->square + (size_t)unit * covariance->units;
    const size_t bytes = (unit + 1) * sizeof *row;
    memcpy(rc_stretch_products(covariance, stretch) + rc_triangle_size(unit), row, bytes);
    memset(row, 0, bytes);
  }
}

/* The ratio is trace^2 over the sum of the squared entries, which needs no eigenvalues. Its inverse
 * is found without each stretch in turn, and last with all. */
static void inverse_ratios(const rc_covariance *covariance, const double *inverse_deviation,
                           double *inverses) {
  const int stretches = covariance->stretches;
  double traces[RC_MOST_STRETCHES + 1] = {0}, squares[RC_MOST_STRETCHES + 1] = {0};
  double least = INFINITY;
  for (int unit = 0; unit < covariance->units; unit++) least = fmin(least, inverse_deviation[unit]);
  for (int i = 0; i < covariance->units; i++)
    for (int j = 0; j <= i; j++) {
      const double scale = least / inverse_deviation[i] * (least / inverse_deviation[j]);
      double parts[RC_MOST_STRETCHES + 1] = {0}, total = 0;
      for (int s = 0; s < stretches; s++)
        total += parts[s] = scale * rc_stretch_products(covariance, s)[rc_triangle_size(i) + j];
      for (int s = 0; s <= stretches; s++) {
        const double entry = total - parts[s];
        squares[s] += (i == j ? 1 : 2) * entry * entry;
        if (i == j) traces[s] += entry;
      }
    }
  for (int s = 0; s <= stretches; s++) inverses[s] = squares[s] / (traces[s] * traces[s]);
}

void rc_participation(const rc_covariance *covariance, const rc_recording *recording,
                      rc_participation_sums *sums) {
  const int count = covariance->stretches;
  double inverses[RC_MOST_STRETCHES + 1], mean_inverse = 0, mean_ratio = 0;
  inverse_ratios(covariance, recording->inverse_deviation, inverses);
  for (int s = 0; s < count; s++) {
    mean_inverse += inverses[s] / count;
    mean_ratio += 1 / inverses[s] / count;
  }
  /* Sampling adds a term in 1 / rows to the inverse, which is what the jackknife removes. */
  const double ratio = 1 / inverses[count];
  const double endless = count * inverses[count] - (count - 1) * mean_inverse;
  const double shortfall = 1 / fmin(1, fmax(endless, 1.0 / covariance->units)) - ratio;
  for (int s = 0; s < count; s++)
    sums[s] = (rc_participation_sums){1, ratio - (count - 1) * (1 / inverses[s] - mean_ratio),
                                      shortfall, covariance->units};
}
