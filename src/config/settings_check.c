/* Settings that are each in range, but do not fit together. */
#include <string.h>

#include "config/settings_table.h"
#include "matrix/own_matrix.h"

static rc_status check_signal_keys(const rc_signal_spec *signal, int task, rc_blame *blame) {
  const int sources = !!signal->system + !!signal->equation_count + !!signal->file;
  *blame = (rc_blame){task, {"task.system", "task.variables", "task.file"}};
  RC_REQUIRE(sources == 1, RC_BAD_INPUT, "%s of 'system', 'variables' with equations, and 'file'",
             sources ? "it may have only one" : "it needs one");
  for (int i = 0; i < signal->equation_count; i++)
    RC_REQUIRE(signal->equations[i].right_side, RC_BAD_INPUT,
               "the variable %s has no line 'd%s/dt = ...' or 'next.%s = ...'",
               signal->equations[i].variable, signal->equations[i].variable,
               signal->equations[i].variable);
  *blame = (rc_blame){task, {"task.rows"}};
  RC_REQUIRE(signal->file || !(signal->first_row || signal->last_row), RC_BAD_INPUT,
             "'rows' is for a task with a 'file'");
  *blame = (rc_blame){task, {"task.param.NAME", "task.start"}};
  RC_REQUIRE(!signal->file || !(signal->parameter_count || signal->start), RC_BAD_INPUT,
             "a task with a 'file' has no parameters and no 'start'");
  return RC_OK;
}

static rc_status check_task(const rc_settings *settings, int index, rc_blame *blame) {
  const rc_task_settings *task = &settings->tasks[index];
  const rc_protocol *protocol = &settings->protocol;
  RC_TRY(check_signal_keys(&task->signal, index, blame));
  *blame = (rc_blame){index, {"task.missing"}};
  RC_REQUIRE(task->signal.file || !task->signal.missing, RC_BAD_INPUT,
             "'missing' is for a task with a 'file'");
  *blame = (rc_blame){index, {"task.targets"}};
  RC_REQUIRE(!task->signal.targets || settings->task_count == 1, RC_BAD_INPUT,
             "a task with 'targets' must be the study's only one");
  if (task->signal.targets) return RC_OK;
  *blame = (rc_blame){index,
                      {"task.window", "task.window_start", "validation.steps", "training.washout"}};
  RC_REQUIRE(task->window_start + task->window <= protocol->washout + protocol->validation_steps,
             RC_BAD_INPUT,
             "window_start + window (%d + %d) is past the closed loop's end, training.washout + "
             "validation.steps (%d + %d)",
             task->window_start, task->window, protocol->washout, protocol->validation_steps);
  return RC_OK;
}

static rc_status check_switch(const rc_settings *settings, rc_blame *blame) {
  const char *const names[] = {settings->label_switch.from, settings->label_switch.to};
  const char *const keys[] = {"switch.from", "switch.to"};
  if (!names[0] && !names[1]) return RC_OK;
  for (int i = 0; i < 2; i++) {
    *blame = (rc_blame){RC_NO_TASK, {keys[i]}};
    RC_REQUIRE(!names[i] || rc_settings_find_task(settings, names[i]) >= 0, RC_BAD_INPUT,
               "%s: there is no task '%.100s'", keys[i], names[i]);
  }
  *blame = (rc_blame){RC_NO_TASK, {keys[0], keys[1]}};
  RC_REQUIRE(names[0] && names[1] && strcmp(names[0], names[1]) != 0, RC_BAD_INPUT,
             "a switch needs 'from' and 'to', and two different tasks");
  return RC_OK;
}

void rc_settings_follow_matrix(const rc_own_matrix *own, rc_settings *settings) {
  settings->reservoir.own = own;
  settings->reservoir.nodes = own->links.rows;
  settings->reservoir.symmetric = own->symmetric;
  if (!own->fits_int8) settings->reservoir.weights = RC_WEIGHTS_FLOAT64;
}

static rc_status check_topology(const rc_settings *settings, rc_blame *blame) {
  const rc_topology *topology = &settings->reservoir.topology;
  *blame = (rc_blame){
      RC_NO_TASK,
      {"reservoir.topology", "reservoir.degree", "reservoir.modules", "reservoir.delays"}};
  if (!settings->reservoir.matrix)
    return rc_topology_check(topology, settings->reservoir.nodes, settings->reservoir.symmetric);
  RC_REQUIRE(topology->kind == RC_TOPOLOGY_RANDOM, RC_BAD_INPUT,
             "give reservoir.matrix or reservoir.topology, not both");
  const rc_own_matrix *own = settings->reservoir.own;
  RC_REQUIRE(!own || own->links.rows == settings->reservoir.nodes, RC_BAD_INPUT,
             "reservoir.nodes follows from reservoir.matrix");
  return RC_OK;
}

rc_status rc_settings_cross_check(const rc_settings *settings, rc_blame *blame) {
  const rc_protocol *protocol = &settings->protocol;
  *blame = (rc_blame){RC_NO_TASK, {"training.steps", "training.washout"}};
  RC_REQUIRE(!protocol->training_steps || protocol->training_steps > protocol->washout,
             RC_BAD_INPUT, "training.steps (%d) must be more than training.washout (%d)",
             protocol->training_steps, protocol->washout);
  *blame = (rc_blame){RC_NO_TASK, {"parallel.ranks_per_replica", "reservoir.nodes"}};
  RC_REQUIRE(settings->parallel.ranks_per_replica <= settings->reservoir.nodes, RC_BAD_INPUT,
             "parallel.ranks_per_replica (%d) is more than reservoir.nodes (%d)",
             settings->parallel.ranks_per_replica, settings->reservoir.nodes);
  RC_TRY(check_topology(settings, blame));
  const rc_diagnostics *asked = &settings->diagnostics;
  *blame = (rc_blame){RC_NO_TASK, {"diagnostics.spectrum"}};
  RC_REQUIRE(!asked->spectrum || !rc_has_targets(settings), RC_BAD_INPUT,
             "diagnostics.spectrum is that of a closed loop, which a task with targets lacks");
  *blame = (rc_blame){RC_NO_TASK, {"diagnostics.spectrum", "reservoir.nodes"}};
  RC_REQUIRE(asked->spectrum <= settings->reservoir.nodes, RC_BAD_INPUT,
             "diagnostics.spectrum (%d) is more than reservoir.nodes (%d)", asked->spectrum,
             settings->reservoir.nodes);
  *blame = (rc_blame){RC_NO_TASK, {"validation.steps"}};
  RC_REQUIRE(!rc_measures_of(asked) || protocol->validation_steps >= RC_FEWEST_RECORDED_ROWS,
             RC_BAD_INPUT, "the signatures of criticality need at least %d validation.steps",
             RC_FEWEST_RECORDED_ROWS);
  RC_TRY(check_switch(settings, blame));
  for (int task = 0; task < settings->task_count; task++) RC_TRY(check_task(settings, task, blame));
  return RC_OK;
}

rc_status rc_settings_check_signal(const rc_settings *settings, int task) {
  const rc_signal_spec *signal = &settings->tasks[task].signal;
  rc_source_info info;
  return signal->file ? RC_OK : rc_source_describe(signal, &settings->protocol, NULL, &info);
}

rc_status rc_settings_check(const rc_settings *settings) {
  rc_blame blame;
  RC_TRY(rc_settings_cross_check(settings, &blame));
  for (int task = 0; task < settings->task_count; task++)
    RC_TRY_IN(rc_settings_check_signal(settings, task), settings->tasks[task].name);
  return RC_OK;
}
