/* networks/: each matrix is drawn again from its seed, folded, checked as a DDE and written. */
#include "rc/compact.h"
#include "store/result_write.h"

/* Datasets with one row for each network; the shapes are those of one row. */
enum { GAIN, DDE_ERROR, INPUT_WEIGHTS, LABEL_WEIGHTS, READOUT, STATE, SCALE, OFFSET, ROW_DATASETS };

static rc_dataset row_dataset(const rc_harvest *harvest, int which, int rows) {
  const int nodes = harvest->experiment.settings.reservoir.nodes,
            inputs = harvest->experiment.dimension;
  const hid_t real = H5T_NATIVE_DOUBLE;
  const rc_dataset datasets[ROW_DATASETS] = {
      {"networks/gain", real, RC_SHAPE(rows), "1", "A is the gain times the heights"},
      {"networks/dde_error", real, RC_SHAPE(rows), "1",
       "Largest difference between the DDE map and the reservoir, over two closed and two open "
       "cycles"},
      {"networks/W_in", real, RC_SHAPE(rows, nodes, inputs), "1", "Input weights"},
      {"networks/W_b", real, RC_SHAPE(rows, nodes), "1", "Weights of the label"},
      {"networks/W_out", real, RC_SHAPE(rows, inputs, nodes), "1",
       "Readout, of the state with its odd nodes squared"},
      {"state", real, RC_SHAPE(rows, nodes), "1", "Where each network's closed loop starts"},
      {"scale", real, RC_SHAPE(rows, inputs), "the signal's",
       "The reservoir sees (raw - offset) / scale + shift"},
      {"offset", real, RC_SHAPE(rows, inputs), "the signal's",
       "The reservoir sees (raw - offset) / scale + shift"}};
  return datasets[which];
}

static rc_network_spec spec_of(const rc_harvest *harvest, uint32_t attempt) {
  return rc_network_spec_of(&harvest->experiment.settings, harvest->experiment.dimension, attempt);
}

static rc_status lay_out_taps(hid_t networks, int count, int nodes, int64_t links) {
  const int delays = 2 * nodes - 1;
  RC_AUTO int32_t *steps = NULL;
  RC_ALLOCATE(steps, delays);
  for (int d = 0; d < delays; d++) steps[d] = d + 1;
  RC_TRY(rc_h5_write(
      networks,
      (rc_dataset){"delay_steps", H5T_NATIVE_INT32, RC_SHAPE(delays), "slots", "The delays"},
      steps));
  RC_TRY(rc_h5_write(networks,
                     (rc_dataset){"delay_ptr", H5T_NATIVE_INT64, RC_SHAPE(count, delays + 1),
                                  "index", "Where each delay's entries start in slot and height"},
                     NULL));
  RC_TRY(rc_h5_write(networks,
                     (rc_dataset){"slot", H5T_NATIVE_UINT16, RC_SHAPE(links), "node",
                                  "The target i; the source is i + N - delay"},
                     NULL));
  return rc_h5_write(networks,
                     (rc_dataset){"height", H5T_NATIVE_DOUBLE, RC_SHAPE(links), "gain",
                                  "The modulation in that slot"},
                     NULL);
}

rc_status rc_lay_out_networks(hid_t point, const rc_harvest *harvest, const rc_verdict *verdicts) {
  const rc_settings *settings = &harvest->experiment.settings;
  const rc_matrix_spec matrix = spec_of(harvest, 0).matrix;
  const int count = harvest->networks;
  RC_H5 hid_t networks = 0;
  RC_TRY(rc_h5_create_group(point, "networks", &networks));
  RC_TRY(rc_h5_set_real(networks, "leak", settings->reservoir.leak));
  RC_TRY(rc_h5_set_integer(networks, "symmetric", matrix.symmetric));
  for (int which = 0; which < STATE; which++)
    RC_TRY(rc_h5_write(point, row_dataset(harvest, which, count), NULL));
  for (int task = 0; task < settings->task_count; task++) {
    RC_H5 hid_t group = 0;
    RC_TRY(rc_h5_open_object(point, rc_result_recall_path(settings, task).text, &group));
    for (int which = STATE; which < ROW_DATASETS; which++)
      RC_TRY(rc_h5_write(group, row_dataset(harvest, which, count), NULL));
  }
  RC_AUTO int64_t *links = NULL;
  RC_ALLOCATE(links, count);
  int64_t all_links = 0;
  for (int k = 0; k < count; k++) all_links += links[k] = verdicts[harvest->attempt_of[k]].links;
  RC_TRY(rc_h5_write(
      networks,
      (rc_dataset){"links", H5T_NATIVE_INT64, RC_SHAPE(count), "1", "The non-zero entries of A"},
      links));
  if (rc_taps_are_smaller(&matrix)) return lay_out_taps(networks, count, matrix.nodes, all_links);
  return rc_h5_write(
      networks,
      (rc_dataset){"heights", rc_h5_weight_type(&matrix),
                   RC_SHAPE(count, rc_cyclic_rows(&matrix), matrix.nodes), "gain",
                   "gain[k] heights[k, c, i] is A[i, (i - c) mod N]: the modulation at slot i of "
                   "delay N + c where i >= c, and of delay c elsewhere"},
      NULL);
}

typedef struct {
  rc_filler *filler;
  const rc_harvest *harvest;
  const rc_group *group;
  int replica;
  rc_result_path point;
  rc_matrix_spec matrix;
  rc_span slots; /* this member's */
} folding;

static rc_status write_cyclic(const folding *job, rc_dde_check *check) {
  const rc_matrix_spec *matrix = &job->matrix;
  const int panel_rows = RC_MIN(rc_panel_rows(matrix), job->slots.count),
            end = job->slots.first + job->slots.count;
  RC_AUTO char *rows = NULL, *heights = NULL;
  RC_ALLOCATE(rows, rc_weight_bytes(matrix) * panel_rows * matrix->nodes);
  RC_ALLOCATE(heights, rc_weight_bytes(matrix) * panel_rows * rc_cyclic_rows(matrix));
  for (int first = job->slots.first; first < end; first += panel_rows) {
    const rc_span panel = {first, RC_MIN(panel_rows, end - first)};
    rc_matrix_draw_rows(matrix, panel, rows);
    rc_cyclic_fold(matrix, panel, rows, heights);
    rc_dde_check_add_cyclic(check, matrix, panel, heights);
    RC_TRY(rc_filler_write(job->filler, job->point.text,
                           (rc_slab){"networks/heights",
                                     rc_h5_weight_type(matrix),
                                     {job->replica, 0, first},
                                     RC_SHAPE(1, rc_cyclic_rows(matrix), panel.count)},
                           heights));
  }
  return RC_OK;
}

static rc_status links_before(const folding *job, int64_t *before) {
  RC_H5 hid_t point = 0;
  RC_AUTO int64_t *links = NULL;
  rc_shape shape;
  RC_TRY(rc_h5_open_object(job->filler->file, job->point.text, &point));
  RC_TRY(rc_h5_load(point, "networks/links", H5T_NATIVE_INT64, 1, &shape, &links));
  *before = 0;
  for (int k = 0; k < job->replica; k++) *before += links[k];
  return RC_OK;
}

/* Within each delay the members' entries follow one another. `start` gets where each delay begins
 * in the file, and `own` where this member's part of it does. */
static rc_status place_taps(const folding *job, const rc_taps *taps, int64_t *start, int64_t *own) {
  const size_t delays = 2 * job->matrix.nodes - 1, members = job->group->size;
  RC_AUTO int32_t *counts = NULL;
  RC_ALLOCATE(counts, members * delays);
  for (size_t d = 0; d < delays; d++)
    counts[job->group->member * delays + d] = (int32_t)(taps->start[d + 1] - taps->start[d]);
  job->group->exchange(job->group, counts, (int)members, delays * sizeof *counts);
  RC_TRY(links_before(job, &start[0]));
  for (size_t d = 0; d < delays; d++) {
    start[d + 1] = start[d];
    for (size_t member = 0; member < members; member++) {
      if (member == (size_t)job->group->member) own[d] = start[d + 1];
      start[d + 1] += counts[member * delays + d];
    }
  }
  return RC_OK;
}

static rc_status write_taps(const folding *job, rc_dde_check *check) {
  const int delays = 2 * job->matrix.nodes - 1;
  RC_SCOPED(rc_taps_release) rc_taps taps = {0};
  RC_AUTO int64_t *start = NULL, *own = NULL;
  RC_ALLOCATE(start, delays + 1);
  RC_ALLOCATE(own, delays);
  RC_TRY(rc_taps_fold(&job->matrix, job->slots, &taps));
  rc_dde_check_add_taps(check, &taps);
  RC_TRY(place_taps(job, &taps, start, own));
  /* Delays that adjoin in the file go in one write. */
  for (int first = 0, end = 1; first < delays; end++) {
    const int64_t from = taps.start[first], count = taps.start[end] - from;
    if (end < delays && own[end] == own[first] + count) continue;
    RC_TRY(rc_filler_write(
        job->filler, job->point.text,
        (rc_slab){"networks/slot", H5T_NATIVE_UINT16, {own[first]}, RC_SHAPE(count)},
        taps.slot + from));
    RC_TRY(rc_filler_write(
        job->filler, job->point.text,
        (rc_slab){"networks/height", H5T_NATIVE_DOUBLE, {own[first]}, RC_SHAPE(count)},
        taps.height + from));
    first = end;
  }
  if (job->group->member > 0) return RC_OK;
  return rc_filler_write(
      job->filler, job->point.text,
      (rc_slab){"networks/delay_ptr", H5T_NATIVE_INT64, {job->replica}, RC_SHAPE(1, delays + 1)},
      start);
}

static rc_status write_row(const folding *job, const char *group, int which, const double *values) {
  const rc_dataset row = row_dataset(job->harvest, which, 1);
  return rc_filler_write(job->filler, group,
                         (rc_slab){row.name, row.type, {job->replica}, row.shape}, values);
}

static rc_status write_rows(const folding *job, const rc_network *network,
                            const rc_attempt *attempt, double dde_error) {
  const size_t nodes = network->nodes, inputs = network->inputs;
  RC_AUTO double *by_node = NULL;
  RC_ALLOCATE(by_node, nodes * inputs);
  for (size_t i = 0; i < nodes; i++)
    for (size_t d = 0; d < inputs; d++)
      by_node[i * inputs + d] = network->input_weights[d * nodes + i];
  const double *values[STATE] = {&network->gain, &dde_error, by_node, network->label_weights,
                                 network->readout};
  for (int which = 0; which < STATE; which++)
    RC_TRY(write_row(job, job->point.text, which, values[which]));
  for (int task = 0; task < job->harvest->experiment.settings.task_count; task++) {
    const rc_result_path group = rc_harvest_recall_path(job->harvest, task);
    RC_TRY(write_row(job, group.text, STATE, attempt->states + task * nodes));
    RC_TRY(write_row(job, group.text, SCALE, attempt->scales + task * inputs));
    RC_TRY(write_row(job, group.text, OFFSET, attempt->offsets + task * inputs));
  }
  return RC_OK;
}

rc_status rc_fill_network(rc_filler *filler, const rc_harvest *harvest, int replica,
                          const rc_group *group) {
  const rc_network_spec spec = spec_of(harvest, harvest->attempt_of[replica]);
  const folding job = {filler,
                       harvest,
                       group,
                       replica,
                       rc_result_point_path(harvest->plan->study, harvest->point),
                       spec.matrix,
                       rc_group_share(group, group->member, spec.matrix.nodes)};
  RC_SCOPED(rc_attempt_release) rc_attempt attempt = {0};
  RC_SCOPED(rc_network_release) rc_network network = {0};
  RC_SCOPED(rc_dde_check_release) rc_dde_check check = {0};
  RC_TRY(rc_harvest_attempt(harvest, harvest->attempt_of[replica], &attempt));
  RC_TRY(rc_network_draw(&spec, group, &network));
  RC_REQUIRE(rc_matrix_links(network.matrix) == attempt.verdict->links, RC_FAILED,
             "the matrix of replica %d is not the one that was trained", replica);
  rc_attempt_restore(&attempt, &network);
  rc_network_set_label(&network, rc_task_label(&harvest->experiment.settings, 0));
  RC_TRY(rc_dde_check_begin(&network, &spec.matrix, attempt.states, &check));
  RC_TRY(rc_taps_are_smaller(&spec.matrix) ? write_taps(&job, &check) : write_cyclic(&job, &check));
  const double dde_error = rc_dde_check_error(&check, group);
  return group->member == 0 ? write_rows(&job, &network, &attempt, dde_error) : RC_OK;
}
