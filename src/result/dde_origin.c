/* The study and the tasks that travel with an exported replica. */
#include <stdlib.h>

#include "result/dde_parts.h"

void rc_dde_origin_release(rc_dde_origin *origin) {
  for (rc_dde_task *task = origin->tasks; task < origin->tasks + origin->task_count; task++) {
    free(task->name);
    rc_dde_start_release(&task->start);
    rc_units_release(&task->units);
    rc_table_release(&task->series);
  }
  free(origin->study);
  *origin = (rc_dde_origin){0};
}

static rc_status put_task(hid_t tasks, const rc_dde_network *network, const rc_dde_task *task) {
  RC_H5 hid_t group = 0;
  RC_TRY(rc_h5_create_group(tasks, task->name, &group));
  RC_TRY(rc_dde_set_figures(group, (rc_dde_figure[]){{"shift", task->units.shift},
                                                     {"label", task->label},
                                                     {"valid_time", task->valid_time},
                                                     {"deviation", task->deviation},
                                                     {0}}));
  RC_TRY(rc_dde_put(group, "state", RC_SHAPE(network->nodes), "Where the closed loop starts",
                    task->start.state));
  const rc_dde_past *past = &task->start.past;
  RC_TRY(rc_dde_put(group, "history", RC_SHAPE(network->nodes, past->points),
                    "x from the start to the end of each slot of cycle 0", past->values));
  const rc_shape signal = RC_SHAPE(network->inputs);
  RC_TRY(rc_dde_put_signal(group, "scale", signal, "u = (raw - offset) / scale + shift",
                           task->units.scale));
  RC_TRY(
      rc_dde_put_signal(group, "offset", signal, "Subtracted before scaling", task->units.offset));
  if (!task->series.rows) return RC_OK;
  return rc_dde_put_signal(group, "series", RC_SHAPE(task->series.rows, task->series.columns),
                           "The measured series", task->series.values);
}

rc_status rc_dde_put_origin(hid_t file, const rc_dde_network *network,
                            const rc_dde_origin *origin) {
  RC_TRY(rc_h5_set_integer(file, "replica", origin->replica));
  RC_TRY(rc_h5_set_integer(file, "attempt", origin->attempt));
  RC_TRY(rc_h5_set_integer(file, "refitted", origin->refitted));
  RC_TRY(rc_h5_write_text(file, "study", "The study that this replica belongs to", origin->study));
  RC_H5 hid_t tasks = 0;
  RC_TRY(rc_h5_create_group(file, "tasks", &tasks));
  for (int k = 0; k < origin->task_count; k++) RC_TRY(put_task(tasks, network, &origin->tasks[k]));
  return RC_OK;
}

rc_status rc_dde_get_series(hid_t group, const char *name, int columns, rc_table *series) {
  int rows;
  RC_TRY(rc_dde_extent(group, name, 2, 0, &rows));
  *series = (rc_table){.rows = rows, .columns = columns};
  RC_REQUIRE((size_t)rows * columns <= RC_DDE_MAX_VALUES, RC_BAD_INPUT,
             "the dataset '%s' is larger than the limit of 2 GiB", name);
  RC_ALLOCATE(series->values, (size_t)rows * columns);
  /* Rows that the study does not use may hold gaps. */
  return rc_h5_read(group, name, H5T_NATIVE_DOUBLE, RC_SHAPE(rows, columns), series->values);
}

static rc_status get_past(hid_t group, int nodes, rc_dde_past *past) {
  RC_TRY(rc_dde_extent(group, "history", 2, 1, &past->points));
  RC_REQUIRE(past->points >= 2, RC_BAD_INPUT, "'history' needs both ends of each slot");
  return rc_dde_get(group, "history", RC_SHAPE(nodes, past->points), &past->values);
}

static rc_status get_task(hid_t tasks, const rc_dde_network *network, rc_dde_task *task) {
  RC_H5 hid_t group = 0;
  RC_TRY(rc_h5_open_object(tasks, task->name, &group));
  RC_TRY(rc_h5_get_real(group, "shift", &task->units.shift));
  RC_TRY(rc_h5_get_real(group, "label", &task->label));
  RC_TRY(rc_h5_get_real(group, "valid_time", &task->valid_time));
  RC_TRY(rc_h5_get_real(group, "deviation", &task->deviation));
  RC_TRY(rc_dde_get(group, "state", RC_SHAPE(network->nodes), &task->start.state));
  if (rc_h5_exists(group, "history")) RC_TRY(get_past(group, network->nodes, &task->start.past));
  RC_TRY(rc_dde_get(group, "scale", RC_SHAPE(network->inputs), &task->units.scale));
  RC_TRY(rc_dde_get(group, "offset", RC_SHAPE(network->inputs), &task->units.offset));
  if (!rc_h5_exists(group, "series")) return RC_OK;
  return rc_dde_get_series(group, "series", network->inputs, &task->series);
}

rc_status rc_dde_get_origin(hid_t file, const rc_dde_network *network, rc_dde_origin *origin) {
  RC_REQUIRE(network->regime == RC_DDE_RESERVOIR && network->inputs == network->outputs,
             RC_BAD_INPUT, "it has tasks, but its network is no reservoir that can forecast");
  RC_TRY(rc_h5_get_integer(file, "replica", &origin->replica));
  RC_TRY(rc_h5_get_integer(file, "attempt", &origin->attempt));
  int64_t refitted = 0;
  if (rc_h5_has(file, "refitted")) RC_TRY(rc_h5_get_integer(file, "refitted", &refitted));
  origin->refitted = refitted;
  RC_TRY(rc_h5_read_text(file, "study", &origin->study));
  RC_H5 hid_t tasks = 0;
  int count;
  RC_TRY(rc_h5_open_object(file, "tasks", &tasks));
  RC_TRY(rc_h5_member_count(tasks, &count));
  RC_REQUIRE(count <= RC_MAX_TASKS, RC_BAD_INPUT, "it has more than %d tasks", RC_MAX_TASKS);
  origin->task_count = count;
  for (int k = 0; k < count; k++) {
    RC_TRY(rc_h5_member_name(tasks, k, &origin->tasks[k].name));
    RC_TRY_IN(get_task(tasks, network, &origin->tasks[k]), origin->tasks[k].name);
  }
  return RC_OK;
}
