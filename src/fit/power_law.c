#include "fit/power_law.h"

#include <math.h>

#include "base/memory.h"

/* B_2k / (2k)! */
static const double BERNOULLI[RC_BERNOULLI_TERMS] = {1.0 / 12, -1.0 / 720, 1.0 / 30240,
                                                     -1.0 / 1209600};

static double weight_of(const rc_power_law *law, double log_size) {
  return exp(law->gamma * (log_size - law->log_reference));
}

/* The sum of terms[k] / size^(2k + 1). */
static double odd_series(const double *terms, double size) {
  const double inverse = 1 / size;
  double sum = 0;
  for (int k = RC_BERNOULLI_TERMS - 1; k >= 0; k--) sum = sum * (inverse * inverse) + terms[k];
  return sum * inverse;
}

/* The integral of the weight from the tail's start to `size`. */
static double tail_integral(const rc_power_law *law, double size, double log_size, double weight) {
  const double length = log_size - law->log_tail_start, x = (law->gamma + 1) * length;
  const double start = law->tail_start * law->tail_weight;
  if (fabs(x) < 1e-3) return start * length * (1 + x * (1.0 / 2 + x * (1.0 / 6 + x / 24)));
  return (size * weight - start) / (law->gamma + 1);
}

static inline double weight_before_tail_size(const rc_power_law *law, double size, double log_size,
                                             double weight) {
  return law->tail_offset + tail_integral(law, size, log_size, weight) +
         weight * (odd_series(law->correction, size) - 0.5);
}

static void set_corrections(rc_power_law *law) {
  double falling = law->gamma, slope = 1; /* gamma (gamma - 1) ..., and its derivative */
  for (int k = 0; k < RC_BERNOULLI_TERMS; k++) {
    law->correction[k] = BERNOULLI[k] * falling;
    law->correction_slope[k] = BERNOULLI[k] * slope;
    const double a = law->gamma - (2 * k + 1), b = a - 1;
    slope = slope * a * b + falling * (a + b);
    falling *= a * b;
  }
}

/* The formula needs weights that change slowly from size to size. Elsewhere they change so fast
 * that no more than the RC_HEAD_TERMS heaviest count. */
static void place_head(rc_power_law *law) {
  const double smooth = ceil(2 * fabs(law->gamma) + 8), start = RC_MAX(smooth, law->low);
  law->tail_start = RC_MIN(start, law->high + 1);
  if (law->gamma < 0) law->tail_start = RC_MIN(law->tail_start, law->low + RC_HEAD_TERMS);
  law->head_start = RC_MAX(law->low, law->tail_start - RC_HEAD_TERMS);
}

static int head_terms(const rc_power_law *law) {
  return (int)(law->tail_start - law->head_start);
}

void rc_power_law_set(rc_power_law *law, double gamma, double low, double high) {
  law->gamma = gamma;
  law->low = low;
  law->high = high;
  law->log_reference = log(gamma > 0 ? high : low);
  place_head(law);
  law->total = 0;
  for (int i = 0; i < head_terms(law); i++) {
    law->head_before[i] = law->total;
    law->total += law->head_weight[i] = weight_of(law, log(law->head_start + i));
  }
  if (law->tail_start > high) return;
  set_corrections(law);
  law->log_tail_start = log(law->tail_start);
  law->tail_weight = weight_of(law, law->log_tail_start);
  law->tail_offset =
      law->total - law->tail_weight * (odd_series(law->correction, law->tail_start) - 0.5);
  if (isinf(high)) {
    law->total = law->tail_offset - law->tail_start * law->tail_weight / (gamma + 1);
  } else {
    const double log_high = log(high), last = weight_of(law, log_high);
    law->total = weight_before_tail_size(law, high, log_high, last) + last;
  }
}

rc_mass rc_power_law_mass(const rc_power_law *law, double size, double log_size) {
  const double scale = 1 / law->total;
  if (size < law->head_start) return (rc_mass){0, 0};
  if (size < law->tail_start) {
    const int i = (int)(size - law->head_start);
    return (rc_mass){law->head_before[i] * scale, law->head_weight[i] * scale};
  }
  const double weight = weight_of(law, log_size);
  return (rc_mass){weight_before_tail_size(law, size, log_size, weight) * scale, weight * scale};
}

/* Sums of weight * x and weight * x^2, where x = ln (s / reference). */
typedef struct {
  double first, second;
} moment_sums;

/* In ln s the integrand is an exponential, cut off at the far end of the tail. */
static void add_tail_integral(const rc_power_law *law, moment_sums *sums) {
  const double rate = fabs(law->gamma + 1), log_high = log(law->high);
  const double length = log_high - law->log_tail_start, decay = rate * length;
  double mass = 1 / rate, depth = 1 / rate, variance = depth * depth;
  if (decay < 1e-3) {
    mass = length * (1 - decay * (1.0 / 2 - decay * (1.0 / 6 - decay / 24)));
    depth = length * (0.5 - decay / 12);
    variance = length * length / 12;
  } else if (decay < 50) {
    const double growth = expm1(decay);
    mass *= growth / (growth + 1);
    depth -= length / growth;
    variance -= length * length * (growth + 1) / (growth * growth);
  }
  const bool falls = law->gamma < -1;
  mass *= falls ? law->tail_start * law->tail_weight : law->high * weight_of(law, log_high);
  const double mean = (falls ? law->log_tail_start + depth : log_high - depth) - law->log_reference;
  sums->first += mass * mean;
  sums->second += mass * (variance + mean * mean);
}

/* The derivatives in gamma of the formula's term for the lower (-1) or upper (+1) end. */
static void add_tail_end(const rc_power_law *law, double size, double log_size, double side,
                         moment_sums *sums) {
  const double x = log_size - law->log_reference, weight = weight_of(law, log_size);
  const double factor = 0.5 + side * odd_series(law->correction, size);
  const double slope = side * odd_series(law->correction_slope, size);
  sums->first += weight * (x * factor + slope);
  sums->second += weight * x * (x * factor + 2 * slope);
}

rc_log_moments rc_power_law_log_moments(const rc_power_law *law) {
  moment_sums sums = {0, 0};
  for (int i = 0; i < head_terms(law); i++) {
    const double x = log(law->head_start + i) - law->log_reference;
    sums.first += law->head_weight[i] * x;
    sums.second += law->head_weight[i] * x * x;
  }
  if (law->tail_start <= law->high) {
    add_tail_integral(law, &sums);
    add_tail_end(law, law->tail_start, law->log_tail_start, -1, &sums);
    if (isfinite(law->high)) add_tail_end(law, law->high, log(law->high), 1, &sums);
  }
  const double mean = sums.first / law->total;
  return (rc_log_moments){law->log_reference + mean, sums.second / law->total - mean * mean};
}
