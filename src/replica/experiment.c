#include "replica/experiment.h"

#include <stdlib.h>
#include <string.h>

#include "base/block_limit.h"
#include "base/fingerprint.h"
#include "matrix/own_matrix.h"

static bool same_text(const char *a, const char *b) {
  return !strcmp(a ? a : "", b ? b : "");
}

const struct rc_measured_series *rc_recordings_find(const rc_recordings *recordings,
                                                    const rc_signal_spec *signal) {
  for (int i = 0; signal->file && i < recordings->count; i++) {
    const struct rc_measured_series *series = &recordings->series[i];
    if (same_text(series->file, signal->file) && same_text(series->columns, signal->columns) &&
        same_text(series->targets, signal->targets) && same_text(series->missing, signal->missing))
      return series;
  }
  return NULL;
}

void rc_recordings_release(rc_recordings *recordings) {
  for (int i = 0; i < recordings->count; i++) rc_table_release(&recordings->series[i].table);
  free(recordings->series);
  *recordings = (rc_recordings){0};
}

static const rc_table *table_of(const rc_recordings *recordings, const rc_signal_spec *signal) {
  const struct rc_measured_series *series = rc_recordings_find(recordings, signal);
  return series ? &series->table : NULL;
}

uint64_t rc_replica_fingerprint(const rc_settings *settings, const rc_recordings *recordings) {
  uint64_t fingerprint = rc_settings_fingerprint(settings, RC_AFFECTS_REPLICAS, 0);
  for (int task = 0; task < settings->task_count; task++) {
    const struct rc_measured_series *series =
        rc_recordings_find(recordings, &settings->tasks[task].signal);
    if (series) fingerprint = rc_fingerprint_join(fingerprint, series->fingerprint);
  }
  const rc_own_matrix *own = settings->reservoir.own;
  return own ? rc_fingerprint_join(fingerprint, own->fingerprint) : fingerprint;
}

static rc_status in_task(rc_status status, const rc_task_settings *task) {
  RC_REQUIRE(status == RC_OK, status, "[task.%s]: %s", task->name, rc_error_message());
  return RC_OK;
}

static rc_status check_group_size(const rc_experiment *experiment) {
  const rc_settings *settings = &experiment->settings;
  const rc_ridge_spec ridge = rc_ridge_spec_of(experiment);
  const int size = settings->parallel.ranks_per_replica;
  int needed = rc_ridge_group_size(&ridge, size);
  for (int task = 0; needed && settings->diagnostics.spectra && task < settings->task_count; task++)
    needed = rc_group_size_for(settings->tasks[task].window, settings->reservoir.nodes, needed);
  return rc_require_group_size(size, needed);
}

rc_status rc_experiment_describe(const rc_settings *settings, const rc_recordings *recordings,
                                 rc_experiment *experiment) {
  experiment->settings = *settings;
  int64_t steps = 0;
  for (int task = 0; task < settings->task_count; task++) {
    const rc_task_settings *each = &settings->tasks[task];
    rc_source_info *info = &experiment->info[task];
    RC_TRY(in_task(rc_source_describe(&each->signal, &settings->protocol,
                                      table_of(recordings, &each->signal), info),
                   each));
    RC_TRY(in_task(rc_source_check_lead(info, rc_warm_start_steps(settings)), each));
    steps += info->training_steps;
    RC_REQUIRE(steps <= 1000000000, RC_BAD_INPUT,
               "training.steps may add up to at most 1000000000 over the tasks");
    const int room = info->longest_piece.count - settings->protocol.washout;
    RC_REQUIRE(!info->targets || each->window <= room, RC_BAD_INPUT,
               "[task.%s]: clusters are counted in the training steps, where a window has room for "
               "%d and not %d; lower window or training.washout",
               each->name, room, each->window);
    experiment->targets = info->targets;
    experiment->dimension = experiment->info[0].dimension;
    RC_REQUIRE(
        info->dimension == experiment->dimension, RC_BAD_INPUT,
        "[task.%s] has %d components and [task.%s] has %d, but one reservoir has one set of inputs",
        settings->tasks[0].name, experiment->dimension, each->name, info->dimension);
  }
  return check_group_size(experiment);
}

/* Sweeps and searches mostly vary the reservoir, which the sources know nothing of. */
static uint64_t sources_fingerprint(rc_settings settings, const rc_recordings *recordings) {
  memset(&settings.reservoir, 0, sizeof settings.reservoir);
  memset(&settings.training, 0, sizeof settings.training);
  for (int task = 0; task < settings.task_count; task++) settings.tasks[task].label = 0;
  return rc_replica_fingerprint(&settings, recordings);
}

rc_status rc_experiment_prepare(const rc_settings *settings, const rc_recordings *recordings,
                                rc_experiment *experiment) {
  const uint64_t fingerprint = sources_fingerprint(*settings, recordings);
  if (fingerprint != experiment->sources_fingerprint) rc_experiment_release(experiment);
  experiment->sources_fingerprint = fingerprint;
  RC_TRY(rc_experiment_describe(settings, recordings, experiment));
  for (int task = 0; task < settings->task_count; task++) {
    const rc_task_settings *each = &experiment->settings.tasks[task];
    if (!experiment->sources[task]) {
      const rc_status status =
          rc_source_create(&each->signal, &experiment->settings.protocol, task,
                           table_of(recordings, &each->signal), &experiment->sources[task]);
      if (status != RC_OK) rc_experiment_release(experiment);
      RC_TRY(in_task(status, each));
    }
    experiment->info[task] = *rc_source_about(experiment->sources[task]);
  }
  return RC_OK;
}

void rc_experiment_share(const rc_experiment *from, rc_experiment *to) {
  rc_experiment_release(to);
  *to = *from;
  for (int task = 0; task < RC_MAX_TASKS; task++) rc_source_share(to->sources[task]);
}

void rc_experiment_release(rc_experiment *experiment) {
  for (int task = 0; task < RC_MAX_TASKS; task++) {
    rc_source_release(&experiment->sources[task]);
    experiment->sources[task] = NULL;
  }
}

rc_network_spec rc_network_spec_of(const rc_settings *settings, int dimension, uint32_t attempt) {
  const double degree = settings->reservoir.topology.degree;
  return (rc_network_spec){.matrix = {.seed = settings->protocol.seed,
                                      .attempt = attempt,
                                      .nodes = settings->reservoir.nodes,
                                      .density = degree > 0 ? degree / settings->reservoir.nodes
                                                            : settings->reservoir.density,
                                      .symmetric = settings->reservoir.symmetric,
                                      .weights = settings->reservoir.weights,
                                      .own = settings->reservoir.own,
                                      .topology = settings->reservoir.topology},
                           .input_density = settings->reservoir.input_density,
                           .inputs = dimension,
                           .input_scale = settings->reservoir.input_scale,
                           .leak = settings->reservoir.leak,
                           .spectral_radius = settings->reservoir.spectral_radius};
}

int rc_recall_count(const rc_settings *settings) {
  return settings->task_count + (settings->label_switch.from != NULL);
}

int rc_recall_task(const rc_settings *settings, int recall) {
  return recall < settings->task_count ? recall
                                       : rc_settings_find_task(settings, settings->label_switch.to);
}

rc_ridge_spec rc_ridge_spec_for(const rc_settings *settings, int rows, int outputs) {
  return (rc_ridge_spec){.features = settings->reservoir.nodes,
                         .outputs = outputs,
                         .rows = rows,
                         .ridge = settings->training.ridge,
                         .coarse = settings->reservoir.weights == RC_WEIGHTS_INT8};
}

rc_ridge_spec rc_ridge_spec_of(const rc_experiment *experiment) {
  int rows = 0;
  for (int task = 0; task < experiment->settings.task_count; task++)
    rows += experiment->info[task].trained_steps;
  return rc_ridge_spec_for(&experiment->settings, rows, rc_output_count(experiment));
}
