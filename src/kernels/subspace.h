/* A reservoir's states lie near a small subspace. With a basis V of integers, a state x of 24 bits
 * is V c + e for whole c, and the residual e mostly fits 16 bits, which multiply faster. The
 * equation is exact whatever V and c are, so a poor basis costs time and nothing else.
 * subspace_product.c uses this for the matrix product. */
#pragma once

#include "base/status.h"
#include "kernels/kernel_table.h"

enum { RC_SUBSPACE_SAMPLES = 256 };
/* Vectors within this, times any c that rc_subspace_split gives, sum within 32 bits. */
enum { RC_BASIS_LIMIT = 1 << 13 };

typedef struct {
  const rc_kernels *kernels;
  int length, stripes; /* of a vector, which is padded with zeros to whole stripes */
  int probes;          /* the entries from which c is estimated: a multiple of 8, within length */
  float *samples;
  int noted;
  rc_pairs *basis;   /* for each stripe, RC_RANK / 2 */
  float *projection; /* probes x RC_RANK */
} rc_subspace;

rc_status rc_subspace_create(const rc_kernels *kernels, int length, int probes,
                             rc_subspace *subspace);
void rc_subspace_release(rc_subspace *subspace);
size_t rc_subspace_bytes(int length, int probes);

/* Keeps x as a sample, in place of the oldest. */
void rc_subspace_note(rc_subspace *subspace, const double *x);
/* Fits a new basis to the samples. There is none if the older samples would mostly leave the newest
 * a residual beyond `reach`; seeing that is cheap. */
rc_status rc_subspace_learn(rc_subspace *subspace, int reach, bool *found);

typedef union {
  int16_t each[RC_RANK];
  int32_t pairs[RC_RANK / 2];
} rc_coordinates;

/* x = V c + e. False if e is not narrow. */
bool rc_subspace_split(const rc_subspace *subspace, const double *x, rc_coordinates *c, double *e);

/* Entry i of vector k, among RC_RANK vectors that are stored as the basis is. */
static inline int16_t *rc_basis_entry(rc_pairs *basis, int i, int k) {
  return &basis[i / RC_TILE * (RC_RANK / 2) + k / 2].halves[i % RC_TILE][k % 2];
}
