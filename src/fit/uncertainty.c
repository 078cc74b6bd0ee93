#include "fit/uncertainty.h"

#include <math.h>

#include "base/memory.h"
#include "base/sort.h"

static const double NORMAL_QUANTILE = 1.959963984540054; /* at 97.5% */

void rc_scatter_add(rc_scatter *scatter, double value) {
  if (!isfinite(value)) return;
  const double change = value - scatter->mean;
  scatter->mean += change / ++scatter->count;
  scatter->squares += change * (value - scatter->mean);
}

static double deviation_of(const rc_scatter *scatter) {
  return scatter->count < 2 ? NAN : sqrt(scatter->squares / (scatter->count - 1));
}

/* At 97.5%: a table, then the Cornish-Fisher series, which is good to 0.1% from there on. */
static double student_quantile(int degrees) {
  static const double FIRST[] = {12.706, 4.303, 3.182, 2.776};
  if (degrees <= RC_COUNT(FIRST)) return FIRST[degrees - 1];
  return NORMAL_QUANTILE + (2.3723 + (2.8225 + 2.5558 / degrees) / degrees) / degrees;
}

double rc_bessel_factor(int replicas) {
  return replicas < 2 ? 1 : sqrt(replicas / (replicas - 1.0));
}

double rc_widening(int replicas) {
  if (replicas < 2) return 1;
  return rc_bessel_factor(replicas) * student_quantile(replicas - 1) / NORMAL_QUANTILE;
}

int rc_fewer_replicas(int one, int other) {
  return one >= 2 && other >= 2 ? RC_MIN(one, other) : RC_MAX(one, other);
}

void rc_drop_empty_interval(rc_estimate *estimate) {
  if (estimate->value != 0 && estimate->high - estimate->low < RC_NO_WIDTH)
    *estimate = (rc_estimate){estimate->value, NAN, NAN, NAN};
}

rc_estimate rc_estimate_from(double value, const rc_scatter *scatter, int replicas) {
  const double deviation = isnan(value) ? NAN : deviation_of(scatter);
  const double reach = NORMAL_QUANTILE * rc_widening(replicas) * deviation;
  rc_estimate estimate = {value, value - reach, value + reach,
                          rc_bessel_factor(replicas) * deviation};
  rc_drop_empty_interval(&estimate);
  return estimate;
}

void rc_exceedances_add(rc_exceedances *seen, double resampled, double observed) {
  if (isnan(resampled) || isnan(observed)) return;
  seen->count++;
  seen->at_least += resampled >= observed - 1e-9; /* ties must survive rounding */
}

double rc_exceedances_share(const rc_exceedances *seen) {
  return seen->count ? (double)seen->at_least / seen->count : NAN;
}

double rc_share_at_least(const double *values, int count, double observed) {
  rc_exceedances seen = {0};
  for (int i = 0; i < count; i++) rc_exceedances_add(&seen, values[i], observed);
  return rc_exceedances_share(&seen);
}

double rc_quantile(double *values, int count, double level) {
  count = rc_sort(values, count);
  return count ? values[(int)(level * count)] : NAN;
}
