/* From resampled values to intervals and p-values. Values that are NaN are passed over. */
#pragma once

#include "base/status.h"
#include "fit/fit.h"

/* The scatter of a statistic over resamples. */
typedef struct {
  int count;
  double mean, squares;
} rc_scatter;

void rc_scatter_add(rc_scatter *scatter, double value);

/* The bootstrap of a few replicas scatters too little, and by an uncertain amount. The first factor
 * on its deviations makes up for the one, and the second for both at the 5% level. They are 1 where
 * single values are resampled. */
double rc_bessel_factor(int replicas);
double rc_widening(int replicas);
/* For a figure from two ensembles: the smaller number of replicas that are resampled as such. */
int rc_fewer_replicas(int one, int other);

/* Resamples that all agree, but for rounding, show only that the data are few, so they give no
 * interval. A value of exactly 0 is spared: it is the difference of a thing from itself. */
#define RC_NO_WIDTH 1e-9
void rc_drop_empty_interval(rc_estimate *estimate);

/* The value with Student's interval around it, unless that is empty. */
rc_estimate rc_estimate_from(double value, const rc_scatter *scatter, int replicas);

/* The share of resamples whose statistic is at least the observed one. */
typedef struct {
  int count, at_least;
} rc_exceedances;

void rc_exceedances_add(rc_exceedances *seen, double resampled, double observed);
double rc_exceedances_share(const rc_exceedances *seen);
double rc_share_at_least(const double *values, int count, double observed);

/* Reorders the values. */
double rc_quantile(double *values, int count, double level);

enum { RC_MOST_RESAMPLES = 1000000 };

static inline rc_status rc_resamples_check(int resamples) {
  RC_REQUIRE(resamples >= 0 && resamples <= RC_MOST_RESAMPLES, RC_BAD_INPUT,
             "there can be from 0 to %d resamples, not %d", RC_MOST_RESAMPLES, resamples);
  return RC_OK;
}
