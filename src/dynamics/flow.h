/* A system, built in or typed: differential equations or a map, with or without delays. */
#pragma once

#include "dynamics/source.h"

enum { RC_MAX_STATE = RC_MAX_DIMENSION + 1, RC_MAX_DELAYS = 1000 };

typedef struct rc_flow rc_flow;
typedef struct rc_equations rc_equations;

/* `x` and `slope` are state x orbits, and in `x` the delayed terms follow. The slopes of a map are
 * its next values. */
typedef void rc_field(const rc_flow *flow, int orbits, const double *restrict x,
                      double *restrict slope);

/* Takes Runge-Kutta steps of `h` with a single orbit. */
typedef void rc_advance(const rc_flow *flow, double h, int64_t steps, double *x);

typedef struct {
  double dt;    /* between samples */
  int substeps; /* that cover it */
} rc_pace;

typedef struct {
  int variable;
  double lag;
} rc_delay;

struct rc_flow {
  bool is_map; /* whose step is 1 */
  int dimension;
  int state; /* the variables, and after them the time if the field depends on it */
  const char *names[RC_MAX_DIMENSION];
  rc_field *field;
  rc_advance *advance_one;              /* a shortcut with the same bits, or NULL */
  double parameters[RC_MAX_PARAMETERS]; /* of a built-in system */
  rc_equations *equations;              /* NULL for a built-in system */
  int delay_count;
  rc_delay delays[RC_MAX_DELAYS];
  double shortest_lag, longest_lag; /* infinite and 0 without delays */
  double start[RC_MAX_DIMENSION];
  double start_low[RC_MAX_DIMENSION], start_high[RC_MAX_DIMENSION]; /* a box around it */
  rc_pace pace;  /* with 0 substeps until they are chosen */
  int transient; /* samples */
};

/* Borrows the texts of `spec`. */
rc_status rc_flow_create(const rc_signal_spec *spec, rc_flow *flow);
void rc_flow_release(rc_flow *flow);

/* The two kinds of flow. They set the dimension, the names and the field; a built-in system also
 * sets its usual start. */
rc_status rc_flow_from_system(const rc_signal_spec *spec, rc_flow *flow);
rc_status rc_flow_from_equations(const rc_signal_spec *spec, rc_flow *flow);
void rc_equations_release(rc_equations **equations);

static inline double rc_step_of(rc_pace pace) {
  return pace.dt / pace.substeps;
}

/* Refuses a transient that would take too long with these substeps. */
rc_status rc_flow_check_transient(double samples, rc_pace pace);

/* The size of a variable at the start; never 0. */
double rc_flow_start_size(const rc_flow *flow, int variable);
