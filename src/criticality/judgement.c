/* What the signatures show, in words. docs/criticality.md states these rules. */

#include "base/memory.h"
#include "base/text.h"
#include "criticality/signatures.h"

static const double NEAR_ONE = 0.95;       /* a branching ratio */
static const double LEAST_SIZE_SPAN = 30;  /* of the range fitted */
static const double LEAST_GROWTH = 1.1;    /* at 1, a size is only a duration */
static const double GAP_TOLERANCE = 0.3;   /* beyond its interval */
static const double WIDEST_GAP = 1;        /* half the interval: any wider tests nothing */
static const double LEAST_EXPLAINED = 0.8; /* of the slopes */
/* Critical branching. Short avalanches keep finite samples from it by up to the tolerance. */
static const struct {
  rc_signature figure;
  double value, tolerance;
} BRANCHING[] = {{RC_SIZE_EXPONENT, -1.5, 0.06},
                 {RC_DURATION_EXPONENT, -2, 0.25},
                 {RC_GROWTH_EXPONENT, 2, 0.25},
                 {RC_STEP_EXPONENT, 1, 0.1}};

#define SAY(text, ...) rc_append((text), RC_NOTE_BYTES, " ", __VA_ARGS__)

static bool has(const rc_findings *findings, rc_signature figure) {
  return !isnan(findings->figures[figure].value);
}

static void note_avalanches(const rc_findings *found, char *note) {
  const rc_avalanche_choice *choice = &found->avalanches;
  const rc_activity_sums *activity = &found->activity;
  if (choice->count < RC_FEWEST_AVALANCHES) {
    SAY(note, "Too few avalanches: %.0f, and a fit needs %d.", choice->count, RC_FEWEST_AVALANCHES);
    if (activity->empty_bins < activity->bins / 10)
      SAY(note,
          "Only %.0f of the %.0f bins are empty; shorter bins, fewer units or a higher event "
          "threshold would part them.",
          activity->empty_bins, activity->bins);
    else
      SAY(note, "There are %.0f events in %.0f bins.", activity->events, activity->bins);
    return;
  }
  if (!choice->sizes.holds || !choice->durations.holds)
    SAY(note, "No power law holds over a decade of %s, so an exponent there is only a mean slope.",
        choice->sizes.holds       ? "durations"
        : choice->durations.holds ? "sizes"
                                  : "sizes or of durations");
  if (!has(found, RC_SIZE_EXPONENT) || !has(found, RC_GROWTH_EXPONENT))
    SAY(note, "The avalanches in range are too few or too alike for some exponents.");
  else if (!has(found, RC_CRACKLING_GAP))
    SAY(note, "The crackling relation needs both exponents to be below -1.");
  if (!has(found, RC_COLLAPSE_EXPONENT))
    SAY(note, "There are too few long avalanches to collapse their shapes.");
  if (!has(found, RC_STEP_EXPONENT))
    SAY(note, "Too few bins hold 16 events or more for a step exponent.");
}

static void note_control(const rc_avalanche_choice *shifted, char *note) {
  if (shifted->count < RC_FEWEST_AVALANCHES)
    SAY(note, "The shifted control has too few avalanches to fit: %.0f.", shifted->count);
  else if (!shifted->sizes.holds || !shifted->durations.holds)
    SAY(note, "The shifted control's exponents are only mean slopes.");
}

static void note_branching(const rc_findings *found, char *note) {
  const rc_branching_choice *choice = &found->branching;
  if (choice->lags && !has(found, RC_BRANCHING_RATIO))
    SAY(note, "No b m^k fits the slopes, so there is no branching ratio.");
  else if (!choice->lags)
    SAY(note,
        "Too few events for a branching ratio: there are %.0f in %.0f bins, and it needs %d, in "
        "%d bins or more whose counts vary.",
        found->activity.events, found->activity.bins, RC_FEWEST_EVENTS, RC_FEWEST_BINS);
  else if (!choice->has_memory)
    SAY(note, "The activity shows no memory beyond one bin, so the slope at lag 1 stands for the "
              "branching ratio.");
  else if (choice->explained < LEAST_EXPLAINED)
    SAY(note,
        "b m^k accounts for only %.0f%% of the slopes: they are noisy, or not those of a "
        "branching process.",
        100 * choice->explained);
}

static void note_grains(const rc_findings *found, char *note) {
  if (!found->grains.levels) {
    SAY(note, "Coarse-graining needs %d to %d units that vary.", RC_FEWEST_GRAINED_UNITS,
        RC_MOST_CORRELATED_UNITS);
    return;
  }
  if (!has(found, RC_VARIANCE_EXPONENT)) SAY(note, "Sums of units cancel, and have no variance.");
  if (!has(found, RC_SILENCE_EXPONENT))
    SAY(note, "There are too few events, or too few silences, for a silence exponent.");
  if (!has(found, RC_SPECTRUM_EXPONENT))
    SAY(note, "A spectrum exponent needs 32 units, and three modes with any variance.");
}

static void note_participation(const rc_findings *found, char *note) {
  if (!has(found, RC_PARTICIPATION_RATIO))
    SAY(note, "The participation ratio needs 2 to %d units that vary in more than one stretch.",
        RC_MOST_CORRELATED_UNITS);
}

static double reach(rc_estimate figure) {
  return fmax((figure.high - figure.low) / 2, 0);
}

/* The first test of scaling that the avalanches fail, or NULL. */
static const char *flaw_in_scaling(const rc_findings *found) {
  const rc_avalanche_choice *choice = &found->avalanches;
  const rc_estimate gap = found->figures[RC_CRACKLING_GAP];
  if (!choice->sizes.holds) return "avalanche sizes follow no power law";
  if (choice->sizes.high < LEAST_SIZE_SPAN * choice->sizes.low)
    return "avalanche sizes follow a power law over less than a factor of 30";
  if (!choice->durations.holds) return "avalanche durations follow no power law";
  if (isnan(gap.value)) return "the laws of avalanches are too flat for the crackling relation";
  if (found->figures[RC_GROWTH_EXPONENT].value < LEAST_GROWTH)
    return "avalanches grow hardly faster than they last";
  if (fabs(gap.value) > GAP_TOLERANCE + reach(gap))
    return "the exponents miss the crackling relation";
  if (reach(gap) > WIDEST_GAP) return "the exponents are too uncertain to test their relation";
  return NULL;
}

/* By the values, or else by any points of their intervals. */
static bool scales_like_branching(const rc_findings *found, bool by_intervals) {
  for (int i = 0; i < RC_COUNT(BRANCHING); i++) {
    const rc_estimate figure = found->figures[BRANCHING[i].figure];
    const double allowed = BRANCHING[i].tolerance + (by_intervals ? reach(figure) : 0);
    if (!(fabs(figure.value - BRANCHING[i].value) <= allowed)) return false;
  }
  return true;
}

static rc_criticality_conclusion conclude(const rc_signatures *signatures, char *verdict) {
  const rc_findings *found = &signatures->of[RC_OBSERVED], *shifted = &signatures->of[RC_SHIFTED];
  const rc_estimate ratio = found->figures[RC_BRANCHING_RATIO];
  const bool has_avalanches = found->avalanches.count >= RC_FEWEST_AVALANCHES;
  const char *flaw = has_avalanches ? flaw_in_scaling(found) : NULL;
  if (flaw) {
    SAY(verdict, "Criticality is not shown: %s.", flaw);
    if (ratio.value >= NEAR_ONE)
      SAY(verdict, "The branching ratio is near 1, but any slow input gives that too.");
    return RC_CRITICALITY_NOT_SHOWN;
  }
  if (ratio.value + reach(ratio) < NEAR_ONE) {
    SAY(verdict, "Criticality is not shown: the branching ratio is below %.2f.", NEAR_ONE);
    return RC_CRITICALITY_NOT_SHOWN;
  }
  if (!has_avalanches || !(ratio.value >= NEAR_ONE)) {
    SAY(verdict, "Undecided about criticality: %s.",
        has_avalanches ? "avalanches scale, but the branching ratio is not known to be near 1"
        : ratio.value >= NEAR_ONE
            ? "the branching ratio is near 1, but any slow input gives that too, and there are no "
              "avalanches to test"
            : "there are no avalanches to test");
    return RC_CRITICALITY_UNDECIDED;
  }
  if (has(found, RC_STEP_EXPONENT) && !scales_like_branching(found, true)) {
    SAY(verdict,
        "Avalanches scale, but not with the exponents of critical branching. A slow common "
        "input can do that too, so criticality is not established.");
    return RC_CRITICALITY_OTHER_SCALING;
  }
  if (!scales_like_branching(found, false)) {
    SAY(verdict, "Undecided about criticality: avalanches scale, but they are too few or too weak "
                 "to tell branching from a slow common input.");
    return RC_CRITICALITY_UNDECIDED;
  }
  SAY(verdict,
      "Consistent with critical branching: avalanches have its exponents and come near the "
      "crackling relation, and the branching ratio is near 1.");
  if (shifted->activity.bins == 0)
    SAY(verdict, "With one unit, co-ordination is not tested.");
  else if (flaw_in_scaling(shifted) || !scales_like_branching(shifted, true))
    SAY(verdict, "Shifting the units destroys that scaling.");
  else
    SAY(verdict, "The shifted units scale too, so co-ordination between them is not the cause.");
  SAY(verdict, "A recording alone cannot rule out an input with the same statistics.");
  return RC_CRITICALITY_CONSISTENT;
}

void rc_judge_signatures(rc_signatures *signatures) {
  static void (*const NOTES[RC_MEASURES])(const rc_findings *, char *) = {
      [RC_MEASURE_AVALANCHES] = note_avalanches,
      [RC_MEASURE_BRANCHING] = note_branching,
      [RC_MEASURE_COARSE_GRAINING] = note_grains,
      [RC_MEASURE_PARTICIPATION] = note_participation};
  for (rc_measure measure = 0; measure < RC_MEASURES; measure++)
    if (!rc_measures_have(signatures->measures, measure))
      SAY(signatures->notes[measure], "Not asked for.");
    else if (NOTES[measure])
      NOTES[measure](&signatures->of[RC_OBSERVED], signatures->notes[measure]);
  const rc_findings *shifted = &signatures->of[RC_SHIFTED];
  if (signatures->of[RC_OBSERVED].avalanches.count >= RC_FEWEST_AVALANCHES &&
      shifted->activity.bins > 0)
    note_control(&shifted->avalanches, signatures->notes[RC_MEASURE_AVALANCHES]);
  if (shifted->branching.lags && !has(shifted, RC_BRANCHING_RATIO))
    SAY(signatures->notes[RC_MEASURE_BRANCHING], "No b m^k fits the shifted control's slopes.");
  if (rc_measures_have(signatures->measures, RC_MEASURE_AVALANCHES) &&
      rc_measures_have(signatures->measures, RC_MEASURE_BRANCHING))
    signatures->conclusion = conclude(signatures, signatures->verdict);
  else
    SAY(signatures->verdict,
        "Undecided about criticality: a verdict needs avalanches and the branching ratio.");
}
