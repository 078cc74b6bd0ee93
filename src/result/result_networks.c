/* networks/: each matrix is drawn again from its seed, folded, checked as a DDE and written. The
 * members of a group each fold their own slots, and the first writes them all, in the file's order.
 */
#include <string.h>

#include "dde/compact.h"
#include "result/result_write.h"

/* The reserved datasets of networks/, which end with one of the two forms, and those of a task. */
enum { DDE_ERROR, INPUT_WEIGHTS, LABEL_WEIGHTS, READOUT, HEIGHTS, DELAY_PTR, SLOTS };
enum { STATE, SCALE, OFFSET };

static rc_network_spec spec_of(const rc_point_records *records, uint32_t attempt) {
  return rc_network_spec_of(&records->experiment.settings, records->experiment.dimension, attempt);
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
      {"W_out", real, RC_SHAPE(count, inputs, nodes), "1",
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
  const char *const scaling = "The reservoir sees (raw - offset) / scale + shift";
  const rc_dataset datasets[] = {{"state", H5T_NATIVE_DOUBLE,
                                  RC_SHAPE(records->networks, settings->reservoir.nodes), "1",
                                  "Where each network's closed loop starts"},
                                 {"scale", H5T_NATIVE_DOUBLE, signal, "the signal's", scaling},
                                 {"offset", H5T_NATIVE_DOUBLE, signal, "the signal's", scaling}};
  RC_H5 hid_t group = 0;
  RC_TRY(rc_h5_open_object(point, rc_result_recall_path(settings, task).text, &group));
  return rc_h5_reserve(group, RC_COUNT(datasets), datasets, records->networks, reserved);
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

typedef struct {
  const rc_group *group;
  rc_matrix_spec matrix;
  rc_span slots; /* this member's */
  rc_dde_check *check;
  rc_part part;
} folding;

static rc_status append(folding *job, int dataset, const void *values, size_t bytes) {
  return job->group->member == 0 ? rc_part_append(&job->part, dataset, values, bytes) : RC_OK;
}

/* `folded` gets the heights of one panel of slots after another. */
static rc_status fold_panels(const folding *job, char *folded) {
  const rc_matrix_spec *matrix = &job->matrix;
  const size_t bytes = rc_weight_bytes(matrix);
  const int most = RC_MIN(rc_panel_rows(matrix), job->slots.count);
  RC_AUTO char *rows = NULL;
  RC_ALLOCATE(rows, bytes * most * matrix->nodes);
  for (int done = 0; done < job->slots.count; done += most) {
    const rc_span panel = {job->slots.first + done, RC_MIN(most, job->slots.count - done)};
    char *heights = folded + bytes * done * rc_cyclic_rows(matrix);
    rc_matrix_draw_rows(matrix, panel, rows);
    rc_cyclic_fold(matrix, panel, rows, heights);
    rc_dde_check_add_cyclic(job->check, matrix, panel, heights);
  }
  return RC_OK;
}

static rc_status write_cyclic(folding *job) {
  const rc_matrix_spec *matrix = &job->matrix;
  const size_t bytes = rc_weight_bytes(matrix), row_bytes = bytes * matrix->nodes,
               shifts = rc_cyclic_rows(matrix), own = job->slots.count,
               most = rc_panel_rows(matrix);
  RC_AUTO char *folded = NULL, *band = NULL;
  RC_ALLOCATE(folded, bytes * own * shifts);
  RC_TRY(fold_panels(job, folded));
  RC_ALLOCATE(band, row_bytes * RC_MIN(most, shifts));
  for (size_t shift = 0; shift < shifts; shift++) {
    char *row = band + shift % most * row_bytes;
    for (size_t done = 0; done < own; done += most) {
      const size_t count = RC_MIN(most, own - done);
      memcpy(row + bytes * (job->slots.first + done),
             folded + bytes * (done * shifts + shift * count), bytes * count);
    }
    job->group->exchange(job->group, row, matrix->nodes, bytes);
    if ((shift + 1) % most == 0 || shift + 1 == shifts)
      RC_TRY(append(job, HEIGHTS, band, row + row_bytes - band));
  }
  return RC_OK;
}

/* Within each delay the members' entries follow one another. `start` gets where each delay begins
 * after start[0], and `own` where this member's part of it does. */
static rc_status place_taps(const folding *job, const rc_taps *taps, int64_t *start, int64_t *own) {
  const size_t delays = 2 * job->matrix.nodes - 1, members = job->group->size;
  RC_AUTO int32_t *counts = NULL;
  RC_ALLOCATE(counts, members * delays);
  for (size_t d = 0; d < delays; d++)
    counts[job->group->member * delays + d] = (int32_t)(taps->start[d + 1] - taps->start[d]);
  job->group->exchange(job->group, counts, (int)members, delays * sizeof *counts);
  for (size_t d = 0; d < delays; d++) {
    start[d + 1] = start[d];
    for (size_t member = 0; member < members; member++) {
      if (member == (size_t)job->group->member) own[d] = start[d + 1];
      start[d + 1] += counts[member * delays + d];
    }
  }
  return RC_OK;
}

/* Each member puts its entries among zeros, so the group's sum holds them all. */
static rc_status write_band(folding *job, const rc_taps *taps, const int64_t *start,
                            const int64_t *own, int first, int end) {
  const size_t count = start[end] - start[first];
  RC_AUTO double *merged = NULL; /* the heights, then the slots */
  RC_AUTO uint16_t *slots = NULL;
  RC_ALLOCATE(merged, 2 * count);
  RC_ALLOCATE(slots, count);
  for (int d = first; d < end; d++)
    for (int64_t from = taps->start[d], to = own[d] - start[first]; from < taps->start[d + 1];
         from++, to++) {
      merged[to] = taps->height[from];
      merged[count + to] = taps->slot[from];
    }
  job->group->sum(job->group, merged, 2 * count);
  for (size_t i = 0; i < count; i++) slots[i] = (uint16_t)merged[count + i];
  RC_TRY(append(job, HEIGHTS, merged, count * sizeof *merged));
  return append(job, SLOTS, slots, count * sizeof *slots);
}

static rc_status write_taps(folding *job, int64_t links_before) {
  enum { BAND = 1 << 20 }; /* entries */
  const int delays = 2 * job->matrix.nodes - 1;
  RC_SCOPED(rc_taps_release) rc_taps taps = {0};
  RC_AUTO int64_t *start = NULL, *own = NULL;
  RC_ALLOCATE(start, delays + 1);
  RC_ALLOCATE(own, delays);
  RC_TRY(rc_taps_fold(&job->matrix, job->slots, &taps));
  rc_dde_check_add_taps(job->check, &taps);
  job->part.sums[HEIGHTS].first = job->part.sums[SLOTS].first = start[0] = links_before;
  RC_TRY(place_taps(job, &taps, start, own));
  for (int first = 0, end = 1; first < delays; end++) {
    if (end < delays && start[end] - start[first] < BAND) continue;
    RC_TRY(write_band(job, &taps, start, own, first, end));
    first = end;
  }
  return append(job, DELAY_PTR, start, (delays + 1) * sizeof *start);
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
        rc_part_begin(filling->descriptor, &filling->places->recalls[task].task, part->number);
    RC_TRY(append_row(&own, STATE, attempt->states + task * nodes));
    RC_TRY(append_row(&own, SCALE, attempt->scales + task * inputs));
    RC_TRY(append_row(&own, OFFSET, attempt->offsets + task * inputs));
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
  RC_SCOPED(rc_dde_check_release) rc_dde_check check = {0};
  RC_TRY(rc_point_attempt(records, records->attempt_of[replica], &attempt));
  RC_TRY(rc_network_draw(&spec, group, &network));
  RC_REQUIRE(rc_matrix_links(network.matrix) == attempt.verdict.links, RC_FAILED,
             "the matrix of replica %d is not the one that was trained", replica);
  rc_attempt_restore(&attempt, &network);
  rc_network_set_label(&network, rc_task_label(&records->experiment.settings, 0));
  RC_TRY(rc_dde_check_begin(&network, &spec.matrix, attempt.states, &check));
  rc_matrix_release(&network.matrix); /* its modulations take its room */
  folding job = {group, spec.matrix, rc_group_share(group, group->member, spec.matrix.nodes),
                 &check, rc_part_begin(filling->descriptor, &filling->places->networks, replica)};
  RC_TRY(rc_taps_are_smaller(&spec.matrix)
             ? write_taps(&job, filling->places->links_before[replica])
             : write_cyclic(&job));
  const double dde_error = rc_dde_check_error(&check, group);
  return group->member == 0 ? write_rows(filling, &job.part, &network, &attempt, dde_error) : RC_OK;
}
