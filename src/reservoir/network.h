/* One reservoir:  r <- (1 - leak) r + leak tanh(A r + W_in u + label W_b),  v = W_out f(r). */
#pragma once

#include "matrix/matrix.h"

typedef struct {
  rc_matrix_spec matrix;
  int inputs;
  int targets; /* 0 if the outputs are the next inputs */
  double input_scale, leak, spectral_radius;
  double input_density; /* the share of the nodes that each input reaches; 0 means all */
} rc_network_spec;

struct rc_observer;

typedef struct {
  int nodes, inputs, outputs;
  bool infers; /* its outputs are targets, and cannot be fed back */
  double leak;
  double gain; /* A is gain times the matrix; 0 if the matrix has no eigenvalue to scale by */
  rc_matrix *matrix;
  double *input_weights; /* inputs x nodes: the transpose of W_in */
  double *label_weights; /* W_b */
  double *readout;       /* W_out, outputs x nodes; zero until trained */
  double *bias;          /* label W_b */
  double *activation;    /* the tanh of the last step */
  double label;
  /* If given, rc_drive runs it in place of the network, which then needs no matrix. */
  struct {
    rc_status (*drive)(void *context, double label, const double *inputs, int steps, double *state,
                       const struct rc_observer *observer);
    void *context;
  } stand_in;
} rc_network;

/* What f does to a node, for those who do not use the kernels. */
static inline bool rc_is_read_squared(size_t node) {
  return node % 2;
}

/* Allocates zeroed vectors, for as many outputs as inputs. The caller adds matrix and gain. */
rc_status rc_network_create(int nodes, int inputs, double leak, rc_network *network);
/* Makes room for a readout of this many targets instead. */
rc_status rc_network_take_targets(rc_network *network, int targets);
/* Draws all but the gain and the readout. Collective. */
rc_status rc_network_draw(const rc_network_spec *spec, const rc_group *group, rc_network *network);
/* Finds the gain that gives A this spectral radius. Collective. */
rc_status rc_network_scale(rc_network *network, double spectral_radius, const rc_poll *poll);
void rc_network_release(rc_network *network);

void rc_network_set_label(rc_network *network, double label);
/* Collective. */
void rc_network_step(rc_network *network, const double *input, double *state);
void rc_network_output(const rc_network *network, const double *state, double *output);
