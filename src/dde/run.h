/* Running a folded network, and measuring how far it strays from the network it stands for. */
#pragma once

#include "dde/network.h"
#include "rc/dde.h"

/* One cycle of the Euler map for any F. `drive`, `previous` and `next` hold N values. */
rc_status rc_dde_euler_cycle(const rc_modulation *modulation, rc_dde_field field, double theta,
                             const double *drive, const double *previous, double *next);

/* The scalar signal of one network under one scheme, a cycle at a time. Borrows the network. */
typedef struct rc_dde_emulator rc_dde_emulator;

rc_status rc_dde_emulator_create(rc_dde_network *network, const rc_dde_timing *timing,
                                 rc_dde_emulator **emulator);
void rc_dde_emulator_release(rc_dde_emulator **emulator);
/* Makes cycle 0 a history that holds state[i] throughout slot i. */
void rc_dde_emulator_start(rc_dde_emulator *emulator, const double *state);
/* A feed-forward network reads `input` in its first cycle, the others in every cycle. NULL closes
 * a reservoir's loop. */
void rc_dde_emulator_cycle(rc_dde_emulator *emulator, const double *input);
/* Fills an empty `start`, from which a run goes on as this one would. */
rc_status rc_dde_emulator_keep(const rc_dde_emulator *emulator, rc_dde_start *start);
/* The last cycle's N nodes. */
const double *rc_dde_emulator_nodes(const rc_dde_emulator *emulator);
/* The last cycle at N times `samples` evenly spaced instants, of which the last ends the cycle. */
int rc_dde_emulator_samples(const rc_dde_emulator *emulator);
void rc_dde_emulator_signal(const rc_dde_emulator *emulator, double *signal);

/* Whether this scheme is the target network by definition. */
bool rc_dde_is_target(const rc_dde_network *network, rc_dde_scheme scheme);

/* Whether this scheme gives a reservoir's own nodes for any theta. */
static inline bool rc_dde_is_exact(rc_dde_scheme scheme) {
  return scheme != RC_DDE_CONTINUOUS && scheme != RC_DDE_EULER;
}

/* No node of the first `cycles` open-loop cycles is further than this from the target network,
 * in exact arithmetic. NAN where no bound is known. */
rc_status rc_dde_bound(const rc_dde_network *network, const rc_dde_timing *timing, int cycles,
                       double *bound);

typedef struct {
  rc_dde_timing timing;
  int rows;             /* separate examples if feed-forward, else open-loop cycles */
  const double *inputs; /* rows x inputs */
  int closed;           /* the closed-loop cycles that follow */
  int traced;           /* the first cycles whose signal is kept */
  const rc_poll *poll;
} rc_dde_plan;

typedef struct {
  /* One output for each example, or for each cycle from 0. */
  int output_rows;
  double *outputs;
  /* The largest |node - target's node| in each layer or cycle. Chaos amplifies rounding, so the
   * first closed cycles are compared one at a time, and the rest not at all. */
  int compared;
  double *distances, distance;
  double bound;            /* on `distance` */
  int traced, samples;     /* samples for each slot */
  double *signal;          /* x(0), then traced x N x samples */
  double *target, *drives; /* traced x N */
} rc_dde_record;

rc_status rc_dde_run(rc_dde_network *network, const rc_dde_plan *plan, rc_dde_record *record);
void rc_dde_record_release(rc_dde_record *record);

enum { RC_DDE_SWEEP_MOST = 16 };

typedef struct {
  int count, cycles;
  double theta[RC_DDE_SWEEP_MOST];
  struct {
    double distance[RC_DDE_SWEEP_MOST], bound[RC_DDE_SWEEP_MOST];
  } map, continuous;
} rc_dde_sweep;

/* Repeats a run's first example, or its first `cycles` cycles, with alpha theta doubling from 1/4
 * up to `largest`. Closed cycles are replayed in open loop, where the bounds hold. */
rc_status rc_dde_sweep_theta(rc_dde_network *network, const rc_dde_plan *plan,
                             const rc_dde_record *record, int cycles, double largest,
                             rc_dde_sweep *sweep);

/* Refuses a network whose output cannot be its input. */
rc_status rc_dde_require_loop(const rc_dde_network *network);

/* Refuses a loop that is not linear in x and its square, as taps and masks are. */
rc_status rc_dde_require_linear_loop(const rc_dde_network *network);
/* W_in[node, input] and W_out[output, node], also where they stand for the identity. */
double rc_dde_input_weight(const rc_dde_network *network, size_t node, size_t input);
double rc_dde_output_weight(const rc_dde_network *network, size_t output, size_t node);

typedef struct {
  int delays, linear, squared; /* a delay may carry a modulation of each kind */
} rc_dde_loop_taps;

/* What rc_dde_fold_closed_loop gives, the leak's delay included, without folding it. */
rc_status rc_dde_count_loop_taps(const rc_dde_network *network, rc_dde_loop_taps *taps);

/* A reservoir's closed loop as modulations: `linear` taps read x, and `quadratic` ones x^2. The
 * drive that goes with them is that of the input output_bias. */
rc_status rc_dde_fold_closed_loop(const rc_dde_network *network, rc_modulation *linear,
                                  rc_modulation *quadratic);
