/* A reservoir from settings and a series in memory. It is attempt 0 of the study that has those
 * settings, fixed defaults, and the series as its file. */
#include "api/train.h"

#include <math.h>

#include "api/callers_poll.h"
#include "api/settings_texts.h"
#include "base/memory_limit.h"
#include "base/random.h"
#include "matrix/own_matrix.h"
#include "replica/experiment.h"
#include "reservoir/lesson.h"
#include "reservoir/reservoir.h"

static rc_random stream(const rc_settings *settings, rc_purpose purpose) {
  return rc_random_stream(settings->protocol.seed, 0, purpose, 0);
}

/* The reservoir outlives the list of links that it was made from. */
static rc_status keep_weights(rc_reservoir *made) {
  rc_matrix_spec *spec = &made->matrix;
  RC_TRY(rc_reservoir_draw_weights(made));
  spec->density = rc_matrix_density(spec);
  spec->given = made->weights;
  spec->own = NULL;
  return RC_OK;
}

static rc_status take_matrix(const double *matrix, int nodes, rc_own_matrix *own,
                             rc_settings *settings) {
  RC_REQUIRE(settings->reservoir.topology.kind == RC_TOPOLOGY_RANDOM, RC_BAD_INPUT,
             "give a matrix or reservoir.topology, not both");
  RC_TRY(rc_require_finite("matrix", matrix, nodes, nodes));
  RC_TRY(rc_own_matrix_of_table(nodes, matrix, own));
  rc_settings_follow_matrix(own, settings);
  return rc_own_matrix_find_radius(own);
}

static rc_status build(const rc_settings *settings, int inputs, size_t later_bytes,
                       rc_reservoir **reservoir) {
  RC_REQUIRE(inputs >= 1 && inputs <= RC_MAX_DIMENSION, RC_BAD_INPUT,
             "a reservoir takes from 1 to %d inputs, not %d", RC_MAX_DIMENSION, inputs);
  const rc_network_spec spec = rc_network_spec_of(settings, inputs, 0);
  RC_TRY(
      rc_require_memory(rc_matrix_bytes(&spec.matrix, 1) + later_bytes, "use fewer nodes or rows"));
  RC_ALLOCATE(*reservoir, 1);
  rc_reservoir *made = *reservoir;
  made->matrix = spec.matrix;
  RC_TRY(rc_units_create(inputs, settings->tasks[0].signal.shift, &made->units));
  RC_TRY(rc_network_draw(&spec, rc_group_alone(), &made->network));
  RC_TRY(rc_network_scale(&made->network, spec.spectral_radius, NULL));
  RC_REQUIRE(made->network.gain != 0 || spec.spectral_radius == 0 || !spec.matrix.own, RC_BAD_INPUT,
             "the matrix has spectral radius 0: its links form no loop, or their loops cancel");
  if (spec.matrix.own) RC_TRY(keep_weights(made));
  RC_REQUIRE(made->network.gain != 0 || spec.spectral_radius == 0, RC_BAD_INPUT,
             "the matrix has no eigenvalue to scale by; raise reservoir.density or degree");
  rc_network_set_label(&made->network, made->label = rc_task_label(settings, 0));
  RC_ALLOCATE(made->state, spec.matrix.nodes);
  rc_random random = stream(settings, RC_DRAW_STATE);
  for (int i = 0; i < spec.matrix.nodes; i++) made->state[i] = rc_random_between(&random, -1, 1);
  return RC_OK;
}

rc_status rc_reservoir_build(const char *const *texts, int inputs, const rc_poll *poll,
                             rc_reservoir **reservoir) {
  RC_HEED(poll);
  RC_SCOPED(rc_study_release) rc_study *study = NULL;
  RC_SCOPED(rc_reservoir_release) rc_reservoir *made = NULL;
  rc_settings settings;
  RC_TRY(rc_settings_of_texts(texts, &study, &settings));
  RC_TRY(build(&settings, inputs, 0, &made));
  *reservoir = made;
  made = NULL;
  return RC_OK;
}

static rc_status measure_units(const rc_settings *settings, const char *name, const double *values,
                               int steps, int columns, rc_units *units) {
  rc_units_measure(units, settings->tasks[0].signal.scaling == RC_SCALE_STANDARD, columns, steps,
                   values);
  for (int i = 0; i < columns; i++)
    RC_REQUIRE(isnormal(units->scale[i]), RC_BAD_INPUT,
               "%s[:, %d] cannot be scaled: it is constant, too large or too small", name, i);
  return RC_OK;
}

/* Both series are in the reservoir's units, and `inputs` gains the noise. */
static rc_status learn(const rc_settings *settings, double *inputs, const double *targets,
                       int steps, rc_reservoir *reservoir) {
  rc_network *network = &reservoir->network;
  rc_add_noise(settings->training.noise, stream(settings, RC_DRAW_NOISE),
               (size_t)steps * network->inputs, inputs);
  const rc_ridge_spec spec =
      rc_ridge_spec_for(settings, steps - settings->protocol.washout, network->outputs);
  const rc_lesson lesson = {inputs, targets, NULL, settings->protocol.washout, {0, steps}};
  RC_SCOPED(rc_ridge_release) rc_ridge *ridge = NULL;
  RC_TRY(rc_ridge_create(&spec, rc_group_alone(), NULL, &ridge));
  RC_TRY(rc_lesson_teach(network, &lesson, reservoir->state, ridge, NULL));
  bool solved;
  RC_TRY(rc_ridge_solve(ridge, network->readout, &solved));
  RC_REQUIRE(solved, RC_BAD_INPUT, "the regression is singular; raise training.ridge");
  return RC_OK;
}

rc_status rc_reservoir_learn(const rc_settings *settings, rc_training_data lesson,
                             rc_reservoir **reservoir) {
  const double *series = lesson.series, *targets = lesson.targets;
  const int rows = lesson.rows, columns = lesson.columns, target_columns = lesson.target_columns;
  const int lead = !targets, steps = settings->protocol.training_steps ?: rows - lead;
  const int needed = RC_MAX(steps, settings->protocol.washout + 1) + lead;
  RC_REQUIRE(rows >= needed, RC_BAD_INPUT,
             "the series has %d rows, and training.washout and training.steps need %d", rows,
             needed);

  RC_SCOPED(rc_reservoir_release) rc_reservoir *made = NULL;
  RC_AUTO double *inputs = NULL, *wanted = NULL;
  const int outputs = targets ? target_columns : columns;
  const rc_ridge_spec ridge =
      rc_ridge_spec_for(settings, steps - settings->protocol.washout, outputs);
  const size_t copies = sizeof(double) * rows * ((size_t)columns + outputs);
  RC_TRY(build(settings, columns, copies + rc_ridge_bytes(&ridge, 1), &made));
  RC_TRY(measure_units(settings, "series", series, steps, columns, &made->units));
  if (targets) {
    RC_TRY(rc_reservoir_take_targets(made, target_columns, made->units.shift));
    RC_TRY(measure_units(settings, "targets", targets, steps, target_columns, &made->target_units));
  }
  RC_TRY(rc_scaled_copy(&made->units, columns, series, rows, columns, &inputs));
  RC_TRY(rc_scaled_copy(rc_output_units(made), outputs, targets ?: series + columns, steps, outputs,
                        &wanted));
  RC_TRY(learn(settings, inputs, wanted, steps, made));
  RC_TRY(rc_drive(&made->network, inputs + (size_t)steps * columns, rows - steps, made->state,
                  &(rc_observer){0}));
  *reservoir = made;
  made = NULL;
  return RC_OK;
}

rc_status rc_reservoir_train(const char *const *texts, const double *series, int rows, int columns,
                             const double *targets, int target_columns, const rc_poll *poll,
                             rc_reservoir **reservoir) {
  return rc_reservoir_train_on(NULL, 0, texts, series, rows, columns, targets, target_columns, poll,
                               reservoir);
}

rc_status rc_reservoir_train_on(const double *matrix, int nodes, const char *const *texts,
                                const double *series, int rows, int columns, const double *targets,
                                int target_columns, const rc_poll *poll, rc_reservoir **reservoir) {
  RC_HEED(poll);
  RC_SCOPED(rc_study_release) rc_study *study = NULL;
  RC_SCOPED(rc_own_matrix_release) rc_own_matrix own = {0};
  rc_settings settings;
  RC_TRY(rc_settings_of_texts(texts, &study, &settings));
  if (matrix || nodes) RC_TRY(take_matrix(matrix, nodes, &own, &settings));
  RC_TRY(rc_require_finite("series", series, rows, columns));
  if (targets) RC_TRY(rc_require_finite("targets", targets, rows, target_columns));
  return rc_reservoir_learn(
      &settings, (rc_training_data){series, targets, rows, columns, target_columns}, reservoir);
}
