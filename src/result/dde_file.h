/* The HDF5 files of folded networks and their runs; docs/dde-files.md gives the layouts. */
#pragma once

#include "base/output.h"
#include "config/settings.h"
#include "dde/run.h"
#include "dde/train.h"
#include "hdf5/h5.h"
#include "reservoir/reservoir.h"

enum { RC_DDE_FORMAT_VERSION = 1 };

typedef struct {
  char *name;
  double label;
  double valid_time, deviation; /* of the reservoir itself */
  rc_dde_start start;
  rc_units units;
  rc_table series; /* no rows unless the signal was measured */
} rc_dde_task;

/* What a replica brings beside its network. Other networks have no tasks. */
typedef struct {
  char *study;
  int64_t replica, attempt;
  bool refitted; /* the readout was trained again, under the timing that the file states */
  int task_count;
  rc_dde_task tasks[RC_MAX_TASKS];
} rc_dde_origin;

void rc_dde_origin_release(rc_dde_origin *origin);

bool rc_dde_is_network(const char *path);
/* Refuses a file that breaks one of Properties I to VI, and names it. */
rc_status rc_dde_read(const char *path, rc_dde_network *network, rc_dde_origin *origin);
/* Folds a replica of a result file. `point` is as in rc_result_open_point. */
rc_status rc_dde_read_replica(const char *path, int point, int replica, rc_dde_network *network,
                              rc_dde_origin *origin);

/* Each of these writes one whole file and commits it. `loss` may be NULL. */
rc_status rc_dde_write_network(rc_output *output, const rc_dde_network *network,
                               const rc_dde_origin *origin, const rc_dde_loss *loss);
rc_status rc_dde_write_matrices(rc_output *output, const rc_dde_network *network);
rc_status rc_dde_write_model(rc_output *output, const rc_dde_network *network,
                             const char *input_names, const rc_dde_recipe *recipe,
                             const rc_dde_history *history);

/* A replica's closed loop, judged as its study judged the reservoir. */
typedef struct {
  const rc_dde_task *task; /* NULL if the run was not judged */
  rc_quality quality;
  double dt, lyapunov, deviation_tolerance;
  int steps;
  double *truth; /* steps x outputs, in the signal's own units */
} rc_dde_forecast;

rc_status rc_dde_write_run(rc_output *output, const rc_dde_network *network,
                           const rc_dde_plan *plan, const rc_dde_record *record,
                           const rc_dde_sweep *sweep, const rc_dde_forecast *forecast);
