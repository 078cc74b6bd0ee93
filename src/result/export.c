/* From a replica of a result file to a folded network that stands alone. */
#include <stdio.h>
#include <string.h>

#include "result/dde_parts.h"
#include "result/result.h"

static rc_status fold_matrix(const rc_stored_network *stored, rc_modulation *modulation) {
  const int nodes = stored->network.nodes;
  const size_t size = (size_t)nodes * nodes;
  RC_AUTO double *scaled = NULL;
  RC_ALLOCATE(scaled, size);
  for (size_t k = 0; k < size; k++)
    scaled[k] = stored->network.gain * rc_weight_at(&stored->matrix, stored->weights, k);
  RC_TRY(rc_dde_fold(nodes, nodes, nodes, scaled, modulation));
  return rc_modulation_check(modulation, nodes, nodes);
}

static rc_status fold_network(const rc_stored_network *stored, rc_dde_network *network) {
  const rc_network *reservoir = &stored->network;
  const size_t nodes = reservoir->nodes, inputs = reservoir->inputs;
  *network = rc_dde_default_network(RC_DDE_RESERVOIR);
  network->nodes = reservoir->nodes;
  network->inputs = network->outputs = reservoir->inputs;
  network->leak = reservoir->leak;
  network->label = stored->tasks[0].label;
  RC_TRY(rc_dde_network_allocate(network));
  RC_ALLOCATE(network->input_weights, nodes * inputs);
  RC_ALLOCATE(network->output_weights, nodes * inputs);
  for (size_t i = 0; i < nodes; i++) {
    for (size_t d = 0; d < inputs; d++)
      network->input_weights[i * inputs + d] = reservoir->input_weights[d * nodes + i];
    network->label_weights[i] = reservoir->label_weights[i];
    network->state[i] = stored->tasks[0].state[i];
    network->squared[i] = i % 2;
  }
  memcpy(network->output_weights, reservoir->readout, nodes * inputs * sizeof(double));
  return fold_matrix(stored, network->modulations);
}

static double *take(double **values) {
  double *taken = *values;
  *values = NULL;
  return taken;
}

static rc_status take_task(hid_t point, const rc_settings *settings, rc_stored_network *stored,
                           int index, rc_dde_task *task) {
  rc_stored_task *from = &stored->tasks[index];
  *task = (rc_dde_task){.name = strdup(from->name),
                        .shift = from->shift,
                        .label = from->label,
                        .state = take(&from->state),
                        .scale = take(&from->scale),
                        .offset = take(&from->offset)};
  RC_REQUIRE(task->name, RC_FAILED, "out of memory");
  RC_H5 hid_t group = 0;
  RC_TRY(rc_h5_open_object(point, rc_result_recall_path(settings, index).text, &group));
  rc_slab own = {"valid_time", H5T_NATIVE_DOUBLE, {stored->matrix.attempt}, RC_SHAPE(1)};
  RC_TRY(rc_h5_read_slab(group, own, &task->valid_time));
  own.name = "deviation";
  RC_TRY(rc_h5_read_slab(group, own, &task->deviation));
  if (!settings->tasks[index].signal.file) return RC_OK;
  RC_AUTO char *path = NULL;
  RC_H5 hid_t series = 0;
  RC_TRY(rc_h5_get_text(group, "series", &path));
  RC_TRY(rc_h5_open_object(point, path, &series));
  return rc_dde_get_series(series, "values", stored->network.inputs, &task->series);
}

static rc_status fold_replica(hid_t point, const rc_settings *settings, int replica,
                              rc_dde_network *network, rc_dde_origin *origin) {
  RC_SCOPED(rc_stored_network_release) rc_stored_network stored = {0};
  RC_TRY(rc_result_load_network(point, settings, replica, &stored));
  RC_TRY(fold_network(&stored, network));
  origin->replica = replica;
  origin->attempt = stored.matrix.attempt;
  origin->task_count = stored.task_count;
  for (int k = 0; k < stored.task_count; k++)
    RC_TRY(take_task(point, settings, &stored, k, &origin->tasks[k]));
  return rc_settings_text(settings, &origin->study);
}

rc_status rc_dde_read_replica(const char *path, int point, int replica, rc_dde_network *network,
                              rc_dde_origin *origin) {
  RC_SCOPED(rc_result_release) rc_result result = {0};
  RC_H5 hid_t group = 0;
  rc_settings settings;
  RC_TRY(rc_result_open(path, &result));
  RC_TRY(rc_result_open_point(&result, point, &group, &settings));
  RC_TRY_IN(fold_replica(group, &settings, replica, network, origin), path);
  return RC_OK;
}
