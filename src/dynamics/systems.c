/* The built-in systems. */
#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "base/text.h"
#include "dynamics/flow.h"
#include "dynamics/runge_kutta.h"

static inline void lorenz(const rc_flow *flow, int n, const double *restrict x,
                          double *restrict slope) {
  const double sigma = flow->parameters[0], rho = flow->parameters[1], beta = flow->parameters[2];
  const double *y = x + n, *z = y + n;
  for (int i = 0; i < n; i++) {
    slope[i] = sigma * (y[i] - x[i]);
    slope[n + i] = rho * x[i] - y[i] - x[i] * z[i];
    slope[2 * n + i] = x[i] * y[i] - beta * z[i];
  }
}

static inline void rossler(const rc_flow *flow, int n, const double *restrict x,
                           double *restrict slope) {
  const double a = flow->parameters[0], b = flow->parameters[1], c = flow->parameters[2];
  const double *y = x + n, *z = y + n;
  for (int i = 0; i < n; i++) {
    slope[i] = -y[i] - z[i];
    slope[n + i] = x[i] + a * y[i];
    slope[2 * n + i] = b + (x[i] - c) * z[i];
  }
}

static inline void chua(const rc_flow *flow, int n, const double *restrict x,
                        double *restrict slope) {
  const double alpha = flow->parameters[0], beta = flow->parameters[1];
  const double m0 = flow->parameters[2], m1 = flow->parameters[3];
  const double *y = x + n, *z = y + n;
  for (int i = 0; i < n; i++) {
    const double diode = m1 * x[i] + (m0 - m1) / 2 * (fabs(x[i] + 1) - fabs(x[i] - 1));
    slope[i] = alpha * (y[i] - x[i] - diode);
    slope[n + i] = x[i] - y[i] + z[i];
    slope[2 * n + i] = -beta * y[i];
  }
}

static const char *const VARIABLES[] = {"x", "y", "z"};
enum { DIMENSION = RC_COUNT(VARIABLES) };

/* Defines FIELD_advance, an rc_advance with the field inlined. */
#define WITH_ADVANCE(field)                                                                        \
  static void field##_slopes(const void *flow, const double *x, double time, double *slopes) {     \
    (void)time;                                                                                    \
    field(flow, 1, x, slopes);                                                                     \
  }                                                                                                \
  static void field##_advance(const rc_flow *flow, double h, int64_t steps, double *orbit) {       \
    double x[DIMENSION], work[3 * DIMENSION];                                                      \
    memcpy(x, orbit, sizeof x);                                                                    \
    while (steps-- > 0) rc_runge_kutta(field##_slopes, flow, DIMENSION, 0, h, x, work);            \
    memcpy(orbit, x, sizeof x);                                                                    \
  }
WITH_ADVANCE(lorenz)
WITH_ADVANCE(rossler)
WITH_ADVANCE(chua)

typedef struct {
  const char *name;
  rc_field *field;
  rc_advance *advance_one;
  int parameter_count;
  rc_parameter parameters[4];
} system_entry;

static const system_entry SYSTEMS[] = {
    {"lorenz", lorenz, lorenz_advance, 3, {{"sigma", 10}, {"rho", 35}, {"beta", 8.0 / 3}}},
    {"rossler", rossler, rossler_advance, 3, {{"a", 0.2}, {"b", 0.2}, {"c", 9}}},
    {"chua",
     chua,
     chua_advance,
     4,
     {{"alpha", 15.6}, {"beta", 33}, {"m0", -8.0 / 7}, {"m1", -5.0 / 7}}},
};

/* Chua's circuit diverges from starts further out. */
static const double START[] = {0.3, 0, 0}, START_SPREAD = 0.1;

static rc_status find_system(const char *name, const system_entry **system) {
  char choices[64] = "";
  for (int i = 0; i < RC_COUNT(SYSTEMS); i++) {
    *system = &SYSTEMS[i];
    if (strcasecmp(name, SYSTEMS[i].name) == 0) return RC_OK;
    rc_append(choices, sizeof choices, ", ", "%s", SYSTEMS[i].name);
  }
  return RC_FAIL(RC_BAD_INPUT, "unknown system '%s'; the choices are %s", name, choices);
}

static rc_status set_parameter(const system_entry *system, rc_parameter given, double *values) {
  char choices[64] = "";
  for (int i = 0; i < system->parameter_count; i++) {
    if (strcasecmp(given.name, system->parameters[i].name) == 0) {
      values[i] = given.value;
      return RC_OK;
    }
    rc_append(choices, sizeof choices, ", ", "%s", system->parameters[i].name);
  }
  return RC_FAIL(RC_BAD_INPUT, "%s has no parameter '%s'; the choices are %s", system->name,
                 given.name, choices);
}

rc_status rc_flow_from_system(const rc_signal_spec *spec, rc_flow *flow) {
  const system_entry *system;
  RC_TRY(find_system(spec->system, &system));
  flow->field = system->field;
  flow->advance_one = system->advance_one;
  flow->state = flow->dimension = DIMENSION;
  for (int i = 0; i < DIMENSION; i++) {
    flow->names[i] = VARIABLES[i];
    flow->start[i] = START[i];
    flow->start_low[i] = START[i] - START_SPREAD;
    flow->start_high[i] = START[i] + START_SPREAD;
  }
  for (int i = 0; i < system->parameter_count; i++)
    flow->parameters[i] = system->parameters[i].value;
  for (int i = 0; i < spec->parameter_count; i++)
    RC_TRY(set_parameter(system, spec->parameters[i], flow->parameters));
  return RC_OK;
}
