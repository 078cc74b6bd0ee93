#include "pilot/scales.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"

static const double DT_IN_SCALES = 0.3; /* about 20 samples a turn */
static const double TRANSIENT_SAMPLES = 6000;
enum { ROWS_A_NODE = 2, FEWEST_NODES = 50 };

/* The fewest steps are the published ones. */
typedef struct {
  double lyapunov_times;
  int fewest, most;
} length_rule;
static const length_rule TRAINING = {200, 4000, 20000}, VALIDATION = {200, 6000, 30000},
                         WINDOW = {7.5, 150, 2000};

double rc_round_off(double value) {
  char text[32];
  snprintf(text, sizeof text, "%.1e", value);
  return strtod(text, NULL);
}

void rc_limit_nodes(int most, rc_settings *settings) {
  if (most < settings->reservoir.nodes && !settings->reservoir.matrix &&
      rc_topology_check(&settings->reservoir.topology, most, settings->reservoir.symmetric) ==
          RC_OK)
    settings->reservoir.nodes = most;
}

void rc_choose_pace(const rc_study *study, const double *scales, double stretch,
                    rc_settings *settings) {
  for (int task = 0; task < settings->task_count; task++) {
    rc_signal_spec *signal = &settings->tasks[task].signal;
    if (!isnan(scales[task])) signal->dt = rc_round_off(stretch * DT_IN_SCALES * scales[task]);
    if (signal->equation_count && !signal->is_map && !isnan(signal->dt) &&
        rc_study_leaves_open(study, "task", task, "transient"))
      signal->transient = rc_round_off(fmin(TRANSIENT_SAMPLES * signal->dt, 1e12));
  }
}

static int length_by(length_rule rule, const rc_source_info *info) {
  const double steps = rc_round_off(rule.lyapunov_times / (info->lyapunov * info->dt));
  return (int)fmin(fmax(steps, rule.fewest), rule.most);
}

/* A sweep's points share their window, so it must fit the shortest of their closed loops. */
static int room_for_window(const rc_study *study, const rc_settings *settings, int task) {
  const bool open = rc_study_leaves_open(study, "validation", RC_NO_TASK, "steps");
  int room = INT32_MAX;
  for (int point = 0; point < rc_study_point_count(study); point++) {
    rc_settings each;
    rc_study_point(study, point, &each);
    if (open) each.protocol.validation_steps = settings->protocol.validation_steps;
    room = RC_MIN(room, rc_closed_loop_steps(&each) - each.tasks[task].window_start);
  }
  return room;
}

void rc_choose_sizes(const rc_study *study, const rc_source_info *info, double stretch,
                     rc_settings *settings) {
  int files = 0, training = 0, validation = 0;
  int64_t rows = 0;
  for (int task = 0; task < settings->task_count; task++) {
    rows += info[task].training_steps;
    files += settings->tasks[task].signal.file != NULL;
    training = RC_MAX(training, length_by(TRAINING, &info[task]));
    validation = RC_MAX(validation, length_by(VALIDATION, &info[task]));
  }
  const double nodes = fmax(rc_round_off((double)rows / ROWS_A_NODE), FEWEST_NODES);
  if (files && rc_study_leaves_open(study, "reservoir", RC_NO_TASK, "nodes"))
    rc_limit_nodes((int)nodes, settings);
  if (files) return; /* a record's own length decides the rest */
  if (rc_study_leaves_open(study, "training", RC_NO_TASK, "steps"))
    settings->protocol.training_steps = (int)fmin(stretch * training, TRAINING.most);
  if (rc_study_leaves_open(study, "validation", RC_NO_TASK, "steps"))
    settings->protocol.validation_steps = validation;
  for (int task = 0; task < settings->task_count; task++)
    if (rc_study_leaves_open(study, "task", task, "window"))
      settings->tasks[task].window =
          RC_MIN(length_by(WINDOW, &info[task]), room_for_window(study, settings, task));
}
