#include "criticality/branching.h"

#include <cblas.h>
#include <string.h>

#include "base/memory.h"

enum { HALF_SPAN = RC_LAG_SPAN / 2, FEWEST_LAGS = 8, GRID = 32, REFINEMENTS = 36 };
/* The standard score that the sum of the first slopes must reach. Many such sums are tried. */
static const double MEMORY_SCORE = 4;
/* That score peaks at 1.26 timescales, so this many times its lag takes in 2.5 of them. Later
 * slopes add more noise than signal. */
static const double PEAKS_FITTED = 2;
/* A branching process has b <= 1. Far above that, the slope at lag 1 stands alone. */
static const double LARGEST_AMPLITUDE = 2;
static const double FASTEST_DECAY = 7; /* a bin: m is 0.001 */

static int tier_of(int entry) {
  return RC_MAX(entry / HALF_SPAN - 1, 0);
}

/* How many lags an entry stands for. */
static int width_of(int entry) {
  return 1 << tier_of(entry);
}

static int lag_of(int entry) {
  return (entry - tier_of(entry) * HALF_SPAN) * width_of(entry);
}

static void add_to_tier(rc_correlator *correlator, int tier, double value, rc_lag_sums *sums);

static void flush_tier(rc_correlator *correlator, int tier, rc_lag_sums *sums) {
  struct rc_lag_tier *own = &correlator->tiers[tier];
  const double *fresh = own->values + RC_LAG_SPAN;
  const int count = own->waiting;
  for (int lag = tier ? HALF_SPAN : 0; lag < RC_LAG_SPAN; lag++) {
    sums->products[tier * HALF_SPAN + lag] += cblas_ddot(count, fresh, 1, fresh - lag, 1);
    sums->pairs[tier * HALF_SPAN + lag] += fmax(0, count - fmax(0, lag - (double)own->used));
  }
  for (int i = own->used % 2 == 0; tier + 1 < RC_LAG_TIERS && i < count; i += 2)
    add_to_tier(correlator, tier + 1, (fresh[i - 1] + fresh[i]) / 2, sums);
  memmove(own->values, own->values + count, RC_LAG_SPAN * sizeof *fresh);
  own->used += count;
  own->waiting = 0;
}

static void add_to_tier(rc_correlator *correlator, int tier, double value, rc_lag_sums *sums) {
  struct rc_lag_tier *own = &correlator->tiers[tier];
  own->values[RC_LAG_SPAN + own->waiting++] = value;
  if (own->waiting == RC_LAG_BATCH) flush_tier(correlator, tier, sums);
}

void rc_correlator_add(rc_correlator *correlator, double deviation, rc_lag_sums *sums) {
  add_to_tier(correlator, 0, deviation, sums);
}

void rc_correlator_flush(rc_correlator *correlator, rc_lag_sums *sums) {
  for (int tier = 0; tier < RC_LAG_TIERS; tier++) flush_tier(correlator, tier, sums);
}

static double slope_at(const rc_lag_sums *sums, int entry) {
  return sums->products[entry] / sums->pairs[entry] / (sums->products[0] / sums->pairs[0]);
}

/* The slope at lag k is first * exp(-rate (k - 1)). */
typedef struct {
  double rate, first, explained;
} decay;
static const decay NO_DECAY = {NAN, NAN, NAN};

static decay decay_at(const double *slopes, int lags, double rate) {
  double overlap = 0, norm = 0, squares = 0;
  for (int entry = 1; entry < lags; entry++) {
    const double shape = exp(-rate * (lag_of(entry) - 1)), width = width_of(entry);
    overlap += width * shape * slopes[entry];
    norm += width * shape * shape;
    squares += width * slopes[entry] * slopes[entry];
  }
  return (decay){rate, overlap / norm, overlap * fabs(overlap) / (norm * squares)};
}

/* Least squares. The rate is sought on a grid that is linear near 0, where it may be negative, and
 * logarithmic beyond; then by golden sections. Slopes that rise past the grid, or are mostly
 * negative, give no rate. */
static decay fit_decay(const rc_lag_sums *sums, int lags) {
  double slopes[RC_LAGS];
  for (int entry = 1; entry < lags; entry++) slopes[entry] = slope_at(sums, entry);
  const double unit = 1.0 / lag_of(lags - 1), start = -1;
  const double step = (asinh(FASTEST_DECAY / unit) - start) / GRID, golden = (3 - sqrt(5)) / 2;
  double middle = start;
  decay best = decay_at(slopes, lags, unit * sinh(start));
  for (int i = 1; i <= GRID; i++) {
    const decay tried = decay_at(slopes, lags, unit * sinh(start + i * step));
    if (!(tried.explained > best.explained)) continue;
    best = tried;
    middle = start + i * step;
  }
  double near = fmax(middle - step, start), far = middle + step;
  for (int i = 0; i < REFINEMENTS; i++) {
    const double place = middle + golden * (far - middle);
    const decay tried = decay_at(slopes, lags, unit * sinh(place));
    if (tried.explained > best.explained) {
      best = tried;
      near = middle;
      middle = place;
    } else {
      far = near;
      near = place;
    }
  }
  return middle < start + step / 1000 || !(best.first > 0) ? NO_DECAY : best;
}

/* A lag is of use while most bins have a partner that far away. */
static int usable_lags(const rc_lag_sums *sums) {
  int lags = 1;
  while (lags < RC_LAGS && sums->pairs[lags] * width_of(lags) >= 0.85 * sums->pairs[0]) lags++;
  return lags;
}

rc_branching_choice rc_branching_choose(const rc_lag_sums *sums, double events, int longest_lag) {
  const int usable = usable_lags(sums);
  if (sums->pairs[0] < RC_FEWEST_BINS || events < RC_FEWEST_EVENTS || !(sums->products[0] > 0) ||
      usable <= FEWEST_LAGS)
    return (rc_branching_choice){0};
  double sum = 0, lags_summed = 0, peak = 0, peak_lag = 0;
  for (int entry = 1; entry < usable; entry++) {
    sum += width_of(entry) * slope_at(sums, entry);
    lags_summed += width_of(entry);
    const double score = sum * sqrt(sums->pairs[0] / lags_summed);
    if (score <= peak) continue;
    peak = score;
    peak_lag = lag_of(entry);
  }
  rc_branching_choice choice = {.lags = 3, .has_memory = peak > MEMORY_SCORE};
  const double automatic = choice.has_memory ? fmax(FEWEST_LAGS, PEAKS_FITTED * peak_lag) : 30;
  const double wanted = longest_lag ? longest_lag : automatic;
  while (choice.lags < usable && lag_of(choice.lags) <= wanted) choice.lags++;
  choice.longest_lag = lag_of(choice.lags - 1);
  if (!choice.has_memory) return choice;
  const decay fit = fit_decay(sums, choice.lags);
  choice.has_memory = !(fit.first > LARGEST_AMPLITUDE * exp(-fit.rate));
  choice.explained = fmax(fit.explained, 0);
  choice.timescale = fit.rate > 0 ? 1 / fit.rate : INFINITY;
  return choice;
}

void rc_branching_read(const rc_lag_sums *sums, const rc_branching_choice *choice,
                       rc_reading *reading) {
  if (!choice->lags) return;
  const decay fit = choice->has_memory ? fit_decay(sums, choice->lags) : NO_DECAY;
  for (int entry = 1; entry < choice->lags; entry++)
    reading->curves[RC_CURVE_SLOPES][entry] = (rc_curve_point){
        lag_of(entry), slope_at(sums, entry), fit.first * exp(-fit.rate * (lag_of(entry) - 1))};
  reading->figures[RC_ONE_STEP_SLOPE] = slope_at(sums, 1);
  reading->figures[RC_BRANCHING_RATIO] = choice->has_memory ? exp(-fit.rate) : slope_at(sums, 1);
}
