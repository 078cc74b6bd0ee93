#include "fit/analysis_fields.h"

#include <string.h>

const char *const rc_conclusion_names[] = {
    [RC_NO_FIT] = "no_fit",
    [RC_UNDECIDED] = "undecided",
    [RC_POWER_LAW] = "power_law",
    [RC_NEAR_POWER_LAW] = "near_power_law",
    [RC_NOT_POWER_LAW] = "not_power_law",
};

bool rc_conclusion_named(const char *name, rc_conclusion *conclusion) {
  for (*conclusion = 0; *conclusion <= RC_NOT_POWER_LAW; ++*conclusion)
    if (!strcmp(name, rc_conclusion_names[*conclusion])) return true;
  return false;
}

#define WORDS(number, group, in_fit, title, baseline, cause) [number] = {group, title, baseline},
const struct rc_condition_words rc_conditions[RC_CONDITIONS] = {{"", "trained p(s)", RC_TRAINED},
                                                                RC_EACH_CONTROL(WORDS)};

/* Members of the struct that RECORD names at that point. */
#define FIELD(key, type, member)                                                                   \
  .name = (key), .kind = RC_FIGURE_##type, .offset = offsetof(RECORD, member)
#define SAME(type, member) FIELD(#member, type, member)
#define TEXT(member) SAME(TEXT, member), .size = sizeof((RECORD *)0)->member
#define ARRAY(member) SAME(ARRAY, member), .size = sizeof((RECORD *)0)->member[0]

#define RECORD rc_estimate
const rc_figure rc_estimate_fields[] = {
    {SAME(REAL, value)},
    {FIELD("ci_low", REAL, low)},
    {FIELD("ci_high", REAL, high)},
    {SAME(REAL, standard_error)},
    {0},
};
#undef RECORD

#define RECORD rc_distance
static const rc_figure DISTANCE[] = {
    {SAME(REAL, value)},       {FIELD("ci_low", REAL, low)}, {FIELD("ci_high", REAL, high)},
    {SAME(REAL, noise_floor)}, {SAME(REAL, p_value)},        {0},
};
#undef RECORD

/* What a fit and a comparison share. */
#define FITTED_LAW                                                                                 \
  {FIELD("gamma", REAL, gamma.value)}, {FIELD("ci_low", REAL, gamma.low)},                         \
      {FIELD("ci_high", REAL, gamma.high)}, {FIELD("standard_error", REAL, gamma.standard_error)}, \
      {SAME(WHOLE, s_min)}, {SAME(WHOLE, s_max)}, {SAME(WHOLE, n)}, {                              \
    SAME(REAL, normalisation)                                                                      \
  }

#define RECORD rc_fit
static const rc_figure FIT[] = {
    FITTED_LAW,
    {SAME(REAL, ks_distance)},
    {SAME(REAL, distance)},
    {SAME(REAL, p_value)},
    {SAME(REAL, p_value_small)},
    {0},
};
#undef RECORD

#define RECORD rc_comparison
const rc_figure rc_comparison_fields[] = {
    FITTED_LAW,
    {SAME(REAL, ks_distance)},
    {SAME(GROUP, gamma_difference), .members = rc_estimate_fields},
    {SAME(GROUP, ks), .members = DISTANCE},
    {SAME(GROUP, total_variation), .members = DISTANCE},
    {SAME(GROUP, ks_in_range), .members = DISTANCE},
    {0},
};
#undef RECORD

#define RECORD rc_rival
static const rc_figure RIVAL[] = {
    {SAME(REAL, gamma)},     {SAME(REAL, rate)},
    {SAME(REAL, curvature)}, {SAME(REAL, log_likelihood_ratio)},
    {SAME(REAL, p_value)},   {0},
};
#undef RECORD

#define RECORD rc_causes
#define CAUSE(number, group, in_fit, title, baseline, cause)                                       \
  {FIELD(cause, TEXT, effect[number]), .size = sizeof((RECORD *)0)->effect[0]},
static const rc_figure CAUSES[] = {RC_EACH_CONTROL(CAUSE){TEXT(text)}, {0}};
#undef RECORD

#define RECORD rc_analysis
static const rc_figure RIVALS[] = {
    {FIELD("exponential", GROUP, rivals[RC_EXPONENTIAL]), .members = RIVAL},
    {FIELD("log_normal", GROUP, rivals[RC_LOG_NORMAL]), .members = RIVAL},
    {FIELD("cutoff", GROUP, rivals[RC_CUTOFF]), .members = RIVAL},
    {0},
};

#define CONTROL(number, group, in_fit, ...)                                                        \
  {FIELD(in_fit, GROUP, controls[number]), .members = rc_comparison_fields,                        \
   .flag = offsetof(RECORD, has_control[number])},

const rc_figure rc_analysis_fields[] = {
    {SAME(CONCLUSION, conclusion)},
    {TEXT(verdict)},
    {TEXT(note)},
    {TEXT(range)},
    {SAME(INT, replicas)},
    {SAME(WHOLE, clusters)},
    {SAME(INT, resamples)},
    {SAME(INT, unusable_resamples)},
    {SAME(WHOLE, small_sample)},
    {SAME(REAL, p_value_replicas)},
    {FIELD("ml", GROUP, fits[RC_FIT_ML]), .members = FIT},
    {FIELD("ks", GROUP, fits[RC_FIT_KS]), .members = FIT},
    {FIELD("ls", GROUP, fits[RC_FIT_LS]), .members = FIT},
    {.name = "rivals", .kind = RC_FIGURE_GROUP, .members = RIVALS},
    RC_EACH_CONTROL(CONTROL){SAME(GROUP, causes), .members = CAUSES,
                             .flag = offsetof(RECORD, has_causes)},
    {0},
};
#undef RECORD

#define RECORD rc_size_scaling
const rc_figure rc_scaling_fields[] = {
    {SAME(INT, points)},
    {SAME(INT, resamples)},
    {TEXT(note)},
    {SAME(GROUP, cutoff_exponent), .members = rc_estimate_fields},
    {SAME(REAL, cutoff_prefactor)},
    {SAME(WHOLE, s_min)},
    {SAME(GROUP, collapse_gamma), .members = rc_estimate_fields},
    {SAME(GROUP, collapse_exponent), .members = rc_estimate_fields},
    {SAME(REAL, quality)},
    {SAME(REAL, unscaled_quality)},
    {ARRAY(nodes), .units = "nodes", .description = "N of each ensemble"},
    {ARRAY(cutoff), .units = "nodes", .description = "The cutoff of p(s), <s^3> / <s^2>"},
    {ARRAY(cutoff_low), .units = "nodes", .description = "Lower end of its 95% interval"},
    {ARRAY(cutoff_high), .units = "nodes", .description = "Upper end of its 95% interval"},
    {ARRAY(collapse_x), .units = "1", .description = "s / N^exponent, padded with NaN"},
    {ARRAY(collapse_y), .units = "1",
     .description = "p(s) / P(s <= s_min) / s^gamma, padded with NaN"},
    {0},
};
