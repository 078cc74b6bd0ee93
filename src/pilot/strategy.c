#include "pilot/strategy.h"

#include <math.h>

#include "base/memory.h"
#include "pilot/scales.h"

/* Input scale, leak, radius, bias, ridge, noise, pace and training. The bias breaks the symmetry of
 * tanh, and the noise teaches the way back to the attractor. */
const rc_starts rc_starts_for_flows = {
    5,
    {{.knobs = {0.4, 0.8, 0.6, 2, 1e-7, 2e-4, 1, 1}},
     {.knobs = {0.16, 0.8, 0.6, 2, 1e-7, 2e-4, 1, 1}},  /* for spikes */
     {.knobs = {0.4, 0.8, 0.95, 2, 1e-7, 2e-4, 1, 1}},  /* for delays and hidden variables */
     {.knobs = {0.9, 0.8, 0.6, 2, 1e-7, 3e-4, 0.5, 2}}, /* for a rugged field */
     {.knobs = {0.9, 0.8, 0.3, 2, 1e-5, 2e-3, 1, 1}}}}; /* for kinks */
const rc_starts rc_starts_for_maps = {4,
                                      {{.knobs = {0.8, 1, 0.1, 1, 1e-7, 1e-4, 1, 1}},
                                       {.knobs = {2, 1, 0.1, 1, 1e-4, 1e-3, 1, 1}},
                                       {.knobs = {0.8, 1, 0.5, 1, 1e-6, 1e-3, 1, 1}},
                                       {.knobs = {3, 1, 0.1, 1, 1e-2, 5e-3, 1, 3}}}};
const rc_starts rc_starts_for_records = {1, {{.knobs = {0.4, 0.8, 0.95, 1, 0.1, 0.02, 1, 1}}}};
const rc_starts rc_starts_for_targets = {
    3,
    {{.knobs = {0.3, 1, 0.95, 2, 1e-7, 0, 1, 1}},
     {.knobs = {0.2, 1, 0.95, 2, 1, 0, 1, 1}},        /* for noise */
     {.knobs = {0.01, 1, 0.95, 16, 1e-8, 0, 1, 1}}}}; /* for a long memory */
static const rc_recipe LEAST = {.knobs = {0.01, 0.1, 0.05, 0, 1e-8, 1e-6, 0.25, 1}};
static const rc_recipe MOST = {.knobs = {4, 1, 0.95, 16, 1e5, 0.2, 4, 5}};

static const rc_move EQUATION_MOVES[] = {{0.4, RC_KNOB_INPUT_SCALE, RC_CURES_STRAYING},
                                         {2.2, RC_KNOB_INPUT_SCALE, RC_CURES_STRAYING},
                                         {5, RC_KNOB_NOISE, RC_CURES_STRAYING},
                                         {100, RC_KNOB_RIDGE, RC_CURES_STRAYING},
                                         {0.15, RC_KNOB_NOISE, RC_CURES_SHORT_FORECASTS},
                                         {1.6, RC_KNOB_RADIUS, RC_CURES_ANY},
                                         {3, RC_KNOB_TRAINING, RC_CURES_ANY},
                                         {2, RC_KNOB_INPUT_SCALE, RC_CURES_SHORT_FORECASTS},
                                         {0.5, RC_KNOB_INPUT_SCALE, RC_CURES_SHORT_FORECASTS},
                                         {0.5, RC_KNOB_PACE, RC_CURES_ANY},
                                         {2, RC_KNOB_PACE, RC_CURES_ANY},
                                         {0.3, RC_KNOB_RADIUS, RC_CURES_ANY},
                                         {0.5, RC_KNOB_LEAK, RC_CURES_ANY},

                                         {4, RC_KNOB_NOISE, RC_CURES_ANY}};

static const rc_move PREDICTING_MOVES[] = {
    {10, RC_KNOB_RIDGE, RC_CURES_ANY},        {0.3, RC_KNOB_INPUT_SCALE, RC_CURES_ANY},
    {2.5, RC_KNOB_INPUT_SCALE, RC_CURES_ANY}, {0.05, RC_KNOB_NOISE, RC_CURES_ANY},
    {0.1, RC_KNOB_RIDGE, RC_CURES_ANY},       {0.5, RC_KNOB_RADIUS, RC_CURES_ANY},
    {1.25, RC_KNOB_LEAK, RC_CURES_ANY},       {0.6, RC_KNOB_LEAK, RC_CURES_ANY},
    {3, RC_KNOB_RIDGE, RC_CURES_ANY}};

/* A lower ridge comes late, as it fails where the record leaves the range of its training rows. */
static const rc_move SUSTAINING_MOVES[] = {
    {1.7, RC_KNOB_LEAK, RC_CURES_ANY},        {2, RC_KNOB_RADIUS, RC_CURES_ANY},
    {3, RC_KNOB_NOISE, RC_CURES_ANY},         {0.4, RC_KNOB_INPUT_SCALE, RC_CURES_ANY},
    {0.2, RC_KNOB_RIDGE, RC_CURES_ANY},       {30, RC_KNOB_NOISE, RC_CURES_ANY},
    {2.5, RC_KNOB_INPUT_SCALE, RC_CURES_ANY}, {30, RC_KNOB_RIDGE, RC_CURES_ANY},
    {0.6, RC_KNOB_RADIUS, RC_CURES_ANY}};

/* A weak input keeps the past, and a strong one makes more of the present. */
static const rc_move INFERRING_MOVES[] = {
    {30, RC_KNOB_RIDGE, RC_CURES_ANY},        {0.03, RC_KNOB_RIDGE, RC_CURES_ANY},
    {0.4, RC_KNOB_INPUT_SCALE, RC_CURES_ANY}, {2, RC_KNOB_INPUT_SCALE, RC_CURES_ANY},
    {0.6, RC_KNOB_LEAK, RC_CURES_ANY},        {0.5, RC_KNOB_BIAS, RC_CURES_ANY},
    {0.7, RC_KNOB_RADIUS, RC_CURES_ANY},      {0.2, RC_KNOB_RIDGE, RC_CURES_ANY},
    {5, RC_KNOB_RIDGE, RC_CURES_ANY}};

#define MOVES(list) list, RC_COUNT(list)
const rc_strategy rc_learn_equations = {RC_AIM_PROFICIENCY, RC_MOST_TRIALS, 44,
                                        MOVES(EQUATION_MOVES)};
const rc_strategy rc_predict_record = {RC_AIM_ONE_STEP, 1, 22, MOVES(PREDICTING_MOVES)};
const rc_strategy rc_sustain_record = {RC_AIM_PROFICIENCY, 3, 44, MOVES(SUSTAINING_MOVES)};

const rc_strategy rc_infer_targets = {RC_AIM_ONE_STEP, 1, 30, MOVES(INFERRING_MOVES)};

bool rc_move_suits(rc_move move, const rc_trial_score *score) {
  const bool mostly_short = 2 * score->short_lived > score->attempts - score->proficient;
  return move.cures != (mostly_short ? RC_CURES_STRAYING : RC_CURES_SHORT_FORECASTS);
}

bool rc_move_apply(rc_move move, rc_recipe *recipe) {
  const double before = recipe->knobs[move.knob];
  recipe->knobs[move.knob] =
      fmin(fmax(rc_round_off(before * move.factor), LEAST.knobs[move.knob]), MOST.knobs[move.knob]);
  return recipe->knobs[move.knob] != before;
}
