#include "pilot/pilot.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "pilot/scales.h"
#include "pilot/strategy.h"

/* In attempts, for the reference orbits of equations. A small reservoir's attempts are cheaper. */
enum { SOURCE_COST = 4, SMALL_SOURCE_COST = 14, SMALL_NODES = 150 };
/* What a record's one-step error may lose for the sake of its closed loop. */
static const double ERROR_FACTOR = 1.02, ERROR_IN_QUADRATURE = 0.1;

static const struct {
  const char *section, *name;
  size_t offset;
} KEYS[RC_KNOB_PACE] = {
    {"reservoir", "input_scale", offsetof(rc_settings, reservoir.input_scale)},
    {"reservoir", "leak", offsetof(rc_settings, reservoir.leak)},
    {"reservoir", "spectral_radius", offsetof(rc_settings, reservoir.spectral_radius)},
    {"reservoir", "bias", offsetof(rc_settings, reservoir.bias)},
    {"training", "ridge", offsetof(rc_settings, training.ridge)},
    {"training", "noise", offsetof(rc_settings, training.noise)},
};

typedef struct {
  const rc_study *study;
  const rc_recordings *recordings;
  const rc_pilot_judge *judge;
  rc_settings given;
  const rc_starts *starts;
  double scales[RC_MAX_TASKS];    /* of time; NAN where dt is not to be chosen */
  double exponents[RC_MAX_TASKS]; /* rough ones */
  double error_limit;             /* one step ahead, or 0 for none */
  rc_experiment experiment;
  int spent;
  rc_recipe best;
  rc_trial_score score;
} pilot;

static void release_pilot(pilot *self) {
  rc_experiment_release(&self->experiment);
}

static rc_status settings_of(const pilot *self, rc_recipe recipe, rc_settings *settings) {
  const rc_study *study = self->study;
  *settings = self->given;
  for (int knob = 0; knob < RC_COUNT(KEYS); knob++)
    if (rc_study_leaves_open(study, KEYS[knob].section, RC_NO_TASK, KEYS[knob].name))
      memcpy((char *)settings + KEYS[knob].offset, &recipe.knobs[knob], sizeof(double));
  for (int task = 0; task < settings->task_count; task++)
    if (!recipe.keeps_scaling && rc_study_leaves_open(study, "task", task, "scaling"))
      settings->tasks[task].signal.scaling = RC_SCALE_STANDARD;
  rc_choose_pace(study, self->scales, recipe.knobs[RC_KNOB_PACE], settings);
  rc_experiment described;
  RC_TRY(rc_experiment_describe(settings, self->recordings, &described));
  for (int task = 0; task < settings->task_count; task++)
    described.info[task].lyapunov = self->exponents[task];
  rc_choose_sizes(study, described.info, recipe.knobs[RC_KNOB_TRAINING], settings);
  return RC_OK;
}

/* A knob does nothing if the user has set its key. */
static bool would_change(const pilot *self, rc_recipe recipe) {
  rc_settings before, after;
  char unused[1];
  return settings_of(self, self->best, &before) == RC_OK &&
         settings_of(self, recipe, &after) == RC_OK &&
         rc_settings_differ(&before, &after, RC_AFFECTS_REPLICAS, unused, sizeof unused);
}

static rc_status survey(pilot *self, int point) {
  rc_settings *given = &self->given;
  rc_study_point(self->study, point, given);
  self->starts = rc_has_targets(given) || self->judge ? &rc_starts_for_targets
                 : rc_all_tasks_are_measured(given)   ? &rc_starts_for_records
                 : given->tasks->signal.is_map        ? &rc_starts_for_maps
                                                      : &rc_starts_for_flows;
  self->best = self->starts->recipes[0];
  for (int task = 0; task < given->task_count; task++)
    self->scales[task] = self->exponents[task] = NAN;
  for (int task = 0; task < given->task_count; task++) {
    const rc_signal_spec *signal = &given->tasks[task].signal;
    if (signal->equation_count && rc_study_leaves_open(self->study, "task", task, "dt"))
      RC_TRY(rc_source_time_scale(signal, &given->protocol, &self->scales[task]));
  }
  rc_settings paced;
  RC_TRY(settings_of(self, self->best, &paced));
  for (int task = 0; task < given->task_count; task++)
    if (!given->tasks[task].signal.file)
      RC_TRY(rc_source_rough_exponent(&paced.tasks[task].signal, &self->exponents[task]));
  return RC_OK;
}

static rc_status ask_judge(const pilot *self, rc_trial_score *score) {
  double error;
  RC_TRY(self->judge->error(self->judge->context, &self->experiment.settings, &error));
  *score = (rc_trial_score){.attempts = 1, .sums = {-error}};
  return RC_OK;
}

/* A recipe that cannot run gets no attempts. */
static rc_status run_trial(pilot *self, const rc_strategy *strategy, rc_recipe recipe,
                           const rc_trial_score *rival, rc_trial_score *score) {
  *score = (rc_trial_score){0};
  rc_settings settings;
  const uint64_t sources = self->experiment.sources_fingerprint;
  rc_status status = settings_of(self, recipe, &settings);
  if (status == RC_OK)
    status = rc_trial_prepare(&settings, strategy->aim, self->recordings, &self->experiment);
  if (self->experiment.sources_fingerprint != sources && strategy == &rc_learn_equations)
    self->spent += settings.reservoir.nodes < SMALL_NODES ? SMALL_SOURCE_COST : SOURCE_COST;
  if (status == RC_OK)
    status = self->judge
                 ? ask_judge(self, score)
                 : rc_trial_run(&self->experiment, strategy->aim, strategy->attempts, rival, score);
  self->spent += score->attempts;
  return status == RC_BAD_INPUT ? RC_OK : status;
}

static rc_status challenge(pilot *self, const rc_strategy *strategy, rc_recipe recipe, bool *won) {
  rc_trial_score score, error;
  RC_TRY(run_trial(self, strategy, recipe, &self->score, &score));
  *won = score.attempts && rc_trial_leads(&score, &self->score);
  if (*won && self->error_limit && self->score.attempts) {
    RC_TRY(run_trial(self, &rc_predict_record, recipe, &(rc_trial_score){0}, &error));
    *won = -error.sums[0] <= self->error_limit;
  }
  if (!*won) return RC_OK;
  self->best = recipe;
  self->score = score;
  return RC_OK;
}

static bool is_over(const pilot *self, const rc_strategy *strategy) {
  const int allowed_failures = 2 * self->spent > strategy->budget;
  return self->spent + strategy->attempts > strategy->budget ||
         (strategy->aim == RC_AIM_PROFICIENCY &&
          self->score.proficient + allowed_failures >= strategy->attempts);
}

static rc_status climb(pilot *self, const rc_strategy *strategy) {
  rc_knob improved = RC_KNOBS;
  for (const rc_move *move = strategy->moves; move < strategy->moves + strategy->move_count; move++)
    /* The other way along a knob that has just improved would lead back. */
    for (bool won = move->knob != improved; won;) {
      rc_recipe recipe = self->best;
      if (!rc_move_apply(*move, &recipe) || !would_change(self, recipe)) break;
      if (!self->score.attempts) RC_TRY(challenge(self, strategy, self->best, &won));
      if (!won || is_over(self, strategy)) return RC_OK;
      if (!rc_move_suits(*move, &self->score)) break;
      RC_TRY(challenge(self, strategy, recipe, &won));
      if (won) improved = move->knob;
    }
  return RC_OK;
}

/* Knobs that the user has set may have been tuned beside the fixed defaults of the others. Those
 * also suit a clean record far better than the start, which is meant for a noisy one. */
static rc_status try_fixed_defaults(pilot *self, const rc_strategy *strategy) {
  rc_recipe fixed = self->best;
  fixed.keeps_scaling = true;
  bool tuned = strategy == &rc_predict_record, won;
  for (int knob = 0; knob < RC_COUNT(KEYS); knob++) {
    tuned |= !rc_study_leaves_open(self->study, KEYS[knob].section, RC_NO_TASK, KEYS[knob].name);
    memcpy(&fixed.knobs[knob], (char *)&self->given + KEYS[knob].offset, sizeof(double));
  }
  if (!tuned || !would_change(self, fixed)) return RC_OK;
  RC_TRY(challenge(self, strategy, self->best, &won));
  return is_over(self, strategy) ? RC_OK : challenge(self, strategy, fixed, &won);
}

static rc_status find_start(pilot *self, const rc_strategy *strategy) {
  bool won = true;
  for (int next = 1; next < self->starts->count; next++) {
    if (!would_change(self, self->starts->recipes[next])) continue;
    if (!self->score.attempts) RC_TRY(challenge(self, strategy, self->best, &won));
    if (!self->score.attempts || self->score.proficient || is_over(self, strategy)) break;
    RC_TRY(challenge(self, strategy, self->starts->recipes[next], &won));
  }
  return RC_OK;
}

static rc_status fly(pilot *self) {
  const bool measured = rc_all_tasks_are_measured(&self->given);
  const rc_strategy *first = self->starts == &rc_starts_for_targets ? &rc_infer_targets
                             : measured                             ? &rc_predict_record
                                                                    : &rc_learn_equations;
  RC_TRY(try_fixed_defaults(self, first));
  RC_TRY(find_start(self, first));
  RC_TRY(climb(self, first));
  if (first != &rc_predict_record || self->given.ensemble.accept == RC_ACCEPT_ALL) return RC_OK;
  const rc_recipe forecaster = self->best;
  if (self->score.attempts)
    self->error_limit = ERROR_FACTOR * hypot(self->score.sums[0], ERROR_IN_QUADRATURE);
  self->score = (rc_trial_score){0};
  RC_TRY(climb(self, &rc_sustain_record));
  if (!self->score.proficient) self->best = forecaster;
  return RC_OK;
}

rc_status rc_pilot_choose(const rc_study *study, const rc_recordings *recordings,
                          const rc_pilot_judge *judge, rc_settings *chosen) {
  rc_study_point(study, 0, chosen);
  if (!rc_study_has_choices(study)) return RC_OK;
  RC_SCOPED(release_pilot) pilot self = {.study = study, .recordings = recordings, .judge = judge};
  /* One choice serves a whole sweep, so that its points differ only in what is swept. */
  const int count = rc_study_point_count(study), points[] = {count / 2, 0, count - 1};
  rc_status status = RC_BAD_INPUT;
  for (int i = 0; i < RC_MIN(count, RC_COUNT(points)) && status == RC_BAD_INPUT; i++)
    status = survey(&self, points[i]);
  if (status == RC_OK) status = fly(&self);
  if (status == RC_OK || status == RC_BAD_INPUT) status = settings_of(&self, self.best, chosen);
  return status == RC_BAD_INPUT ? RC_OK : status;
}
