/* A drawn network's modulations, in the smaller form and in the order that a result stores them.
 * The members of a group each fold a share, and the first is given them all, in bands. */
#pragma once

#include "reservoir/network.h"

typedef enum { RC_FOLDED_HEIGHTS, RC_FOLDED_STARTS, RC_FOLDED_SLOTS } rc_folded_array;

typedef struct {
  rc_status (*take)(void *context, rc_folded_array array, const void *values, size_t bytes);
  void *context;
  int64_t links_before; /* where the starts begin */
} rc_fold_sink;

/* `dde_error` is how far the modulations, run as a DDE from `state`, stray from the network. They
 * take the room of its matrix, which is released. Collective. */
rc_status rc_fold_stream(rc_network *network, const rc_matrix_spec *matrix, const double *state,
                         const rc_group *group, rc_fold_sink sink, double *dde_error);
