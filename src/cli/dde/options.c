/* The options that several commands take. */
#include <string.h>

#include "cli/dde/commands.h"
#include "table/table.h"

rc_status rc_dde_timing_arguments(const rc_arguments *arguments, rc_dde_timing *timing) {
  int scheme = timing->scheme;
  RC_TRY(rc_argument_choice(arguments, "scheme", rc_dde_scheme_names, &scheme));
  timing->scheme = scheme;
  RC_TRY(rc_argument_real(arguments, "theta", 1e-15, 1e15, &timing->theta));
  RC_TRY(rc_argument_real(arguments, "alpha", 1e-15, 1e15, &timing->alpha));
  RC_TRY(rc_argument_integer(arguments, "substeps", 1, RC_DDE_MAX_SUBSTEPS, &timing->substeps));
  RC_REQUIRE(!timing->substeps || scheme == RC_DDE_CONTINUOUS || scheme == RC_DDE_RAMP,
             RC_BAD_INPUT, "the scheme '%s' has no substeps; choose --scheme continuous",
             rc_dde_scheme_names[scheme]);
  return rc_dde_timing_check(timing);
}

rc_status rc_dde_activation_arguments(const rc_arguments *arguments, rc_dde_activation *f,
                                      rc_dde_activation *f_in) {
  int hidden = *f, input = *f_in;
  RC_TRY(rc_argument_choice(arguments, "activation", rc_dde_activation_names, &hidden));
  RC_TRY(rc_argument_choice(arguments, "input-activation", rc_dde_activation_names, &input));
  *f = hidden;
  *f_in = input;
  return RC_OK;
}

rc_status rc_dde_loop_argument(const rc_arguments *arguments, rc_dde_network *network) {
  int loop = network->loop;
  if (rc_argument(arguments, "loop")) RC_TRY(rc_dde_require_loop(network));
  RC_TRY(rc_argument_choice(arguments, "loop", rc_dde_loop_names, &loop));
  network->loop = loop;
  return RC_OK;
}

rc_status rc_dde_refuse_options(const rc_arguments *arguments, const char *const *names,
                                const char *reason) {
  for (; *names; names++)
    RC_REQUIRE(!rc_argument(arguments, *names), RC_BAD_INPUT, "--%s %s", *names, reason);
  return RC_OK;
}

rc_status rc_dde_load(const rc_arguments *arguments, rc_dde_loaded *loaded) {
  const char *path = arguments->operands[0];
  int replica = -1, point = -1;
  RC_TRY(rc_argument_integer(arguments, "replica", 0, INT32_MAX, &replica));
  RC_TRY(rc_argument_integer(arguments, "point", 0, INT32_MAX, &point));
  RC_REQUIRE(point < 0 || replica >= 0, RC_BAD_INPUT, "--point needs --replica");
  RC_TRY(replica < 0
             ? rc_dde_read(path, &loaded->network, &loaded->origin)
             : rc_dde_read_replica(path, point, replica, &loaded->network, &loaded->origin));
  loaded->stored = loaded->network.timing;
  return rc_dde_timing_arguments(arguments, &loaded->network.timing);
}

void rc_dde_loaded_release(rc_dde_loaded *loaded) {
  rc_dde_network_release(&loaded->network);
  rc_dde_origin_release(&loaded->origin);
}

void rc_dde_take_task(const rc_dde_task *task, rc_dde_network *network) {
  network->label = task->label;
  memcpy(network->state, task->start.state, network->nodes * sizeof(double));
  network->past = task->start.past;
}

static rc_status choose_task(const char *name, rc_dde_loaded *loaded, const rc_dde_task **chosen) {
  const rc_dde_origin *origin = &loaded->origin;
  for (const rc_dde_task *task = origin->tasks; task < origin->tasks + origin->task_count; task++)
    if (!name || !strcmp(name, task->name)) {
      *chosen = task;
      rc_dde_take_task(task, &loaded->network);
      return RC_OK;
    }
  if (!name) return RC_OK;
  rc_error_set("there is no task '%s'", name);
  for (int k = 0; k < origin->task_count; k++)
    rc_error_set("%s%s '%s'", rc_error_message(), k ? "," : "; choose from", origin->tasks[k].name);
  return RC_BAD_INPUT;
}

static rc_status read_inputs(const char *path, int width, rc_dde_job *job) {
  rc_table *table = &job->inputs;
  RC_TRY(rc_table_read(path, NULL, table));
  const size_t size = table->rows * table->columns;
  /* One vector may stand upright. */
  const bool upright = table->columns == 1 && size == (size_t)width;
  RC_REQUIRE(table->columns == width || upright, RC_BAD_INPUT,
             "%s has %d columns, but the network takes %d inputs", path, table->columns, width);
  RC_REQUIRE(size <= RC_DDE_MAX_VALUES, RC_BAD_INPUT, "%s is larger than the limit of 2 GiB", path);
  job->plan.rows = upright ? 1 : (int)table->rows;
  if (job->task) rc_units_apply(&job->task->units, width, job->plan.rows, table->values);
  job->plan.inputs = table->values;
  return RC_OK;
}

rc_status rc_dde_job_arguments(const rc_arguments *arguments, rc_dde_loaded *loaded,
                               rc_dde_job *job) {
  rc_dde_network *network = &loaded->network;
  const char *input = rc_argument(arguments, "input");
  job->plan.timing = network->timing;
  if (network->regime != RC_DDE_RESERVOIR)
    RC_TRY(rc_dde_refuse_options(arguments, (const char *[]){"closed", "label", NULL},
                                 "applies only to a reservoir"));
  RC_TRY(rc_dde_loop_argument(arguments, network));
  RC_TRY(choose_task(rc_argument(arguments, "task"), loaded, &job->task));
  RC_TRY(rc_argument_real(arguments, "label", -1e100, 1e100, &network->label));
  RC_TRY(rc_argument_integer(arguments, "closed", 1, RC_DDE_MAX_VALUES, &job->plan.closed));
  RC_REQUIRE(input || job->plan.closed || job->task, RC_BAD_INPUT,
             "nothing drives the network: give --input%s",
             network->regime == RC_DDE_RESERVOIR ? " or --closed" : "");
  return input ? read_inputs(input, network->inputs, job) : RC_OK;
}

void rc_dde_job_release(rc_dde_job *job) {
  rc_table_release(&job->inputs);
}
