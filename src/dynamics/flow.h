/* A differential equation, built in or typed, and its integration. Orbits are advanced
 * in bundles, stored variable by variable, so that the loops over a bundle vectorise. */
#pragma once

#include "base/random.h"
#include "dynamics/source.h"

enum { RC_MAX_STATE = RC_MAX_DIMENSION + 1 };

typedef struct rc_flow rc_flow;
typedef struct rc_equations rc_equations;

/* `x` and `slope` are state x orbits. */
typedef void rc_field(const rc_flow *flow, int orbits, const double *restrict x,
                      double *restrict slope);

typedef struct {
  double dt;    /* between samples */
  int substeps; /* that cover it */
} rc_pace;

struct rc_flow {
  int dimension;
  int state; /* the variables, and after them the time if the field depends on it */
  const char *names[RC_MAX_DIMENSION];
  rc_field *field;
  double parameters[RC_MAX_PARAMETERS]; /* of a built-in system */
  rc_equations *equations;              /* NULL for a built-in system */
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

typedef struct {
  const rc_flow *flow;
  rc_pace pace;
  int orbits;
  double *x; /* state x orbits, followed by the integrator's work space */
} rc_bundle;

rc_status rc_bundle_create(const rc_flow *flow, rc_pace pace, int orbits, rc_bundle *bundle);
void rc_bundle_release(rc_bundle *bundle);
void rc_bundle_draw_start(rc_bundle *bundle, int orbit, rc_random random);
void rc_bundle_copy(rc_bundle *to, int to_orbit, const rc_bundle *from, int from_orbit);
void rc_bundle_advance(rc_bundle *bundle, int samples);
/* Takes one step of a single orbit, and tells how far each variable is from where two half steps
 * would lead. */
void rc_bundle_try_step(rc_bundle *bundle, double *errors);
/* RC_BAD_INPUT if an orbit has blown up. */
rc_status rc_bundle_check(const rc_bundle *bundle);
