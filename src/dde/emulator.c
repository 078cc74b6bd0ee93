/* The signal of a folded network, from one cycle to the next. stepper.h gives its layout. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "dde/run.h"
#include "dde/stepper.h"

struct rc_dde_emulator {
  const rc_dde_network *network;
  rc_dde_timing timing;
  rc_stepper stepper;
  int points; /* in each slot of the signal */
  int taken;  /* how many of them, the last ones, the taps read */
  int layer;
  double *signal, *sources, *forcing;
  double *nodes, *drive, *output;
};

bool rc_dde_is_target(const rc_dde_network *network, rc_dde_scheme scheme) {
  return scheme == RC_DDE_LIMIT || (scheme == RC_DDE_MAP && network->regime == RC_DDE_RESERVOIR);
}

/* Linear between the points that were kept, if they are not the emulator's own. */
static void take_past(rc_dde_emulator *e, const rc_dde_past *past) {
  for (size_t i = 0; i < (size_t)e->network->nodes; i++)
    for (int j = 0; j < e->points - 1; j++) {
      const double place = (double)j * (past->points - 1) / (e->points - 1);
      const double *kept = past->values + i * past->points + (int)place;
      e->signal[i * e->points + j] = kept[0] + (place - (int)place) * (kept[1] - kept[0]);
    }
}

rc_status rc_dde_emulator_create(rc_dde_network *network, const rc_dde_timing *timing,
                                 rc_dde_emulator **emulator) {
  RC_TRY(rc_dde_timing_check(timing));
  for (int l = 0; l < network->layers; l++) RC_TRY(rc_modulation_prepare(&network->modulations[l]));
  RC_ALLOCATE(*emulator, 1);
  rc_dde_emulator *e = *emulator;
  e->network = network;
  e->timing = *timing;
  if (rc_dde_is_target(network, timing->scheme)) e->timing.scheme = RC_DDE_LIMIT;
  if (timing->scheme == RC_DDE_RAMP) {
    e->taken = rc_dde_substeps(timing) + 1;
    e->points = 2 * e->taken - 1;
  } else {
    e->stepper = rc_stepper_for(&e->timing);
    e->taken = e->points = e->stepper.points;
  }
  const size_t nodes = network->nodes;
  RC_REQUIRE(nodes * e->points <= RC_DDE_MAX_VALUES / 2, RC_BAD_INPUT,
             "one cycle's signal would take over 1 GiB; use fewer substeps");
  RC_ALLOCATE(e->signal, nodes * e->points);
  RC_ALLOCATE(e->sources, nodes * e->taken);
  RC_ALLOCATE(e->forcing, nodes * e->taken);
  RC_ALLOCATE(e->nodes, nodes);
  RC_ALLOCATE(e->drive, nodes);
  RC_ALLOCATE(e->output, network->outputs);
  rc_dde_emulator_start(e, network->state);
  if (network->past.values && timing->scheme == RC_DDE_CONTINUOUS) take_past(e, &network->past);
  return RC_OK;
}

void rc_dde_emulator_release(rc_dde_emulator **emulator) {
  rc_dde_emulator *e = *emulator;
  if (!e) return;
  double *const owned[] = {e->signal, e->sources, e->forcing, e->nodes, e->drive, e->output};
  for (int i = 0; i < RC_COUNT(owned); i++) free(owned[i]);
  free(e);
  *emulator = NULL;
}

void rc_dde_emulator_start(rc_dde_emulator *e, const double *state) {
  for (size_t i = 0; i < (size_t)e->network->nodes; i++) {
    for (int j = 0; j < e->points; j++) e->signal[i * e->points + j] = state[i];
    e->nodes[i] = state[i];
  }
  e->layer = 0;
}

rc_status rc_dde_emulator_keep(const rc_dde_emulator *e, rc_dde_start *start) {
  const size_t nodes = e->network->nodes;
  RC_ALLOCATE(start->state, nodes);
  memcpy(start->state, e->nodes, nodes * sizeof(double));
  if (e->timing.scheme != RC_DDE_CONTINUOUS) return RC_OK;
  start->past.points = e->points;
  RC_ALLOCATE(start->past.values, nodes * e->points);
  memcpy(start->past.values, e->signal, nodes * e->points * sizeof(double));
  return RC_OK;
}

/* Copies what the taps will read, and returns its points for each slot. Where x was flat wherever
 * they read, one point stands for all. */
static int read_sources(rc_dde_emulator *e) {
  const size_t nodes = e->network->nodes;
  const double *first = e->signal + e->points - e->taken;
  bool flat = true;
  for (size_t i = 0; flat && i < nodes; i++)
    for (int j = 1; j < e->taken; j++) flat &= first[i * e->points + j] == first[i * e->points];
  const int width = flat ? 1 : e->taken;
  for (size_t i = 0; i < nodes; i++)
    for (int j = 0; j < width; j++) e->sources[i * width + j] = first[i * e->points + j];
  return width;
}

/* The equation is x' = -alpha x + forcing. */
static void find_forcing(rc_dde_emulator *e, const double *input, int width) {
  const rc_dde_network *network = e->network;
  const size_t nodes = network->nodes;
  if (!input && network->loop == RC_DDE_HELD) {
    rc_dde_output(network, e->nodes, 1, e->output);
    input = e->output;
  }
  const bool closed = !input && e->layer == 0;
  for (int j = 0; j < width; j++) {
    if (closed) rc_dde_output(network, e->sources + j, width, e->output);
    if (closed || j == 0) rc_dde_drive(network, e->layer, closed ? e->output : input, e->drive);
    for (size_t i = 0; i < nodes; i++) e->forcing[i * width + j] = e->drive[i];
  }
  rc_modulation_add_taps(&network->modulations[e->layer], width, e->sources, e->forcing);
  rc_dde_activate(network->activation, nodes * width, e->forcing, NULL);
  if (network->regime != RC_DDE_RESERVOIR) return;
  /* The leak is a tap of one whole cycle, outside the nonlinearity. */
  const double leak = network->leak, alpha = e->timing.alpha;
  for (size_t k = 0; k < nodes * width; k++)
    e->forcing[k] = alpha * ((1 - leak) * e->sources[k] + leak * e->forcing[k]);
}

/* x' = (2 / theta) (forcing / alpha - x(t - theta / 2)) in the first half of each slot, by the
 * trapezoid rule, and x' = 0 in the second. */
static void ramp_and_hold(rc_dde_emulator *e, int width) {
  const size_t nodes = e->network->nodes, stride = width > 1;
  const int substeps = e->taken - 1;
  const double *behind = e->signal + nodes * e->points - e->taken;
  for (size_t i = 0; i < nodes; i++) {
    double *x = e->signal + i * e->points;
    const double *forcing = e->forcing + i * width;
    x[0] = behind[substeps];
    for (int j = 0; j < substeps; j++) {
      const double level = (forcing[j * stride] + forcing[(j + 1) * stride]) / e->timing.alpha;
      x[j + 1] = x[j] + (level - (behind[j] + behind[j + 1])) / (2 * substeps);
    }
    for (int j = substeps; j < 2 * substeps; j++) x[j + 1] = x[j];
    behind = x + substeps;
  }
}

void rc_dde_emulator_cycle(rc_dde_emulator *e, const double *input) {
  const int nodes = e->network->nodes, width = read_sources(e);
  find_forcing(e, input, width);
  if (e->timing.scheme == RC_DDE_RAMP)
    ramp_and_hold(e, width);
  else
    rc_stepper_advance(&e->stepper, nodes, 1, &e->nodes[nodes - 1], e->forcing, width == 1,
                       e->signal);
  for (size_t i = 0; i < (size_t)nodes; i++) e->nodes[i] = e->signal[(i + 1) * e->points - 1];
  e->layer = (e->layer + 1) % e->network->layers;
}

const double *rc_dde_emulator_nodes(const rc_dde_emulator *e) {
  return e->nodes;
}

int rc_dde_emulator_samples(const rc_dde_emulator *e) {
  return RC_MAX(e->points - 1, 1);
}

void rc_dde_emulator_signal(const rc_dde_emulator *e, double *signal) {
  const size_t samples = rc_dde_emulator_samples(e);
  for (size_t i = 0; i < (size_t)e->network->nodes; i++)
    memcpy(signal + i * samples, e->signal + (i + 1) * e->points - samples,
           samples * sizeof *signal);
}
