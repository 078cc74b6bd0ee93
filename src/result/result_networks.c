/* networks/: each matrix is drawn again from its seed, and written as it is folded. */
#include "dde/compact.h"
#include "dde/fold_stream.h"
#include "result/result_write.h"

/* The reserved datasets of networks/, which end with one of the two forms, and those of a task. */
enum { DDE_ERROR, INPUT_WEIGHTS, LABEL_WEIGHTS, READOUT, HEIGHTS, DELAY_PTR, SLOTS };
enum { STATE, SCALE, OFFSET, TARGET_SCALE, TARGET_OFFSET };

static rc_network_spec spec_of(const rc_point_records *records, uint32_t attempt) {
  rc_network_spec spec =
      rc_network_spec_of(&records->experiment.settings, records->experiment.dimension, attempt);
  spec.targets = records->experiment.targets;
  return spec;
}

static rc_status write_delays(hid_t networks, int delays) {
  RC_AUTO int32_t *steps = NULL;
  RC_ALLOCATE(steps, delays);
  for (int d = 0; d < delays; d++) steps[d] = d + 1;
  return rc_h5_write(
      networks,
      (rc_dataset){"delay_steps", H5T_NATIVE_INT32, RC_SHAPE(delays), "slots", "The delays"},
      steps);
}

static rc_status reserve_networks(hid_t networks, const rc_point_records *records, int64_t links,
                                  rc_reserved *reserved) {
  const rc_matrix_spec matrix = spec_of(records, 0).matrix;
  const int count = records->networks, nodes = matrix.nodes, inputs = records->experiment.dimension;
  const hid_t real = H5T_NATIVE_DOUBLE;
  rc_dataset datasets[] = {
      {"dde_error", real, RC_SHAPE(count), "1",
       "Largest difference between the DDE map and the reservoir, over two closed and two open "
       "cycles"},
      {"W_in", real, RC_SHAPE(count, nodes, inputs), "1", "Input weights"},
      {"W_b", real, RC_SHAPE(count, nodes), "1", "Weights of the label"},
      {"W_out", real, RC_SHAPE(count, rc_output_count(&records->experiment), nodes), "1",
       "Readout, of the state with its odd nodes squared"},
      {"height", real, RC_SHAPE(links), "gain", "The modulation in that slot"},
      {"delay_ptr", H5T_NATIVE_INT64, RC_SHAPE(count, 2 * nodes), "index",
       "Where each delay's entries start in slot and height"},
      {"slot", H5T_NATIVE_UINT16, RC_SHAPE(links), "node",
       "The target i; the source is i + N - delay"}};
  if (rc_taps_are_smaller(&matrix)) {
    RC_TRY(write_delays(networks, 2 * nodes - 1));
    return rc_h5_reserve(networks, RC_COUNT(datasets), datasets, count, reserved);
  }
  datasets[HEIGHTS] =
      (rc_dataset){"heights", rc_h5_weight_type(&matrix),
                   RC_SHAPE(count, rc_cyclic_rows(&matrix), nodes), "gain",
                   "gain[k] heights[k, c, i] is A[i, (i - c) mod N]: the modulation at slot i of "
                   "delay N + c where i >= c, and of delay c elsewhere"};
  return rc_h5_reserve(networks, HEIGHTS + 1, datasets, count, reserved);
}

static rc_status reserve_task(hid_t point, const rc_point_records *records, int task,
                              rc_reserved *reserved) {
  const rc_settings *settings = &records->experiment.settings;
  const rc_shape signal = RC_SHAPE(records->networks, records->experiment.dimension);
  const rc_shape targets = RC_SHAPE(records->networks, records->experiment.targets);
  const char *const reading = "A target is (output - shift) target_scale + target_offset";
  const char *const scaling = "The reservoir sees (raw - offset) / scale + shift";
  const rc_dataset datasets[] = {
      {"state", H5T_NATIVE_DOUBLE, RC_SHAPE(records->networks, settings->reservoir.nodes), "1",
       "Where each network's closed loop starts"},
      {"scale", H5T_NATIVE_DOUBLE, signal, "the signal's", scaling},
      {"offset", H5T_NATIVE_DOUBLE, signal, "the signal's", scaling},
      {"target_scale", H5T_NATIVE_DOUBLE, targets, "the signal's", reading},
      {"target_offset", H5T_NATIVE_DOUBLE, targets, "the signal's", reading}};
  RC_H5 hid_t group = 0;
  RC_TRY(rc_h5_open_object(point, rc_result_recall_path(settings, task).text, &group));
  return rc_h5_reserve(group, records->experiment.targets ? RC_COUNT(datasets) : TARGET_SCALE,
                       datasets, records->networks, reserved);
}

rc_status rc_lay_out_networks(hid_t point, const rc_point_records *records,
                              const rc_verdict *verdicts, rc_places *places) {
  const rc_settings *settings = &records->experiment.settings;
  const int count = records->networks;
  RC_H5 hid_t networks = 0;
  RC_TRY(rc_h5_create_group(point, "networks", &networks));
  RC_TRY(rc_h5_set_real(networks, "leak", settings->reservoir.leak));
  RC_TRY(rc_h5_set_integer(networks, "symmetric", settings->reservoir.symmetric));
  RC_AUTO double *gains = NULL;
  RC_AUTO int64_t *links = NULL;
  RC_ALLOCATE(gains, count);
  RC_ALLOCATE(links, count);
  int64_t all_links = 0;
  for (int k = 0; k < count; k++) {
    gains[k] = verdicts[records->attempt_of[k]].gain;
    places->links_before[k] = all_links;
    all_links += links[k] = verdicts[records->attempt_of[k]].links;
  }
  RC_TRY(rc_h5_write(networks,
                     (rc_dataset){"gain", H5T_NATIVE_DOUBLE, RC_SHAPE(count), "1",
                                  "A is the gain times the heights"},
                     gains));
  RC_TRY(rc_h5_write(
      networks,
      (rc_dataset){"links", H5T_NATIVE_INT64, RC_SHAPE(count), "1", "The non-zero entries of A"},
      links));
  for (int task = 0; task < settings->task_count; task++)
    RC_TRY(reserve_task(point, records, task, &places->recalls[task].task));
  return reserve_networks(networks, records, all_links, &places->networks);
}

static rc_status append_folded(void *part, rc_folded_array array, const void *values,
                               size_t bytes) {
  return rc_part_append(part, HEIGHTS + array, values, bytes);
}

static rc_status append_row(rc_part *part, int dataset, const double *values) {
  return rc_part_append(part, dataset, values, part->reserved->datasets[dataset].row_bytes);
}

static rc_status write_rows(const rc_filling *filling, rc_part *part, const rc_network *network,
                            const rc_attempt *attempt, double dde_error) {
  const size_t nodes = network->nodes, inputs = network->inputs;
  RC_AUTO double *by_node = NULL;
  RC_ALLOCATE(by_node, nodes * inputs);
  for (size_t i = 0; i < nodes; i++)
    for (size_t d = 0; d < inputs; d++)
      by_node[i * inputs + d] = network->input_weights[d * nodes + i];
  const double *values[HEIGHTS] = {&dde_error, by_node, network->label_weights, network->readout};
  for (int which = 0; which < HEIGHTS; which++) RC_TRY(append_row(part, which, values[which]));
  for (int task = 0; task < filling->records->experiment.settings.task_count; task++) {
    rc_part own =
        rc_part_begin(filling->filler, &filling->places->recalls[task].task, part->number);
    RC_TRY(append_row(&own, STATE, attempt->states + task * nodes));
    RC_TRY(append_row(&own, SCALE, attempt->scales + task * inputs));
    RC_TRY(append_row(&own, OFFSET, attempt->offsets + task * inputs));
    if (network->infers) {
      RC_TRY(append_row(&own, TARGET_SCALE, attempt->scales + inputs));
      RC_TRY(append_row(&own, TARGET_OFFSET, attempt->offsets + inputs));
    }
    RC_TRY(rc_part_finish(&own));
  }
  return rc_part_finish(part);
}

rc_status rc_fill_network(const rc_filling *filling, int replica) {
  const rc_point_records *records = filling->records;
  const rc_group *group = filling->group;
  const rc_network_spec spec = spec_of(records, records->attempt_of[replica]);
  RC_SCOPED(rc_attempt_release) rc_attempt attempt = {0};
  RC_SCOPED(rc_network_release) rc_network network = {0};
  RC_TRY(rc_point_attempt(records, records->attempt_of[replica], &attempt));
  RC_TRY(rc_network_draw(&spec, group, &network));
  RC_REQUIRE(rc_matrix_links(network.matrix) == attempt.verdict.links, RC_FAILED,
             "the matrix of replica %d is not the one that was trained", replica);
  rc_attempt_restore(&attempt, &network);
  rc_network_set_label(&network, rc_task_label(&records->experiment.settings, 0));
  const int64_t before = filling->places->links_before[replica];
  rc_part part = rc_part_begin(filling->filler, &filling->places->networks, replica);
  if (rc_taps_are_smaller(&spec.matrix)) part.sums[HEIGHTS].first = part.sums[SLOTS].first = before;
  double dde_error;
  RC_TRY(rc_fold_stream(&network, &spec.matrix, attempt.states, group,
                        (rc_fold_sink){append_folded, &part, before}, &dde_error));
  return group->member == 0 ? write_rows(filling, &part, &network, &attempt, dde_error) : RC_OK;
}
