/* The table of a task: its inputs and then its targets, from one file or several. */
#pragma once

#include "dynamics/source.h"

/* One file, with its gaps and its codes as they stand. */
rc_status rc_task_file_load(const rc_signal_spec *spec, const char *path, rc_table *table);
/* Gaps stay, a `missing` code becomes one, and a row of NAN stands between two files. */
rc_status rc_task_table_load(const rc_signal_spec *spec, rc_table *table);
/* Refuses strays, and a time among the inputs, in the task's rows. */
rc_status rc_task_table_check(const rc_signal_spec *spec, const rc_table *table);
