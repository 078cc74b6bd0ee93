/* The collapse takes p(s) from the lower bound of fit_range on (2 if that is automatic), in bins
 * of a factor sqrt 2 with at least 10 clusters. */
#include "fit/scaling.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "fit/collapse.h"
#include "fit/population.h"
#include "fit/uncertainty.h"

/* A bin with fewer clusters has no usable logarithm. */
enum { FEWEST_IN_A_BIN = 10 };

typedef struct {
  int nodes;
  double s_min;
  rc_population population;
  int bins;
  struct size_bin {
    double low, high;
    double variance; /* of ln p, over replicas */
  } bin[RC_SCALING_BINS];
  rc_scatter log_cutoffs;
} ensemble;

typedef struct {
  int count;
  ensemble *of;     /* by rising N */
  rc_curve *curves; /* of the data or of a resample, whichever was measured last */
} series;

static void release_series(series *all) {
  for (int i = 0; i < all->count; i++) rc_population_release(&all->of[i].population);
  free(all->of);
  free(all->curves);
}

/* It grows as the cutoff does for any gamma above -3. */
static double moment_ratio(const rc_histogram *histogram) {
  double second = 0, third = 0;
  for (int bin = 0; bin < histogram->bins; bin++) {
    const double size = histogram->size[bin];
    second += histogram->count[bin] * size * size;
    third += histogram->count[bin] * size * size * size;
  }
  return third / second;
}

/* Replicas are independent, so a share's variance follows from theirs. It is taken to be no less
 * than that of independent clusters, which also serves where there is one replica. */
static double variance_of_log_share(const rc_population *population, const rc_sample *bin) {
  const double *size = population->pooled.size, share = bin->n / population->pooled.count_from[0];
  double squares = 0;
  for (int replica = 0; replica < population->replicas; replica++) {
    double excess = 0;
    for (size_t i = population->row_start[replica]; i < population->row_start[replica + 1]; i++) {
      const struct rc_replica_entry entry = population->entries[i];
      const bool inside = size[entry.bin] >= bin->low && size[entry.bin] <= bin->high;
      excess += entry.count * (inside - share);
    }
    squares += excess * excess;
  }
  return fmax(squares / bin->n, 1) / bin->n;
}

static void lay_bins(ensemble *one) {
  for (double low = one->s_min; low <= one->nodes && one->bins < RC_SCALING_BINS;) {
    const double high = fmin(fmax(low, round(low * M_SQRT2) - 1), one->nodes);
    const rc_sample bin = rc_sample_within(&one->population.pooled, low, high);
    if (bin.n >= FEWEST_IN_A_BIN)
      one->bin[one->bins++] =
          (struct size_bin){low, high, variance_of_log_share(&one->population, &bin)};
    low = high + 1;
  }
}

/* Counts are taken relative to the smallest clusters. The number of all clusters would bring in a
 * dependence on the cutoff that fades slowly with N, and so bias gamma. */
static void trace_curve(const ensemble *one, const rc_histogram *histogram, rc_curve *curve) {
  const double smallest = rc_sample_within(histogram, 1, one->s_min).n;
  curve->log_nodes = log(one->nodes);
  curve->points = 0;
  for (const struct size_bin *bin = one->bin; bin < one->bin + one->bins; bin++) {
    const double n = rc_sample_within(histogram, bin->low, bin->high).n;
    if (n == 0 || smallest == 0) continue;
    curve->log_size[curve->points] = log(bin->low * bin->high) / 2;
    curve->log_p[curve->points] = log(n / smallest / (bin->high - bin->low + 1));
    curve->variance[curve->points++] = bin->variance;
  }
}

typedef struct {
  double log_cutoff[RC_SCALING_POINTS];
  double exponent, log_prefactor; /* of the least-squares line through them */
  rc_collapse collapse;
} measurement;

static measurement measure(series *all, bool resampled) {
  measurement found = {0};
  double mean_x = 0, mean_y = 0, xx = 0, xy = 0;
  for (int i = 0; i < all->count; i++) {
    const rc_population *population = &all->of[i].population;
    const rc_histogram *histogram = resampled ? &population->resample : &population->pooled;
    trace_curve(&all->of[i], histogram, &all->curves[i]);
    found.log_cutoff[i] = log(moment_ratio(histogram));
    mean_x += all->curves[i].log_nodes / all->count;
    mean_y += found.log_cutoff[i] / all->count;
  }
  for (int i = 0; i < all->count; i++) {
    const double x = all->curves[i].log_nodes - mean_x;
    xx += x * x;
    xy += x * (found.log_cutoff[i] - mean_y);
  }
  found.exponent = all->count >= 2 ? xy / xx : NAN;
  found.log_prefactor = mean_y - found.exponent * mean_x;
  found.collapse = rc_find_collapse(all->curves, all->count);
  return found;
}

/* An N that is given twice counts once. */
static rc_status gather(const rc_histograms *ensembles, int count, double s_min, series *all) {
  RC_ALLOCATE(all->of, RC_SCALING_POINTS);
  RC_ALLOCATE(all->curves, RC_SCALING_POINTS);
  for (int sizes = 1; all->count < RC_SCALING_POINTS;) {
    const rc_histograms *next = NULL;
    for (const rc_histograms *each = ensembles; each < ensembles + count; each++)
      if (each->replicas > 0 && each->sizes > sizes && (!next || each->sizes < next->sizes))
        next = each;
    if (!next) break;
    sizes = next->sizes;
    ensemble *one = &all->of[all->count++];
    one->nodes = sizes - 1;
    one->s_min = s_min;
    RC_TRY(rc_population_of_replicas(next, &one->population));
    lay_bins(one);
  }
  return RC_OK;
}

static void report_curves(const series *all, rc_collapse collapse, rc_size_scaling *scaling) {
  for (int i = 0; i < all->count; i++) {
    const rc_curve *curve = &all->curves[i];
    for (int j = 0; j < RC_SCALING_BINS; j++) {
      const bool used = j < curve->points;
      scaling->collapse_x[i][j] =
          used ? exp(curve->log_size[j] - collapse.exponent * curve->log_nodes) : NAN;
      scaling->collapse_y[i][j] =
          used ? exp(curve->log_p[j] - collapse.gamma * curve->log_size[j]) : NAN;
    }
  }
}

/* Returns how many resamples had a collapse. */
static int report_intervals(series *all, const measurement *data, uint64_t seed,
                            rc_size_scaling *scaling) {
  rc_scatter cutoff_exponents = {0}, gammas = {0}, exponents = {0};
  for (int index = 0; index < scaling->resamples; index++) {
    for (int i = 0; i < all->count; i++)
      rc_population_resample(&all->of[i].population,
                             rc_bootstrap_stream(seed, index, RC_PART_SCALING + i));
    const measurement found = measure(all, true);
    for (int i = 0; i < all->count; i++)
      rc_scatter_add(&all->of[i].log_cutoffs, found.log_cutoff[i]);
    rc_scatter_add(&cutoff_exponents, found.exponent);
    rc_scatter_add(&gammas, found.collapse.gamma);
    rc_scatter_add(&exponents, found.collapse.exponent);
  }
  int fewest = 0;
  for (int i = 0; i < all->count; i++) {
    const int replicas = all->of[i].population.replicas;
    const rc_estimate log_cutoff =
        rc_estimate_from(data->log_cutoff[i], &all->of[i].log_cutoffs, replicas);
    scaling->nodes[i] = all->of[i].nodes;
    scaling->cutoff[i] = exp(log_cutoff.value);
    scaling->cutoff_low[i] = exp(log_cutoff.low);
    scaling->cutoff_high[i] = exp(log_cutoff.high);
    fewest = rc_fewer_replicas(fewest, replicas);
  }
  scaling->cutoff_exponent = rc_estimate_from(data->exponent, &cutoff_exponents, fewest);
  scaling->collapse_gamma = rc_estimate_from(data->collapse.gamma, &gammas, fewest);
  scaling->collapse_exponent = rc_estimate_from(data->collapse.exponent, &exponents, fewest);
  return exponents.count;
}

static const char *caveat(const rc_size_scaling *scaling, int collapsed_resamples) {
  if (scaling->points < 2) return "Scaling needs replicas at two or more N.";
  if (isnan(scaling->quality))
    return "No collapse: the clusters are too few, or no exponent from 0.05 to 1.5 is best.";
  if (scaling->resamples - collapsed_resamples > scaling->resamples / 20)
    return "Many resamples have no collapse, so its intervals are too narrow.";
  if (scaling->quality > 3)
    return "The curves differ beyond their noise, so the collapse is only approximate.";
  return "";
}

rc_status rc_analyse_scaling(const rc_histograms *ensembles, int count, rc_fit_range range,
                             int resamples, uint64_t seed, rc_size_scaling *scaling) {
  memset(scaling, 0, sizeof *scaling);
  scaling->resamples = resamples;
  scaling->s_min = range.automatic ? 2 : (double)range.low;
  RC_SCOPED(release_series) series all = {0};
  RC_TRY(gather(ensembles, count, scaling->s_min, &all));
  scaling->points = all.count;
  const measurement data = measure(&all, false);
  scaling->cutoff_prefactor = exp(data.log_prefactor);
  scaling->quality = data.collapse.quality;
  scaling->unscaled_quality = rc_unscaled_quality(all.curves, all.count);
  report_curves(&all, data.collapse, scaling);
  const int collapsed = report_intervals(&all, &data, seed, scaling);
  snprintf(scaling->note, sizeof scaling->note, "%s", caveat(scaling, collapsed));
  if (all.count < count)
    rc_append(scaling->note, sizeof scaling->note, " ",
              "Left out: %d of %d points (no replicas, a repeated N, or past the %d smallest N).",
              count - all.count, count, RC_SCALING_POINTS);
  return RC_OK;
}
