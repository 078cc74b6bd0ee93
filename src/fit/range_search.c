#include "fit/range_search.h"

#include <math.h>

#include "fit/estimators.h"
#include "fit/range_growth.h"

/* Without these, a few points that happen to lie on a line would win. */
static const double LEAST_SPAN = 10, LEAST_SHARE = 0.2, FEWEST_VALUES = 10;
enum { FEWEST_BINS = 3 };

/* A range is named by its first and last bin. */
typedef struct {
  const rc_histogram *histogram;
  bool bounded;
  double fewest; /* values in a range */
  int best_first, best_last;
  double least_distance;
  double gamma; /* these two are from the range tried last, and speed up the next */
  int witness;
} search;

static rc_sample sample_of(const search *state, int first, int last) {
  const rc_histogram *histogram = state->histogram;
  return rc_sample_of_bins(histogram, first, last + 1, histogram->size[first],
                           state->bounded ? histogram->size[last] : INFINITY);
}

static void try_range(search *state, int first, int last) {
  const rc_sample sample = sample_of(state, first, last);
  if (sample.bins < FEWEST_BINS || sample.n < state->fewest) return;
  state->gamma = rc_gamma_ml(&sample, state->gamma);
  int witness = state->witness - first;
  const double distance =
      rc_ks_distance_up_to(&sample, state->gamma, state->least_distance, &witness);
  state->witness = first + witness;
  if (distance < state->least_distance) {
    state->least_distance = distance;
    state->best_first = first;
    state->best_last = last;
  }
}

static int narrowest_last(const search *state, int first) {
  const rc_histogram *histogram = state->histogram;
  return state->bounded ? rc_histogram_find(histogram, LEAST_SPAN * histogram->size[first])
                        : histogram->bins - 1;
}

static bool can_start_at(const search *state, int first) {
  const rc_histogram *histogram = state->histogram;
  return first < histogram->bins && histogram->count_from[first] >= state->fewest &&
         narrowest_last(state, first) < histogram->bins;
}

/* Tries the bounds within these limits, in steps of at least the factor `step`. The upper bound
 * comes down from the top, so that the widest of equally good ranges wins. */
static void scan(search *state, double low_from, double low_to, double high_from, double high_to,
                 double step) {
  const rc_histogram *histogram = state->histogram;
  const double *size = histogram->size;
  const int top = state->bounded ? rc_histogram_find(histogram, high_to + 1) : histogram->bins;
  for (int first = rc_histogram_find(histogram, low_from);
       can_start_at(state, first) && size[first] <= low_to;) {
    const int narrowest = narrowest_last(state, first);
    for (int last = top - 1; last >= narrowest && size[last] >= high_from;) {
      try_range(state, first, last);
      last = rc_histogram_find(histogram, size[last] / step) - 1;
    }
    first = rc_histogram_find(histogram, nextafter(size[first] * step, INFINITY));
  }
}

/* The factor between neighbouring bounds that leaves about `budget` ranges. */
static double coarse_step(const search *state, int budget) {
  const rc_histogram *histogram = state->histogram;
  double ranges = 0;
  int starts = 0;
  for (; can_start_at(state, starts); starts++)
    ranges += histogram->bins - narrowest_last(state, starts);
  if (ranges <= budget) return 1;
  const double *log_size = histogram->log_size, low_span = log_size[starts - 1] - log_size[0];
  if (!state->bounded) return exp(low_span / budget);
  const double high_span = log_size[histogram->bins - 1] - log_size[narrowest_last(state, 0)];
  return exp(fmax(sqrt(low_span * high_span / budget), fmax(low_span, high_span) / budget));
}

bool rc_closest_range(const rc_histogram *histogram, bool bounded, int budget, rc_sample *sample) {
  const double larger_than_one = histogram->count_from[rc_histogram_find(histogram, 2)];
  search state = {.histogram = histogram,
                  .bounded = bounded,
                  .fewest = fmax(FEWEST_VALUES, bounded ? LEAST_SHARE * larger_than_one : 0),
                  .least_distance = INFINITY,
                  .gamma = NAN};
  const double step = coarse_step(&state, budget);
  scan(&state, 1, INFINITY, 1, INFINITY, step);
  if (isinf(state.least_distance)) return false;
  if (step > 1) { /* every bound between the best one's neighbours, one end at a time */
    const rc_sample coarse = sample_of(&state, state.best_first, state.best_last);
    const double top = histogram->size[state.best_last];
    scan(&state, coarse.low / step, coarse.low * step, top, top, 1);
    const double low = histogram->size[state.best_first];
    if (bounded) scan(&state, low, low, top / step, top * step, 1);
  }
  *sample = sample_of(&state, state.best_first, state.best_last);
  return true;
}

rc_selected_range rc_select_range(const rc_histogram *histogram, rc_fit_range range) {
  rc_sample sample;
  if (range.automatic && rc_closest_range(histogram, range.bounded, RC_THOROUGH_SEARCH, &sample))
    return (rc_selected_range){range.bounded ? rc_grow_range(histogram, &sample) : sample, sample,
                               true};
  double low = (double)range.low, high = (double)range.high;
  if (range.automatic) {
    low = histogram->bins ? histogram->size[0] : 1;
    high = histogram->bins ? histogram->size[histogram->bins - 1] : 1;
  }
  sample = rc_sample_within(histogram, low, range.bounded ? high : INFINITY);
  return (rc_selected_range){sample, sample, false};
}
