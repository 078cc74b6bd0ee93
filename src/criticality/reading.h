/* The figures and curves that one set of sums gives. What cannot be had stays NaN. */
#pragma once

#include <math.h>

typedef enum {
  RC_SIZE_EXPONENT,
  RC_DURATION_EXPONENT,
  RC_GROWTH_EXPONENT,
  RC_CRACKLING_GAP,
  RC_COLLAPSE_EXPONENT,
  RC_COLLAPSE_ERROR,
  RC_STEP_EXPONENT,
  RC_BRANCHING_RATIO,
  RC_ONE_STEP_SLOPE,
  RC_VARIANCE_EXPONENT,
  RC_SILENCE_EXPONENT,
  RC_SPECTRUM_EXPONENT,
  RC_PARTICIPATION_RATIO,
  RC_SIGNATURES
} rc_signature;

typedef enum {
  RC_CURVE_SIZES,
  RC_CURVE_DURATIONS,
  RC_CURVE_GROWTH,
  RC_CURVE_SHAPES,
  RC_CURVE_STEPS,
  RC_CURVE_SLOPES,
  RC_CURVE_VARIANCE,
  RC_CURVE_SILENCE,
  RC_CURVE_SPECTRUM,
  RC_CURVES
} rc_curve_name;

enum { RC_CURVE_POINTS = 320 };

typedef struct {
  double x, y, fitted;
} rc_curve_point;

typedef struct {
  double figures[RC_SIGNATURES];
  rc_curve_point curves[RC_CURVES][RC_CURVE_POINTS];
} rc_reading;

/* Weighted least squares of ln y on ln x. */
typedef struct {
  int points;
  double weight, mean_x, mean_y, xx, xy;
} rc_log_line;

static inline void rc_log_line_add(rc_log_line *line, double x, double y, double weight) {
  const double dx = log(x) - line->mean_x, dy = log(y) - line->mean_y;
  const double share = weight / (line->weight + weight);
  line->xx += line->weight * share * dx * dx;
  line->xy += line->weight * share * dx * dy;
  line->mean_x += share * dx;
  line->mean_y += share * dy;
  line->weight += weight;
  line->points++;
}

/* Two points always lie on a line, so a slope needs three. */
static inline double rc_log_line_slope(const rc_log_line *line) {
  return line->points >= 3 ? line->xy / line->xx : NAN;
}

static inline double rc_log_line_at(const rc_log_line *line, double x) {
  return exp(line->mean_y + rc_log_line_slope(line) * (log(x) - line->mean_x));
}

/* Fits a power to the points that have a weight, marks it on them, and returns its exponent.
 * Without `weights`, all count alike. */
static inline double rc_fit_power(rc_curve_point *points, int count, const double *weights) {
  rc_log_line line = {0};
  for (int i = 0; i < count; i++)
    if (!weights || weights[i] > 0)
      rc_log_line_add(&line, points[i].x, points[i].y, weights ? weights[i] : 1);
  for (int i = 0; i < count; i++)
    if (!weights || weights[i] > 0) points[i].fitted = rc_log_line_at(&line, points[i].x);
  return rc_log_line_slope(&line);
}
