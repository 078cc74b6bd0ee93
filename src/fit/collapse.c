/* Each curve is set against its neighbours in N. At equal s / N^d, a collapse means that
 * ln p' - ln p = gamma d (ln N' - ln N), so for each d the best gamma is a weighted mean. */
#include "fit/collapse.h"

#include <math.h>

static const double LARGEST_EXPONENT = 1.5;
enum { COARSE_STEPS = 50, FEWEST_OVERLAPS = 4 };

/* Weighted sums for the regression, through the origin, of the gap in ln p on that in ln N. */
typedef struct {
  int overlaps, points;
  double xx, xy, yy;
} regression;

/* Sets each point of one curve against the other, interpolated. */
static void add_gaps(const rc_curve *curve, const rc_curve *other, double exponent,
                     regression *sums) {
  const double x = other->log_nodes - curve->log_nodes;
  sums->points += curve->points;
  for (int i = 0, j = 0; i < curve->points; i++) {
    const double log_size = curve->log_size[i] + exponent * x;
    while (j + 1 < other->points && other->log_size[j + 1] < log_size) j++;
    if (j + 1 >= other->points || log_size < other->log_size[j]) continue;
    const double t =
        (log_size - other->log_size[j]) / (other->log_size[j + 1] - other->log_size[j]);
    const double y = (1 - t) * other->log_p[j] + t * other->log_p[j + 1] - curve->log_p[i];
    const double weight = 1 / (curve->variance[i] + (1 - t) * (1 - t) * other->variance[j] +
                               t * t * other->variance[j + 1]);
    sums->overlaps++;
    sums->xx += weight * x * x;
    sums->xy += weight * x * y;
    sums->yy += weight * y * y;
  }
}

static regression gaps_at(const rc_curve *curves, int count, double exponent) {
  regression sums = {0};
  for (int i = 0; i + 1 < count; i++) {
    add_gaps(&curves[i], &curves[i + 1], exponent, &sums);
    add_gaps(&curves[i + 1], &curves[i], exponent, &sums);
  }
  return sums;
}

/* Curves that hardly overlap agree too easily. */
static rc_collapse collapse_at(const rc_curve *curves, int count, double exponent) {
  const regression sums = gaps_at(curves, count, exponent);
  if (sums.overlaps < FEWEST_OVERLAPS || 3 * sums.overlaps < sums.points)
    return (rc_collapse){NAN, NAN, INFINITY};
  const double slope = sums.xy / sums.xx;
  return (rc_collapse){slope / exponent, exponent,
                       (sums.yy - slope * sums.xy) / (sums.overlaps - 2)};
}

rc_collapse rc_find_collapse(const rc_curve *curves, int count) {
  const double coarse = LARGEST_EXPONENT / COARSE_STEPS;
  rc_collapse best = {NAN, NAN, INFINITY};
  for (int i = 1; i <= COARSE_STEPS; i++) {
    const rc_collapse tried = collapse_at(curves, count, i * coarse);
    if (tried.quality < best.quality) best = tried;
  }
  if (!(best.exponent > 1.5 * coarse && best.exponent < LARGEST_EXPONENT - coarse / 2))
    return (rc_collapse){NAN, NAN, NAN};
  for (int halvings = 1; halvings <= 10; halvings++) {
    const double centre = best.exponent;
    for (int side = -1; side <= 1; side += 2) {
      const rc_collapse tried =
          collapse_at(curves, count, centre + side * ldexp(coarse, -halvings));
      if (tried.quality < best.quality) best = tried;
    }
  }
  return best;
}

double rc_unscaled_quality(const rc_curve *curves, int count) {
  const regression sums = gaps_at(curves, count, 0);
  return sums.overlaps ? sums.yy / sums.overlaps : NAN;
}
