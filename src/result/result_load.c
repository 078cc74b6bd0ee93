/* A stored network, from its modulations back to a reservoir. */
#include "dde/compact.h"
#include "replica/experiment.h"
#include "result/result.h"

rc_status rc_result_network_count(hid_t point, int *count) {
  rc_shape shape;
  RC_TRY(rc_h5_shape(point, "networks/gain", &shape));
  RC_REQUIRE(shape.rank == 1 && shape.extent[0] <= INT32_MAX, RC_BAD_INPUT,
             "'networks/gain' is damaged");
  *count = (int)shape.extent[0];
  return RC_OK;
}

static rc_status read_row(hid_t group, const char *name, int replica, rc_shape one,
                          double *values) {
  return rc_h5_read_slab(group, (rc_slab){name, H5T_NATIVE_DOUBLE, {replica}, one}, values);
}

static rc_status read_cyclic(hid_t networks, int replica, rc_reservoir *stored) {
  const rc_matrix_spec *spec = &stored->matrix;
  RC_AUTO char *heights = NULL;
  RC_ALLOCATE(heights, rc_cyclic_bytes(spec));
  RC_TRY(rc_h5_read_slab(networks,
                         (rc_slab){"heights",
                                   rc_h5_weight_type(spec),
                                   {replica},
                                   RC_SHAPE(1, rc_cyclic_rows(spec), spec->nodes)},
                         heights));
  rc_cyclic_unfold(spec, heights, stored->weights);
  return RC_OK;
}

static rc_status read_taps(hid_t networks, int replica, rc_reservoir *stored) {
  const int nodes = stored->matrix.nodes, delays = 2 * nodes - 1;
  RC_SCOPED(rc_modulation_release) rc_modulation taps = {0};
  RC_TRY(rc_taps_begin(nodes, &taps));
  RC_TRY(rc_h5_read_slab(
      networks, (rc_slab){"delay_ptr", H5T_NATIVE_INT64, {replica}, RC_SHAPE(1, delays + 1)},
      taps.delay_ptr));
  const int64_t first = taps.delay_ptr[0];
  for (int d = 0; d < delays; d++)
    RC_REQUIRE(first >= 0 && taps.delay_ptr[d + 1] >= taps.delay_ptr[d] &&
                   taps.delay_ptr[d + 1] - taps.delay_ptr[d] <= nodes,
               RC_BAD_INPUT, "'networks/delay_ptr' is damaged");
  for (int d = 0; d <= delays; d++) taps.delay_ptr[d] -= first;
  const int64_t links = taps.delay_ptr[delays];
  RC_ALLOCATE(taps.slot, links);
  RC_ALLOCATE(taps.height, links);
  RC_TRY(rc_h5_read_slab(networks, (rc_slab){"slot", H5T_NATIVE_UINT16, {first}, RC_SHAPE(links)},
                         taps.slot));
  RC_TRY(rc_h5_read_slab(networks, (rc_slab){"height", H5T_NATIVE_DOUBLE, {first}, RC_SHAPE(links)},
                         taps.height));
  return rc_taps_unfold(&stored->matrix, &taps, stored->weights);
}

static rc_status read_vectors(hid_t networks, int replica, rc_network *network) {
  const size_t nodes = network->nodes, inputs = network->inputs;
  RC_AUTO double *by_node = NULL;
  RC_ALLOCATE(by_node, nodes * inputs);
  RC_TRY(read_row(networks, "W_in", replica, RC_SHAPE(1, nodes, inputs), by_node));
  for (size_t i = 0; i < nodes; i++)
    for (size_t d = 0; d < inputs; d++)
      network->input_weights[d * nodes + i] = by_node[i * inputs + d];
  RC_TRY(read_row(networks, "W_b", replica, RC_SHAPE(1, nodes), network->label_weights));
  RC_TRY(
      read_row(networks, "W_out", replica, RC_SHAPE(1, network->outputs, nodes), network->readout));
  return read_row(networks, "gain", replica, RC_SHAPE(1), &network->gain);
}

rc_status rc_result_read_start(hid_t point, const rc_settings *settings, int replica, int task,
                               int inputs, double **state, rc_units *units) {
  RC_ALLOCATE(*state, settings->reservoir.nodes);
  RC_TRY(rc_units_create(inputs, settings->tasks[task].signal.shift, units));
  RC_H5 hid_t group = 0;
  RC_TRY(rc_h5_open_object(point, rc_result_recall_path(settings, task).text, &group));
  RC_TRY(read_row(group, "state", replica, RC_SHAPE(1, settings->reservoir.nodes), *state));
  RC_TRY(read_row(group, "scale", replica, RC_SHAPE(1, inputs), units->scale));
  return read_row(group, "offset", replica, RC_SHAPE(1, inputs), units->offset);
}

static rc_status read_target_units(hid_t point, const rc_settings *settings, int replica,
                                   int targets, rc_reservoir *stored) {
  RC_TRY(rc_reservoir_take_targets(stored, targets, settings->tasks[0].signal.shift));
  RC_H5 hid_t group = 0;
  RC_TRY(rc_h5_open_object(point, rc_result_recall_path(settings, 0).text, &group));
  RC_TRY(
      read_row(group, "target_scale", replica, RC_SHAPE(1, targets), stored->target_units.scale));
  return read_row(group, "target_offset", replica, RC_SHAPE(1, targets),
                  stored->target_units.offset);
}

rc_status rc_result_load_network(hid_t point, const rc_settings *settings, int replica, int task,
                                 rc_reservoir **reservoir) {
  int count;
  RC_TRY(rc_result_network_count(point, &count));
  RC_REQUIRE(count > 0, RC_BAD_INPUT, "the result stores no network");
  RC_REQUIRE(replica >= 0 && replica < count, RC_BAD_INPUT,
             "there is no network %d: the result stores replicas 0 to %d", replica, count - 1);
  RC_H5 hid_t networks = 0;
  rc_shape readout, feed;
  uint32_t attempt;
  RC_TRY(rc_h5_open_object(point, "networks", &networks));
  RC_TRY(rc_h5_shape(networks, "W_out", &readout));
  RC_REQUIRE(readout.rank == 3 && readout.extent[1] >= 1 && readout.extent[1] <= RC_MAX_DIMENSION &&
                 readout.extent[2] == (hsize_t)settings->reservoir.nodes,
             RC_BAD_INPUT, "'networks/W_out' is damaged");
  RC_TRY(rc_h5_shape(networks, "W_in", &feed));
  RC_REQUIRE(feed.rank == 3 && feed.extent[2] >= 1 && feed.extent[2] <= RC_MAX_DIMENSION &&
                 (rc_has_targets(settings) || feed.extent[2] == readout.extent[1]),
             RC_BAD_INPUT, "'networks/W_in' does not fit 'networks/W_out'");
  RC_TRY(rc_h5_read_slab(
      point, (rc_slab){"replicas/attempt", H5T_NATIVE_UINT32, {replica}, RC_SHAPE(1)}, &attempt));

  const rc_network_spec spec = rc_network_spec_of(settings, (int)feed.extent[2], attempt);
  const size_t nodes = spec.matrix.nodes;
  RC_SCOPED(rc_reservoir_release) rc_reservoir *stored = NULL;
  RC_ALLOCATE(stored, 1);
  stored->matrix = spec.matrix;
  stored->matrix.density = rc_matrix_density(&spec.matrix);
  RC_TRY(rc_network_create(spec.matrix.nodes, spec.inputs, spec.leak, &stored->network));
  if (rc_has_targets(settings))
    RC_TRY(read_target_units(point, settings, replica, (int)readout.extent[1], stored));
  RC_TRY(read_vectors(networks, replica, &stored->network));
  RC_TRY(rc_result_read_start(point, settings, replica, task, spec.inputs, &stored->state,
                              &stored->units));
  rc_network_set_label(&stored->network, stored->label = rc_task_label(settings, task));
  char *weights;
  RC_ALLOCATE(weights, nodes * nodes * rc_weight_bytes(&spec.matrix));
  stored->matrix.given = stored->weights = weights;
  RC_TRY(rc_h5_exists(networks, "heights") ? read_cyclic(networks, replica, stored)
                                           : read_taps(networks, replica, stored));
  RC_TRY(rc_matrix_create(&stored->matrix, rc_group_alone(), &stored->network.matrix));
  *reservoir = stored;
  stored = NULL;
  return RC_OK;
}
