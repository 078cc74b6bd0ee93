#include "criticality/signatures.h"

const char *const rc_measure_names[] = {"clusters",        "avalanches",          "branching_ratio",
                                        "coarse_graining", "participation_ratio", NULL};

const char *const rc_criticality_conclusion_names[] = {"undecided", "not_shown", "other_scaling",
                                                       "consistent"};

#define AVALANCHES RC_MEASURE_AVALANCHES, "avalanches"
#define GRAINS RC_MEASURE_COARSE_GRAINING, "coarse_graining"

const struct rc_signature_field rc_signature_fields[] = {
    [RC_SIZE_EXPONENT] = {AVALANCHES, "size_exponent", "size exponent"},
    [RC_DURATION_EXPONENT] = {AVALANCHES, "duration_exponent", "duration exponent"},
    [RC_GROWTH_EXPONENT] = {AVALANCHES, "growth_exponent", "growth exponent"},
    [RC_CRACKLING_GAP] = {AVALANCHES, "crackling_gap", "crackling gap"},
    [RC_COLLAPSE_EXPONENT] = {AVALANCHES, "collapse_exponent", "collapse exponent"},
    [RC_COLLAPSE_ERROR] = {AVALANCHES, "collapse_error", "collapse error"},
    [RC_STEP_EXPONENT] = {AVALANCHES, "step_exponent", "step exponent"},
    [RC_BRANCHING_RATIO] = {RC_MEASURE_BRANCHING, NULL, "branching_ratio", "branching ratio"},
    [RC_ONE_STEP_SLOPE] = {RC_MEASURE_BRANCHING, NULL, "one_step_slope", "slope at lag 1"},
    [RC_VARIANCE_EXPONENT] = {GRAINS, "variance_exponent", "variance exponent"},
    [RC_SILENCE_EXPONENT] = {GRAINS, "silence_exponent", "silence exponent"},
    [RC_SPECTRUM_EXPONENT] = {GRAINS, "spectrum_exponent", "spectrum exponent"},
    [RC_PARTICIPATION_RATIO] = {RC_MEASURE_PARTICIPATION, NULL, "participation_ratio",
                                "participation ratio"},
};

const struct rc_curve_field rc_curve_fields[] = {
    [RC_CURVE_SIZES] = {"sizes", "The probability of an avalanche's size, in events"},
    [RC_CURVE_DURATIONS] = {"durations", "The probability of an avalanche's duration, in bins"},
    [RC_CURVE_GROWTH] = {"growth", "The mean size against the duration"},
    [RC_CURVE_SHAPES] = {"shapes", "Events a bin, in 16 equal parts of each duration x in turn"},
    [RC_CURVE_STEPS] = {"steps", "The variance of the change to the next bin against the events"},
    [RC_CURVE_SLOPES] = {"slopes", "The regression slope of the activity against the lag, in bins"},
    [RC_CURVE_VARIANCE] = {"variance", "The variance of a sum of x standardised units"},
    [RC_CURVE_SILENCE] = {"silence", "-ln of the probability that x units have no event in a row"},
    [RC_CURVE_SPECTRUM] = {"spectrum", "The variance along a cluster's mode against its rank"},
};
