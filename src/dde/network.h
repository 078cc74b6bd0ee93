/* A network folded into one delay equation,
 *   x'(t) = -alpha x(t) + f(z(t) + sum_d M_d(t) x(t - n_d theta)).
 * Cycle l (from 1) has N slots of length theta; node i (from 0) is x at the end of slot i.
 * docs/dde-files.md states Properties I to VI, which the messages name. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/status.h"
#include "matrix/spec.h"
#include "rc/reservoir.h"

enum {
  RC_DDE_MAX_NODES = 65536,
  RC_DDE_MAX_LAYERS = 1000,
  RC_DDE_MAX_SUBSTEPS = 4096,
  RC_DDE_MAX_VALUES = 1 << 28, /* in any one array */
};

/* One cycle's non-zero step heights, grouped by delay. Delay n carries W[i, i + N - n]. */
typedef struct {
  int nodes, delay_count;
  int32_t *delay_steps; /* n_d, ascending */
  int64_t *delay_ptr;   /* delay_count + 1: where each delay's entries start */
  uint16_t *slot;       /* ascending within a delay */
  double *height;
  struct rc_taps_product *product; /* NULL, or what rc_modulation_prepare keeps for speed */
} rc_modulation;

/* For qsort and bsearch on delay_steps. */
static inline int rc_compare_delays(const void *a, const void *b) {
  return *(const int32_t *)a - *(const int32_t *)b;
}

rc_status rc_modulation_create(int nodes, int delay_count, int64_t entries,
                               rc_modulation *modulation);
void rc_modulation_release(rc_modulation *modulation);
int64_t rc_modulation_entries(const rc_modulation *modulation);
/* 0 if the modulation lacks this delay, or has no height on this slot. */
double rc_modulation_height(const rc_modulation *modulation, int32_t delay_steps, int slot);

/* `weights` is rows x columns, and stands in the corner of a nodes x nodes matrix of zeros. */
rc_status rc_dde_fold(int nodes, int rows, int columns, const double *weights,
                      rc_modulation *modulation);
/* The same for `gain` times the weights that `spec` gives. */
rc_status rc_dde_fold_scaled(const rc_matrix_spec *spec, double gain, rc_modulation *modulation);
/* Fills a matrix that is large enough for every entry. */
rc_status rc_dde_unfold(const rc_modulation *modulation, int rows, int columns, double *weights);

/* The same, some rows at a time. */
typedef struct {
  const rc_modulation *modulation;
  int rows_done;
  int64_t *next; /* entry of each delay */
} rc_unfolding;

rc_status rc_unfolding_begin(const rc_modulation *modulation, rc_unfolding *unfolding);
void rc_unfolding_release(rc_unfolding *unfolding);
void rc_unfolding_next(rc_unfolding *unfolding, int rows, int columns, double *weights);

/* Properties I to III, for sources below `columns` and slots below `rows`. */
rc_status rc_modulation_check(const rc_modulation *modulation, int rows, int columns);

/* Makes the taps of a well-filled modulation faster, by handing them to the matrix kernels. */
rc_status rc_modulation_prepare(rc_modulation *modulation);
/* For when the heights change. */
void rc_modulation_unprepare(rc_modulation *modulation);
/* sums += W x, for `width` signals side by side: both are nodes x width. */
void rc_modulation_add_taps(const rc_modulation *modulation, int width, const double *x,
                            double *sums);

typedef enum {
  RC_DDE_IDENTITY,
  RC_DDE_TANH,
  RC_DDE_SIN,
  RC_DDE_RELU,
  RC_DDE_SIGMOID,
  RC_DDE_HALF_PI_TANH,
} rc_dde_activation;

typedef enum { RC_DDE_FEED_FORWARD, RC_DDE_RECURRENT, RC_DDE_RESERVOIR } rc_dde_regime;

typedef enum {
  RC_DDE_EULER,
  RC_DDE_MAP,        /* the network map; for a reservoir, its exact map */
  RC_DDE_LIMIT,      /* alpha theta -> infinity: the target network */
  RC_DDE_CONTINUOUS, /* fine steps of second order */
  RC_DDE_RAMP,       /* ramp and hold: continuous in time, and exact for any theta */
} rc_dde_scheme;

/* How a reservoir's output returns to its input. The two differ only in RC_DDE_CONTINUOUS. */
typedef enum {
  RC_DDE_TAPS, /* at every instant, through further delays */
  RC_DDE_HELD, /* summed over the nodes of one cycle, and held for the next */
} rc_dde_loop;

/* In the order of the enumerations; each list ends with NULL. */
extern const char *const rc_dde_activation_names[];
extern const char *const rc_dde_regime_names[];
extern const char *const rc_dde_scheme_names[];
extern const char *const rc_dde_loop_names[];

/* Replaces `values` by f(values). `slopes` receives f', unless it is NULL. */
void rc_dde_activate(rc_dde_activation activation, size_t count, double *values, double *slopes);
/* Of `count` scores that lie `stride` apart. */
void rc_dde_softmax(int count, int stride, double *scores);

typedef struct {
  rc_dde_scheme scheme;
  int substeps; /* for each slot, or each half of it in RC_DDE_RAMP; 0 chooses */
  double alpha, theta;
} rc_dde_timing;

rc_status rc_dde_timing_check(const rc_dde_timing *timing);
int rc_dde_substeps(const rc_dde_timing *timing);

/* x during cycle 0, at evenly spaced points from the start of each slot to its end. */
typedef struct {
  int points;
  double *values; /* nodes x points; NULL if each slot is flat at its node */
} rc_dde_past;

typedef struct {
  double *state;
  rc_dde_past past;
} rc_dde_start;

void rc_dde_start_release(rc_dde_start *start);

typedef struct {
  rc_dde_regime regime;
  int nodes, layers; /* a recurrent network or a reservoir has one layer */
  int inputs, outputs;
  rc_dde_timing timing; /* how it is meant to be run */
  rc_dde_activation activation, input_activation;
  bool softmax;
  double leak, label; /* of a reservoir */
  rc_dde_loop loop;

  int *widths;                /* the nodes that each layer uses; the others are padding */
  rc_modulation *modulations; /* one for each layer; a feed-forward network's first is empty */
  double *biases;             /* layers x nodes; the first row is added to W_in u */
  double *input_weights;      /* nodes x inputs; NULL feeds input i to node i */
  double *label_weights;      /* W_b */
  double *output_weights;     /* outputs x nodes; NULL reads output i from node i */
  double *output_bias;
  uint8_t *squared; /* the nodes that W_out reads squared */
  double *state;    /* cycle 0; its last value is x(0) */
  rc_dde_past past; /* borrowed from a start */
  double *classes;  /* the label that each output stands for, or NULL */
} rc_dde_network;

/* The usual settings of a regime, with no sizes and no weights yet. */
rc_dde_network rc_dde_default_network(rc_dde_regime regime);
/* Checks the four sizes, and allocates all but input_weights, output_weights and classes. The
 * modulations are left to the caller. */
rc_status rc_dde_network_allocate(rc_dde_network *network);
void rc_dde_network_release(rc_dde_network *network);
/* Cycle 0 is the present state. */
rc_status rc_dde_fold_reservoir(rc_reservoir *reservoir, rc_dde_network *network);
/* How many nodes feed a layer (counted from 0). */
int rc_dde_source_width(const rc_dde_network *network, int layer);

rc_status rc_dde_check_unfolded_size(const rc_dde_network *network, int layer);
/* A layer's matrix, without the padding. The caller frees it. */
rc_status rc_dde_unfold_layer(const rc_dde_network *network, int layer, double **weights);

/* z for one cycle: `layer` counts from 0, and only layer 0 reads `input`. */
void rc_dde_drive(const rc_dde_network *network, int layer, const double *input, double *drive);
/* From nodes that lie `stride` apart. */
void rc_dde_output(const rc_dde_network *network, const double *nodes, int stride, double *output);

/* The delays that any layer uses, ascending: at most `most`, those with the largest sum of squared
 * heights. The caller frees `steps`. */
rc_status rc_dde_heaviest_delays(const rc_dde_network *network, int most, int32_t **steps,
                                 int *count);

typedef struct {
  int64_t links;
  double norm;    /* Frobenius norm of what was dropped, over that of all weights */
  double row_sum; /* the largest absolute row sum of what was dropped */
} rc_dde_loss;

/* Drops all but the heaviest delays. */
rc_status rc_dde_limit_delays(rc_dde_network *network, int most, rc_dde_loss *loss);
