/* One reservoir, in the signal's own units:
 *   r <- (1 - leak) r + leak tanh(gain matrix r + W_in u + label W_b),   v = W_out f(r),
 * where u = (input - offset) / scale + shift, and f squares the nodes of odd index. */
#pragma once

#include <stdbool.h>

#include "status.h"

typedef struct rc_reservoir rc_reservoir;

/* `settings` is NULL or ends with NULL, and holds texts such as "reservoir.nodes=500": the keys of
 * [reservoir] and [training], ensemble.seed, task.scaling, task.shift and task.label.
 * The reservoir is untrained: it takes its inputs unscaled, and its outputs are 0. */
RC_API rc_status rc_reservoir_build(const char *const *settings, int inputs, const rc_poll *poll,
                                    rc_reservoir **reservoir);
/* Builds one that gives the row of `targets` for each row of `series`, or the next row of `series`
 * if `targets` is NULL. Its state is the one after the last row. */
RC_API rc_status rc_reservoir_train(const char *const *settings, const double *series, int rows,
                                    int columns, const double *targets, int target_columns,
                                    const rc_poll *poll, rc_reservoir **reservoir);
/* The same on your own nodes x nodes matrix, whose row i holds the links into node i. Its values
 * are only multiplied by the gain. The settings of a drawn matrix do not apply. */
RC_API rc_status rc_reservoir_train_on(const double *matrix, int nodes, const char *const *settings,
                                       const double *series, int rows, int columns,
                                       const double *targets, int target_columns,
                                       const rc_poll *poll, rc_reservoir **reservoir);
/* Chooses what `settings` leave out, by trials that take seconds: as a study of the series does,
 * or by the error in the `targets`. `chosen` gets a line "KEY=VALUE" for each, to be added to them,
 * for the caller to rc_free. */
RC_API rc_status rc_reservoir_choose(const char *const *settings, const double *series, int rows,
                                     int columns, const double *targets, int target_columns,
                                     const rc_poll *poll, char **chosen);
RC_API void rc_reservoir_free(rc_reservoir *reservoir);

RC_API int rc_reservoir_nodes(const rc_reservoir *reservoir);
RC_API int rc_reservoir_inputs(const rc_reservoir *reservoir);
RC_API int rc_reservoir_outputs(const rc_reservoir *reservoir);

/* Feeds the rows, and gives the output and the state after each. Either array may be NULL. */
RC_API rc_status rc_reservoir_run(rc_reservoir *reservoir, const double *series, int rows,
                                  int columns, double *outputs, double *states,
                                  const rc_poll *poll);
/* Continues the series from the present state, by feeding each output back. `states` may be NULL,
 * or gets the state after each of them. */
RC_API rc_status rc_reservoir_forecast(rc_reservoir *reservoir, int steps, double *outputs,
                                       double *states, const rc_poll *poll);
/* Running and forecasting advance the state; these put it back. Each value lies in [-1, 1]. */
RC_API void rc_reservoir_get_state(const rc_reservoir *reservoir, double *state);
RC_API rc_status rc_reservoir_set_state(rc_reservoir *reservoir, const double *state);

/* All that a trained reservoir is. */
typedef struct {
  int nodes, inputs, outputs;
  bool int8, symmetric; /* of the matrix */
  double density;       /* that it was drawn with, which decides the order of sums; 0 if unknown */
  double leak, gain, label, shift;
  const void *matrix;          /* nodes x nodes, int8_t or double; a row is a target */
  const double *input_weights; /* inputs x nodes: the transpose of W_in */
  const double *label_weights, *state;
  const double *readout; /* outputs x nodes */
  const double *scale, *offset;
  const double *target_scale, *target_offset; /* NULL if the outputs are the next inputs */
} rc_reservoir_arrays;

/* The arrays remain the reservoir's. */
RC_API rc_status rc_reservoir_to_arrays(rc_reservoir *reservoir, rc_reservoir_arrays *arrays);
/* Copies the arrays into a reservoir that gives the same bits as the one they came from. */
RC_API rc_status rc_reservoir_from_arrays(const rc_reservoir_arrays *arrays,
                                          rc_reservoir **reservoir);
