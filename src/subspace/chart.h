/* States that resemble each other lie near a small subspace. With a basis V of integers, such a
 * state x of 24 bits is V c + e for whole c, and the residual e fits 16 bits. The equation is exact
 * whatever V and c are, so a poor basis costs time and nothing else. */
#pragma once

#include "base/status.h"
#include "kernels/kernel_table.h"

/* The layers of a basis grow weaker, and a state uses only as many as it needs. */
enum { RC_RANK = RC_LAYERS * RC_LAYER };
/* The entries of a state from which its chart and its c are estimated. */
enum { RC_PROBES = 128 };
/* Vectors within this, times any c that rc_chart_split gives, sum within 32 bits. */
enum { RC_BASIS_LIMIT = 1 << 13 };

typedef struct {
  const rc_kernels *kernels;
  int length, stripes; /* of a state: at least RC_PROBES, and padded with zeros to whole stripes */
  rc_pairs *basis;     /* rc_basis_size */
  _Alignas(64) float projection[RC_RANK * RC_PROBES];
} rc_chart;

/* Strays are the few entries of e that are too large, and are set apart. */
typedef struct {
  int layers, stray_count;
  struct {
    int node;
    double value;
  } strays[RC_MOST_STRAYS];
  union {
    int16_t each[RC_RANK];
    int32_t pairs[RC_RANK / 2];
  };
} rc_coordinates;

static inline size_t rc_basis_size(int stripes) {
  return (size_t)stripes * (RC_RANK / 2) + RC_PAIRS_AHEAD;
}

static inline rc_pairs *rc_basis_layer(rc_pairs *basis, int stripes, int layer) {
  return basis + (size_t)layer * stripes * (RC_LAYER / 2);
}

/* Entry i of vector k, among RC_RANK vectors that are stored as a basis is. */
static inline int16_t *rc_basis_entry(rc_pairs *basis, int stripes, unsigned i, unsigned k) {
  rc_pairs *layer = rc_basis_layer(basis, stripes, k / RC_LAYER);
  return &layer[i / RC_TILE * (RC_LAYER / 2) + k % RC_LAYER / 2].halves[i % RC_TILE][k % 2];
}

void rc_probe(int length, const double *x, float probed[RC_PROBES]);

/* Fits the basis to samples, each of which is its probes and then its state. There is none if they
 * are too few or too diverse, which is cheap to see. */
rc_status rc_chart_fit(rc_chart *chart, int count, const float *samples, bool *found);

/* x = V c + e + strays. False if e cannot be made narrow. */
bool rc_chart_split(const rc_chart *chart, const double *x, const float probed[RC_PROBES],
                    rc_coordinates *c, double *e);
