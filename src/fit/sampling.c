#include "fit/sampling.h"

#include <math.h>

static double binomial_by_inversion(rc_random *random, double n, double p) {
  double left = rc_random_uniform(random), k = 0;
  if (left < 1 - n * p) return 0; /* a bound on (1 - p)^n, which spares most sparse bins the rest */
  const double odds = p / (1 - p);
  for (double mass = exp(n * log1p(-p)); left >= mass && k < n && mass > 0;) {
    left -= mass;
    k++;
    mass *= odds * (n - k + 1) / k;
  }
  return k;
}

/* ln k! less Stirling's formula for it. */
static double stirling_remainder(double k) {
  const double x = k + 1, square = x * x;
  if (k < 10) return log(tgamma(x)) - ((k + 0.5) * log(x) - x + 0.5 * log(2 * M_PI));
  return (1.0 / 12 - (1.0 / 360 - 1.0 / 1260 / square) / square) / x;
}

/* Hormann's transformed rejection with squeeze (BTRS), for n p >= 10. */
static double binomial_by_rejection(rc_random *random, double n, double p) {
  const double spread = sqrt(n * p * (1 - p)), odds = p / (1 - p), mode = floor((n + 1) * p);
  const double b = 1.15 + 2.53 * spread, a = -0.0873 + 0.0248 * b + 0.01 * p;
  for (;;) {
    const double u = rc_random_uniform(random) - 0.5, v = rc_random_uniform(random);
    const double edge = 0.5 - fabs(u), k = floor((2 * a / edge + b) * u + n * p + 0.5);
    if (k < 0 || k > n) continue;
    if (edge >= 0.07 && v <= 0.92 - 4.2 / b) return k;
    const double log_mass_over_mode = (mode + 0.5) * log((mode + 1) / (odds * (n - mode + 1))) +
                                      (n + 1) * log1p((k - mode) / (n - k + 1)) +
                                      (k + 0.5) * log(odds * (n - k + 1) / (k + 1)) +
                                      stirling_remainder(mode) + stirling_remainder(n - mode) -
                                      stirling_remainder(k) - stirling_remainder(n - k);
    if (log(v * (2.83 + 5.1 / b) * spread / (a / (edge * edge) + b)) <= log_mass_over_mode)
      return k;
  }
}

double rc_draw_binomial(rc_random *random, double trials, double probability) {
  if (trials == 0 || !(probability > 0)) return 0;
  if (probability >= 1) return trials;
  const double rarer = probability > 0.5 ? 1 - probability : probability;
  const double k = trials * rarer < 10 ? binomial_by_inversion(random, trials, rarer)
                                       : binomial_by_rejection(random, trials, rarer);
  return probability > 0.5 ? trials - k : k;
}

typedef struct {
  double size, log_size;
  rc_mass mass;
} place;

static place place_at(const rc_power_law *law, double size) {
  const double log_size = log(size);
  return (place){size, log_size, rc_power_law_mass(law, size, log_size)};
}

/* The size, from `start` to `last`, at which the cumulative distribution passes `level`. The law
 * is monotonic, so Newton's method closes in from one side. */
static place quantile(const rc_power_law *law, place start, double last, double level) {
  place here = start;
  for (int iteration = 0; iteration < 2000 && fabs(level - here.mass.before) > 1e-14; iteration++) {
    const double jump = floor((level - here.mass.before) / here.mass.at);
    const double size = fmin(fmax(here.size + jump, start.size), last);
    if (size == here.size) break;
    here = place_at(law, size);
  }
  return here;
}

/* Where most sizes are taken, each gets a binomial share of the values left. Where few are, the
 * smallest value left is drawn, and the others may tie with it. */
bool rc_draw_from_law(rc_random *random, const rc_power_law *law, double n, rc_histogram *drawn) {
  const double last = fmin(law->high, 1e100);
  for (double size = law->low; n > 0;) {
    place here = place_at(law, fmin(size, last));
    double level = here.mass.before, count = 0;
    if (n * here.mass.at < 1 - level) {
      level -= (1 - level) * expm1(log1p(-rc_random_uniform(random)) / n);
      here = quantile(law, here, last, level);
      count = 1;
    }
    const double share = (here.mass.at - (level - here.mass.before)) / (1 - level);
    const bool takes_the_rest = here.size == last || level >= 1;
    count += rc_draw_binomial(random, n - count, takes_the_rest ? 1 : share);
    if (!rc_histogram_add(drawn, here.size, here.log_size, count)) return false;
    n -= count;
    size = here.size + 1;
  }
  return true;
}

bool rc_draw_from_sample(rc_random *random, const rc_sample *sample, double n,
                         rc_histogram *drawn) {
  for (int bin = 0; bin < sample->bins && n > 0; bin++) {
    const double rest = sample->count_from[bin] - sample->count_from[sample->bins];
    const double count = rc_draw_binomial(random, n, sample->count[bin] / rest);
    if (!rc_histogram_add(drawn, sample->size[bin], sample->log_size[bin], count)) return false;
    n -= count;
  }
  return true;
}

bool rc_thin_sample(rc_random *random, const rc_sample *sample, double probability,
                    rc_histogram *drawn) {
  for (int bin = 0; bin < sample->bins; bin++) {
    const double count = rc_draw_binomial(random, sample->count[bin], probability);
    if (!rc_histogram_add(drawn, sample->size[bin], sample->log_size[bin], count)) return false;
  }
  return true;
}
