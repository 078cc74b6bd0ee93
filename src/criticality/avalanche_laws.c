/* From the sums of avalanches to their ranges, exponents and collapse.
 *
 * Avalanches are counted in 20 classes a decade, and a given range is narrowed to whole classes.
 * The automatic range is the widest that holds from 4 upwards, less up to a quarter at each end
 * (a factor of 4 at most). Where none holds, all values are fitted. The control gets its own
 * ranges. */
#include "criticality/avalanches.h"

#include "base/memory.h"
#include "fit/estimators.h"

/* Few samples of a true law have a KS distance above this over sqrt n. */
static const double CHANCE_DISTANCE = 1;
/* That distance is blind to the thin tail, so no count beyond a bound may be this many standard
 * deviations from the law's. */
static const double CHANCE_SCORE = 3;
/* In classes: the step between the bounds that are tried, and a factor of four. */
enum { SEARCH_STEP = 2, MOST_DROPPED = 12 };
/* Smaller avalanches are so many that they would decide a fit, and are too small to scale. */
enum { CLASS_OF_FOUR = 12 };
enum { SHORTEST_SHAPE = 4, FEWEST_OF_A_SHAPE = 10 };
/* From fewer than four events, many steps end the avalanche and are missed. */
enum { FIRST_OCTAVE = 2, FEWEST_STEPS = 50 };

static double sum_of(const double *values, int first, int end) {
  double sum = 0;
  for (int i = first; i < end; i++) sum += values[i];
  return sum;
}

static int classes_in_use(const rc_class_sums *sums, int first, int end) {
  int used = 0;
  for (int i = first; i < end; i++) used += sums->count[i] > 0;
  return used;
}

/* The likelihood depends on the count and the sum of logarithms alone, so one bin holds them. */
static bool fit_law(const rc_class_sums *sums, const rc_law_range *range, rc_power_law *law) {
  if (classes_in_use(sums, range->first, range->end) < 2) return false;
  const double count = sum_of(sums->count, range->first, range->end);
  const double log_from[] = {sum_of(sums->log_sum, range->first, range->end), 0};
  const rc_sample sample = {
      .low = range->low, .high = range->high, .n = count, .bins = 1, .log_from = log_from};
  rc_power_law_set(law, rc_gamma_ml(&sample, NAN), range->low, range->high);
  return true;
}

static double share_below(const rc_power_law *law, double value) {
  return value > law->high ? 1 : rc_power_law_mass(law, value, log(value)).before;
}

static rc_law_range test_range(const rc_class_sums *sums, int first, int end) {
  rc_law_range range = {first,
                        end,
                        rc_class_start(first),
                        rc_class_start(end) - 1,
                        sum_of(sums->count, first, end),
                        .ks_distance = NAN};
  rc_power_law law;
  if (!fit_law(sums, &range, &law)) return range;
  range.holds = range.high + 1 >= 10 * range.low && range.count >= RC_FEWEST_AVALANCHES;
  double below = 0;
  for (int i = first; i < end; i++) {
    below += sums->count[i] / range.count;
    const double share = share_below(&law, rc_class_start(i + 1)), gap = fabs(below - share);
    range.ks_distance = fmax(range.ks_distance, gap);
    range.holds &= gap * range.count <= CHANCE_SCORE * sqrt(range.count * fabs(1 - share)) + 1;
  }
  range.holds &= range.ks_distance <= CHANCE_DISTANCE / sqrt(range.count);
  return range;
}

/* The widest range on which a law holds, or else all the values. The widest ends where the bias
 * of short avalanches, and of the cutoff, is just too small to be seen. So both ends are dropped.
 */
static rc_law_range search_range(const rc_class_sums *sums) {
  int bottom = 0, top = RC_CLASSES - 1; /* the last class has no upper bound */
  while (bottom < top && sums->count[bottom] == 0) bottom++;
  while (top > bottom && sums->count[top - 1] == 0) top--;
  const int lowest = RC_MAX(bottom, CLASS_OF_FOUR);
  for (int width = top - lowest; width >= RC_CLASSES_A_DECADE; width -= SEARCH_STEP)
    for (int first = lowest; first + width <= top; first += SEARCH_STEP) {
      if (sum_of(sums->count, first, first + width) < RC_FEWEST_AVALANCHES) break;
      const rc_law_range widest = test_range(sums, first, first + width);
      if (!widest.holds) continue;
      for (int drop = RC_MIN(width / 4, MOST_DROPPED); drop > 0; drop--) {
        const rc_law_range inner = test_range(sums, first + drop, first + width - drop);
        if (inner.holds) return inner;
      }
      return widest;
    }
  return test_range(sums, bottom, top);
}

static rc_law_range choose_range(const rc_class_sums *sums, rc_fit_range asked) {
  if (asked.automatic) return search_range(sums);
  int first = 0, end = RC_CLASSES - 1;
  while (first < end && rc_class_start(first) < (double)asked.low) first++;
  while (end > first &&
         (asked.bounded ? rc_class_start(end) - 1 > (double)asked.high : sums->count[end - 1] == 0))
    end--;
  return test_range(sums, first, end);
}

static double shape_sum(const double *values, int shape) {
  return sum_of(values, shape * RC_SHAPE_WIDTH, (shape + 1) * RC_SHAPE_WIDTH);
}

rc_avalanche_choice rc_avalanches_choose(const rc_avalanche_sums *sums, rc_fit_range sizes,
                                         rc_fit_range durations) {
  rc_avalanche_choice choice = {.count = sum_of(sums->sizes.count, 0, RC_CLASSES)};
  if (choice.count < RC_FEWEST_AVALANCHES) return choice;
  choice.sizes = choose_range(&sums->sizes, sizes);
  choice.durations = choose_range(&sums->durations, durations);
  for (int shape = 0; shape < RC_SHAPES; shape++)
    choice.collapses[shape] =
        rc_class_start(shape * RC_SHAPE_WIDTH) >= fmax(SHORTEST_SHAPE, choice.durations.low) &&
        (shape + 1) * RC_SHAPE_WIDTH <= choice.durations.end &&
        shape_sum(sums->durations.count, shape) >= FEWEST_OF_A_SHAPE;
  for (int octave = FIRST_OCTAVE; octave < RC_OCTAVES; octave++)
    choice.has_steps[octave] = sums->steps[octave].count >= FEWEST_STEPS;
  return choice;
}

/* The curve is in classes as wide as those of shapes, which leaves few of them nearly empty. */
static double read_law(const rc_class_sums *sums, const rc_law_range *range,
                       rc_curve_point *curve) {
  rc_power_law law;
  const bool fitted = fit_law(sums, range, &law);
  const double total = sum_of(sums->count, 0, RC_CLASSES);
  for (int i = 0; i < RC_CLASSES / RC_SHAPE_WIDTH; i++) {
    const double low = rc_class_start(i * RC_SHAPE_WIDTH);
    const double next = rc_class_start((i + 1) * RC_SHAPE_WIDTH), scale = total * (next - low);
    curve[i].x = sqrt(low * (next - 1));
    curve[i].y = shape_sum(sums->count, i) / scale;
    if (fitted && low >= range->low && next - 1 <= range->high)
      curve[i].fitted = range->count * (share_below(&law, next) - share_below(&law, low)) / scale;
  }
  return fitted ? law.gamma : NAN;
}

static double read_growth(const rc_avalanche_sums *sums, const rc_law_range *range,
                          rc_curve_point *curve) {
  double weights[RC_CLASSES] = {0};
  for (int i = 0; i < RC_CLASSES; i++) {
    const double count = sums->durations.count[i];
    if (count == 0) continue;
    curve[i].x = exp(sums->durations.log_sum[i] / count);
    curve[i].y = sums->size_by_duration[i] / count;
    if (i >= range->first && i < range->end) weights[i] = count;
  }
  return rc_fit_power(curve, RC_CLASSES, weights);
}

/* Shapes collapse if the height at each point in scaled time grows as T^(exponent - 1). That is
 * one slope with an intercept for each point; a point weighs as much as it is high. */
static void read_collapse(const rc_avalanche_sums *sums, const rc_avalanche_choice *choice,
                          rc_reading *reading) {
  rc_curve_point *curve = reading->curves[RC_CURVE_SHAPES];
  rc_log_line lines[RC_SHAPE_POINTS] = {0};
  for (int shape = 0; shape < RC_SHAPES; shape++) {
    const double count = shape_sum(sums->durations.count, shape);
    if (!choice->collapses[shape] || count == 0) continue;
    const double duration = exp(shape_sum(sums->durations.log_sum, shape) / count);
    for (int i = 0; i < RC_SHAPE_POINTS; i++) {
      const double height = sums->shapes[shape][i] / count;
      curve[shape * RC_SHAPE_POINTS + i] = (rc_curve_point){duration, height, NAN};
      rc_log_line_add(&lines[i], duration, height, count);
    }
  }
  double slope = 0, heights = 0, squares = 0;
  for (int i = 0; i < RC_SHAPE_POINTS; i++) heights += exp(lines[i].mean_y);
  for (int i = 0; i < RC_SHAPE_POINTS; i++)
    slope += rc_log_line_slope(&lines[i]) * exp(lines[i].mean_y) / heights;
  if (isnan(slope)) return;
  for (int place = 0; place < RC_SHAPES * RC_SHAPE_POINTS; place++) {
    rc_curve_point *point = &curve[place];
    if (isnan(point->y)) continue;
    const rc_log_line *line = &lines[place % RC_SHAPE_POINTS];
    point->fitted = exp(line->mean_y + slope * (log(point->x) - line->mean_x));
    const double share = shape_sum(sums->durations.count, place / RC_SHAPE_POINTS) / line->weight;
    squares += share * exp(line->mean_y) / heights * pow(log(point->y / point->fitted), 2);
  }
  reading->figures[RC_COLLAPSE_EXPONENT] = slope + 1;
  reading->figures[RC_COLLAPSE_ERROR] = sqrt(squares);
}

/* Where each event has its own offspring, the variance of a step grows as the events do. Under a
 * common input that multiplies the rate, it grows as their square. */
static double read_steps(const rc_step_sums *octaves, const bool *chosen, rc_curve_point *curve) {
  double weights[RC_OCTAVES] = {0};
  for (int i = 0; i < RC_OCTAVES; i++) {
    const rc_step_sums sums = octaves[i];
    if (!chosen[i] || sums.count < 2) continue;
    curve[i].x = sums.events / sums.count;
    curve[i].y = (sums.squares - sums.steps * sums.steps / sums.count) / (sums.count - 1);
    weights[i] = curve[i].y > 0;
  }
  return rc_fit_power(curve, RC_OCTAVES, weights);
}

void rc_avalanches_read(const rc_avalanche_sums *sums, const rc_avalanche_choice *choice,
                        rc_reading *reading) {
  if (choice->count < RC_FEWEST_AVALANCHES) return;
  const double size = read_law(&sums->sizes, &choice->sizes, reading->curves[RC_CURVE_SIZES]);
  const double duration =
      read_law(&sums->durations, &choice->durations, reading->curves[RC_CURVE_DURATIONS]);
  const double growth = read_growth(sums, &choice->durations, reading->curves[RC_CURVE_GROWTH]);
  reading->figures[RC_SIZE_EXPONENT] = size;
  reading->figures[RC_DURATION_EXPONENT] = duration;
  reading->figures[RC_GROWTH_EXPONENT] = growth;
  if (size < -1 && duration < -1)
    reading->figures[RC_CRACKLING_GAP] = growth - (duration + 1) / (size + 1);
  reading->figures[RC_STEP_EXPONENT] =
      read_steps(sums->steps, choice->has_steps, reading->curves[RC_CURVE_STEPS]);
  read_collapse(sums, choice, reading);
}
