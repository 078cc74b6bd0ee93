/* Where a pilot starts, and what it tries next. */
#pragma once

#include "pilot/trial.h"

typedef enum {
  RC_KNOB_INPUT_SCALE,
  RC_KNOB_LEAK,
  RC_KNOB_RADIUS,
  RC_KNOB_BIAS,
  RC_KNOB_RIDGE,
  RC_KNOB_NOISE,
  RC_KNOB_PACE,     /* dt over the usual one for the signal's time scale */
  RC_KNOB_TRAINING, /* and likewise the training's length */
  RC_KNOBS
} rc_knob;

typedef struct {
  double knobs[RC_KNOBS];
  bool keeps_scaling; /* the fixed default, in place of the standard one */
} rc_recipe;

/* Multiplies one knob of the best recipe so far, again and again while that helps. */
typedef struct {
  double factor;
  rc_knob knob;
  enum { RC_CURES_ANY, RC_CURES_STRAYING, RC_CURES_SHORT_FORECASTS } cures;
} rc_move;

typedef struct {
  rc_aim aim;
  int attempts; /* for each recipe */
  int budget;   /* the attempts, of all strategies so far, at which it ends */
  const rc_move *moves;
  int move_count;
} rc_strategy;

/* Where to start. Among attempts that all fail, one knob at a time finds no way, so the later
 * recipes are tried until one gives a proficient attempt. */
typedef struct {
  int count;
  rc_recipe recipes[5];
} rc_starts;
extern const rc_starts rc_starts_for_flows, rc_starts_for_maps, rc_starts_for_records,
    rc_starts_for_targets;

/* A record's pilot first finds a good forecaster, and then makes its closed loop last. */
extern const rc_strategy rc_learn_equations, rc_predict_record, rc_sustain_record, rc_infer_targets;

/* Whether the move is meant for the way in which these attempts mostly failed. */
bool rc_move_suits(rc_move move, const rc_trial_score *score);
/* False if the knob is at its limit. */
bool rc_move_apply(rc_move move, rc_recipe *recipe);
