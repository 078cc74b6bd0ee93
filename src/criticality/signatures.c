/* The jackknife: every figure is read again without each block in turn. */
#include "criticality/signatures.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "fit/uncertainty.h"

/* Neighbouring blocks of this many timescales are all but independent. */
static const double TIMESCALES_A_BLOCK = 50;
enum { FEWEST_BLOCKS = 4 };

typedef struct {
  rc_segment total, rest;
  rc_reading whole[RC_VIEWS], partial[RC_VIEWS];
  rc_scatter figures[RC_VIEWS][RC_SIGNATURES], differences[RC_SIGNATURES];
  rc_scatter points[RC_VIEWS][RC_CURVES][RC_CURVE_POINTS];
} jackknife;

static void choose(const rc_segment_sums *sums, rc_view view, const rc_signature_spec *spec,
                   rc_findings *findings) {
  const rc_fit_range automatic = {.automatic = true};
  const bool asked = view == RC_OBSERVED;
  findings->activity = sums->activity;
  findings->avalanches =
      rc_avalanches_choose(&sums->avalanches, asked ? spec->size_range : automatic,
                           asked ? spec->duration_range : automatic);
  findings->branching = rc_branching_choose(&sums->lags, sums->activity.events, spec->longest_lag);
  findings->grains = rc_grains_choose(&sums->grains);
}

static void read_sums(const rc_segment_sums *sums, const rc_findings *chosen, rc_reading *reading) {
  for (int i = 0; i < RC_SIGNATURES; i++) reading->figures[i] = NAN;
  for (int curve = 0; curve < RC_CURVES; curve++)
    for (int i = 0; i < RC_CURVE_POINTS; i++)
      reading->curves[curve][i] = (rc_curve_point){NAN, NAN, NAN};
  rc_avalanches_read(&sums->avalanches, &chosen->avalanches, reading);
  rc_branching_read(&sums->lags, &chosen->branching, reading);
  rc_grains_read(&sums->grains, &chosen->grains, reading);
  reading->figures[RC_PARTICIPATION_RATIO] =
      sums->participation.ratio / sums->participation.stretches;
}

static void add_resample(jackknife *knife, const rc_signatures *signatures) {
  for (rc_view view = 0; view < RC_VIEWS; view++) {
    rc_reading *reading = &knife->partial[view];
    read_sums(&knife->rest.of[view], &signatures->of[view], reading);
    for (int i = 0; i < RC_SIGNATURES; i++)
      rc_scatter_add(&knife->figures[view][i], reading->figures[i]);
    for (int curve = 0; curve < RC_CURVES; curve++)
      for (int i = 0; i < RC_CURVE_POINTS; i++)
        rc_scatter_add(&knife->points[view][curve][i], reading->curves[curve][i].y);
  }
  for (int i = 0; i < RC_SIGNATURES; i++)
    rc_scatter_add(&knife->differences[i],
                   knife->partial[RC_OBSERVED].figures[i] - knife->partial[RC_SHIFTED].figures[i]);
}

/* A figure that one block can undo is not reported. */
static rc_estimate estimate(double value, rc_scatter scatter, int blocks) {
  if (!isfinite(value) || (blocks > 1 && scatter.count < blocks))
    return (rc_estimate){NAN, NAN, NAN, NAN};
  /* This puts the jackknife's variance on the bootstrap's scale, which the next call expects. */
  scatter.squares *= pow(blocks - 1, 3) / pow(blocks, 2);
  const rc_estimate found = rc_estimate_from(value, &scatter, blocks);
  /* All blocks agree where an answer is exact, as for identical units. */
  return blocks > 1 && isnan(found.low) ? (rc_estimate){value, value, value, 0} : found;
}

static void fill_curve(const rc_curve_point *points, const rc_scatter *scatters, int blocks,
                       bool signed_values, rc_signature_curve *curve) {
  for (int i = 0; i < RC_CURVE_POINTS; i++) {
    if (!isfinite(points[i].y) || !(signed_values || points[i].y > 0)) continue;
    const rc_estimate y = estimate(points[i].y, scatters[i], blocks);
    curve->rows[curve->count++] =
        (struct rc_curve_row){points[i].x, points[i].y, y.low, y.high, points[i].fitted};
  }
}

/* Widens an interval on one side, so that it also holds the value plus `by`. */
static void stretch(rc_estimate *figure, double by) {
  *(by > 0 ? &figure->high : &figure->low) += by;
}

/* A ratio errs by a factor, and lies between 1 and the number of units. */
static void bound_ratio(rc_estimate *figure, double shortfall, double units) {
  if (isnan(figure->low)) return;
  const double factor = exp((figure->high - figure->value) / figure->value);
  figure->low = figure->value / factor;
  figure->high = figure->value * factor;
  stretch(figure, shortfall);
  figure->low = fmin(figure->value, fmax(figure->low, 1));
  figure->high = fmax(figure->value, fmin(figure->high, units));
}

static void fill_estimates(const jackknife *knife, rc_signatures *signatures) {
  const int blocks = signatures->blocks;
  double shortfalls[RC_VIEWS];
  for (rc_view view = 0; view < RC_VIEWS; view++) {
    rc_findings *findings = &signatures->of[view];
    const rc_reading *whole = &knife->whole[view];
    for (int i = 0; i < RC_SIGNATURES; i++)
      findings->figures[i] = estimate(whole->figures[i], knife->figures[view][i], blocks);
    for (int curve = 0; curve < RC_CURVES; curve++)
      fill_curve(whole->curves[curve], knife->points[view][curve], blocks, curve == RC_CURVE_SLOPES,
                 &findings->curves[curve]);
    /* A participation ratio is too low in a short recording. */
    const rc_participation_sums *sums = &knife->total.of[view].participation;
    shortfalls[view] = sums->shortfall / sums->stretches;
    bound_ratio(&findings->figures[RC_PARTICIPATION_RATIO], shortfalls[view],
                sums->units / sums->stretches);
    /* So is a branching ratio, by what the jackknife says. */
    const double change =
        whole->figures[RC_BRANCHING_RATIO] - knife->figures[view][RC_BRANCHING_RATIO].mean;
    stretch(&findings->figures[RC_BRANCHING_RATIO], (blocks - 1) * change);
    findings->figures[RC_COLLAPSE_ERROR].low *= findings->figures[RC_COLLAPSE_ERROR].low > 0;
  }
  for (int i = 0; i < RC_SIGNATURES; i++)
    signatures->differences[i] =
        estimate(knife->whole[RC_OBSERVED].figures[i] - knife->whole[RC_SHIFTED].figures[i],
                 knife->differences[i], blocks);
  stretch(&signatures->differences[RC_PARTICIPATION_RATIO],
          shortfalls[RC_OBSERVED] - shortfalls[RC_SHIFTED]);
}

static void join_neighbours(rc_signatures *signatures) {
  const rc_findings *observed = &signatures->of[RC_OBSERVED];
  const double needed = TIMESCALES_A_BLOCK * observed->branching.timescale;
  while (signatures->blocks / 2 >= FEWEST_BLOCKS &&
         observed->activity.bins < needed * signatures->blocks)
    signatures->blocks /= 2;
  if (observed->activity.bins < needed * signatures->blocks)
    rc_append(signatures->interval_note, RC_NOTE_BYTES, " ",
              "The recording lasts under %.0f timescales of its activity, or it drifts, so the "
              "intervals may be too narrow.",
              TIMESCALES_A_BLOCK * signatures->blocks);
}

rc_status rc_combine_segments(const rc_segment *segments, int count, bool consecutive,
                              const rc_signature_spec *spec, rc_signatures *signatures) {
  RC_AUTO jackknife *knife = NULL;
  RC_ALLOCATE(knife, 1);
  memset(signatures, 0, sizeof *signatures);
  signatures->measures = spec->measures;
  signatures->blocks = count;
  for (int i = 0; i < count; i++) rc_segment_add(&knife->total, 1, &segments[i]);
  for (rc_view view = 0; view < RC_VIEWS; view++) {
    choose(&knife->total.of[view], view, spec, &signatures->of[view]);
    read_sums(&knife->total.of[view], &signatures->of[view], &knife->whole[view]);
  }
  if (consecutive) join_neighbours(signatures);
  const int64_t blocks = signatures->blocks;
  for (int block = 0, i = 0; blocks > 1 && block < blocks; block++) {
    knife->rest = knife->total;
    for (; i * blocks / count == block; i++) rc_segment_add(&knife->rest, -1, &segments[i]);
    add_resample(knife, signatures);
  }
  fill_estimates(knife, signatures);
  rc_judge_signatures(signatures);
  return RC_OK;
}
