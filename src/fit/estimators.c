#include "fit/estimators.h"

#include <math.h>

#include "base/memory.h"

enum { MOST_ITERATIONS = 200 };

static bool can_be_normalised(const rc_sample *sample, double gamma) {
  return isfinite(gamma) && (isfinite(sample->high) || gamma < -1);
}

/* The likelihood is greatest where the law has the sample's mean of ln s, and that mean rises with
 * gamma. Newton's steps are kept within the bracket found so far. */
double rc_gamma_ml(const rc_sample *sample, double guess) {
  const double target = rc_sample_mean_log(sample);
  double below = -INFINITY, above = isinf(sample->high) ? -1 : INFINITY;
  double gamma = guess < above ? guess : -1 - 1 / fmax(target - log(sample->low - 0.5), 1e-15);
  for (int iteration = 0; iteration < MOST_ITERATIONS; iteration++) {
    rc_power_law law;
    rc_power_law_set(&law, gamma, sample->low, sample->high);
    const rc_log_moments moments = rc_power_law_log_moments(&law);
    const double scale = 1 + fabs(gamma), wanted = target - moments.mean;
    if (wanted == 0) break;
    *(wanted > 0 ? &below : &above) = gamma;
    const double step = copysign(fmin(fabs(wanted / moments.variance), 2 * scale), wanted);
    if (fabs(step) < 1e-6 * scale) return gamma + step;
    gamma = gamma + step > below && gamma + step < above ? gamma + step : (below + above) / 2;
  }
  return gamma;
}

/* The sample's distribution is furthest above the law's at one of its sizes, and furthest below
 * just before one. */
typedef struct {
  const rc_sample *sample;
  rc_power_law law;
  bool each_side; /* whether the smaller of the two gaps is wanted too */
  double enough;
  double above, below, largest;
  int witness;
} gap_search;

static rc_mass look_at(gap_search *search, int bin) {
  const rc_sample *sample = search->sample;
  const rc_mass mass = rc_power_law_mass(&search->law, sample->size[bin], sample->log_size[bin]);
  const double above = rc_sample_share_before(sample, bin + 1) - (mass.before + mass.at);
  const double below = mass.before - rc_sample_share_before(sample, bin);
  search->above = RC_MAX(search->above, above);
  search->below = RC_MAX(search->below, below);
  if (above > search->largest || below > search->largest) {
    search->largest = RC_MAX(above, below);
    search->witness = bin;
  }
  return mass;
}

/* Both distributions rise, so their values at the ends of a run of bins bound every gap within
 * it. Most runs need no closer look. */
static void look_within(gap_search *search, int first, int end, double law_first, double law_end) {
  if (first == end || search->largest >= search->enough) return;
  const double most_above = rc_sample_share_before(search->sample, end) - law_first;
  const double most_below = law_end - rc_sample_share_before(search->sample, first);
  if (search->each_side ? most_above <= search->above && most_below <= search->below
                        : RC_MAX(most_above, most_below) <= search->largest)
    return;
  const int middle = first + (end - first - 1) / 2;
  const rc_mass mass = look_at(search, middle);
  look_within(search, first, middle, law_first, mass.before);
  look_within(search, middle + 1, end, mass.before + mass.at, law_end);
}

static void find_gaps(gap_search *search, double gamma) {
  const rc_sample *sample = search->sample;
  rc_power_law_set(&search->law, gamma, sample->low, sample->high);
  search->above = search->below = search->largest = 0;
  look_at(search, RC_MAX(0, RC_MIN(search->witness, sample->bins - 1)));
  look_within(search, 0, sample->bins, 0, 1);
}

double rc_ks_distance_up_to(const rc_sample *sample, double gamma, double enough, int *witness) {
  if (!can_be_normalised(sample, gamma)) return NAN;
  gap_search search; /* not zeroed, because the law is large and this is the innermost loop */
  search.sample = sample;
  search.each_side = false;
  search.enough = enough;
  search.witness = *witness;
  find_gaps(&search, gamma);
  *witness = search.witness;
  return search.largest;
}

double rc_ks_distance(const rc_sample *sample, double gamma) {
  return rc_ks_distance_up_to(sample, gamma, INFINITY, &(int){0});
}

static double imbalance(gap_search *search, double gamma) {
  find_gaps(search, gamma);
  return search->above - search->below;
}

/* As gamma rises the gap above grows and the gap below shrinks, so the distance is least where
 * they are equal. From the `ml` fit, that point is bracketed and then found by the Illinois method.
 */
static void fit_ks(const rc_sample *sample, double tolerance, rc_exponents *fit) {
  double gamma = fit->gamma[RC_FIT_ML];
  gap_search search = {.sample = sample, .each_side = true, .enough = INFINITY};
  double excess = imbalance(&search, gamma), other = gamma, other_excess = excess;
  fit->ks_distance[RC_FIT_ML] = search.largest;
  const double balanced = fmax(1e-10, tolerance * search.largest);
  double step = -excess * (1 + fabs(gamma)) / 2;
  for (int iteration = 0; iteration < MOST_ITERATIONS && fabs(excess) > balanced; iteration++) {
    const bool bracketed = excess * other_excess < 0;
    double next =
        gamma + (bracketed ? excess * (other - gamma) / (excess - other_excess) : (step *= 2));
    if (!can_be_normalised(sample, next)) next = (gamma - 1) / 2;
    if (next == gamma) break;
    const double next_excess = imbalance(&search, next);
    if (bracketed && next_excess * excess > 0) {
      other_excess /= 2;
    } else {
      other = gamma;
      other_excess = excess;
    }
    gamma = next;
    excess = next_excess;
  }
  fit->gamma[RC_FIT_KS] = gamma;
  fit->ks_distance[RC_FIT_KS] = search.largest;
}

static double gamma_ls(const rc_sample *sample) {
  double mean = 0, spread = 0, covariance = 0;
  for (int bin = 0; bin < sample->bins; bin++) mean += sample->log_size[bin];
  mean /= sample->bins;
  for (int bin = 0; bin < sample->bins; bin++) {
    const double x = sample->log_size[bin] - mean;
    spread += x * x;
    if (sample->count[bin] > 1) covariance += x * log(sample->count[bin]);
  }
  return covariance / spread;
}

static rc_exponents fit_exponents(const rc_sample *sample, double guess, double tolerance) {
  rc_exponents fit;
  fit.gamma[RC_FIT_ML] = rc_gamma_ml(sample, guess);
  fit_ks(sample, tolerance, &fit);
  fit.gamma[RC_FIT_LS] = gamma_ls(sample);
  fit.ks_distance[RC_FIT_LS] = rc_ks_distance(sample, fit.gamma[RC_FIT_LS]);
  return fit;
}

rc_exponents rc_fit_exponents(const rc_sample *sample) {
  return fit_exponents(sample, NAN, 0);
}

rc_exponents rc_refit_exponents(const rc_sample *resample, double gamma) {
  return fit_exponents(resample, gamma, 1e-3);
}

double rc_absolute_distance(const rc_sample *sample, double gamma) {
  if (!can_be_normalised(sample, gamma)) return NAN;
  rc_power_law law;
  rc_power_law_set(&law, gamma, sample->low, sample->high);
  double gaps = 0, at_empty_sizes = 1, mean_size = 0;
  for (int bin = 0; bin < sample->bins; bin++) {
    const double p = sample->count[bin] / sample->n;
    const double fitted = rc_power_law_mass(&law, sample->size[bin], sample->log_size[bin]).at;
    gaps += fabs(p - fitted);
    at_empty_sizes -= fitted;
    mean_size += sample->size[bin] * p;
  }
  return (gaps + fmax(at_empty_sizes, 0)) / mean_size;
}

double rc_normalisation(const rc_sample *sample, double gamma, double clusters) {
  if (!can_be_normalised(sample, gamma)) return NAN;
  rc_power_law law;
  rc_power_law_set(&law, gamma, sample->low, sample->high);
  return sample->n / clusters * exp(-gamma * law.log_reference) / law.total;
}
