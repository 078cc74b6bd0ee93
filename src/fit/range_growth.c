/* Inside a wide true law, the range of least KS distance is a chance part of the whole. So each
 * bound moves outwards, in steps of about 10%, as far as the fit predicts the counts. The grown
 * range is kept unless its KS distance exceeds 1 / sqrt(n). */
#include "fit/range_growth.h"

#include <math.h>

#include "fit/estimators.h"

/* A step takes in at least this factor in size, and this many values. */
static const double STEP_FACTOR = 1.1, STEP_VALUES = 10;
/* A step earns the allowance less its surprise. The bound goes where the earnings peak, so that one
 * unlucky step does not end the growth. */
static const double ALLOWANCE = 2.5, HOPELESS = -25;
/* Few samples of a true law have a KS distance above this over sqrt n. */
static const double CHANCE_DISTANCE = 1;

/* The range one step wider, downwards (-1) or upwards (+1); the same if there are no more sizes. */
static rc_sample step_out(const rc_histogram *histogram, const rc_sample *inner, int direction) {
  int first = (int)(inner->size - histogram->size), last = first + inner->bins - 1;
  int *bound = direction < 0 ? &first : &last;
  const double start = histogram->log_size[*bound];
  for (double added = 0; *bound + direction >= 0 && *bound + direction < histogram->bins;) {
    *bound += direction;
    added += histogram->count[*bound];
    if (added >= STEP_VALUES && fabs(histogram->log_size[*bound] - start) >= log(STEP_FACTOR))
      break;
  }
  return rc_sample_of_bins(histogram, first, last + 1, histogram->size[first],
                           histogram->size[last]);
}

/* The squared standard score of the count that `outer` adds, as the fit to `inner` predicts it. */
static double surprise(const rc_sample *inner, double gamma, const rc_sample *outer) {
  const bool upwards = outer->high > inner->high;
  rc_power_law inside, outside;
  rc_power_law_set(&inside, gamma, inner->low, inner->high);
  rc_power_law_set(&outside, gamma, upwards ? inner->high + 1 : outer->low,
                   upwards ? outer->high : inner->low - 1);
  const double expected = inner->n * outside.total / inside.total *
                          exp(gamma * (outside.log_reference - inside.log_reference));
  const rc_log_moments fitted = rc_power_law_log_moments(&inside);
  const double lever = rc_power_law_log_moments(&outside).mean - fitted.mean;
  const double variance_of_log = 1 / expected + (1 + lever * lever / fitted.variance) / inner->n;
  return pow(log((outer->n - inner->n) / expected), 2) / variance_of_log;
}

static rc_sample grow(const rc_histogram *histogram, rc_sample inner, int direction) {
  rc_sample best = inner;
  for (double gamma = NAN, since_peak = 0; since_peak > HOPELESS;) {
    const rc_sample outer = step_out(histogram, &inner, direction);
    if (outer.bins == inner.bins) break;
    gamma = rc_gamma_ml(&inner, gamma);
    since_peak += ALLOWANCE - surprise(&inner, gamma, &outer);
    if (since_peak > 0) {
      best = outer;
      since_peak = 0;
    }
    inner = outer;
  }
  return best;
}

rc_sample rc_grow_range(const rc_histogram *histogram, const rc_sample *core) {
  const rc_sample grown = grow(histogram, grow(histogram, *core, 1), -1);
  const double distance = rc_ks_distance(&grown, rc_gamma_ml(&grown, NAN));
  return distance <= CHANCE_DISTANCE / sqrt(grown.n) ? grown : *core;
}
