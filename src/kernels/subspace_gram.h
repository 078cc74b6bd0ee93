/* With columns X = V C + E, as in subspace.h, X X' = E E' + V H' + H V', where H = E C' + V C C'
 * / 2. The products of E and C take one multiplication of 16 bits where those of X take three. */
#pragma once

#include "kernels/gram.h"

typedef struct rc_subspace_gram rc_subspace_gram;

/* The fewer bits a factor has, the more of its columns fit. */
enum { RC_SUBSPACE_GRAM_BITS = 20 };

/* Whether this can save time on a factor of this size. */
bool rc_subspace_gram_suits(int rows, int depth);
size_t rc_subspace_gram_bytes(int rows);

/* For a factor that comes in slices of `depth` columns in all, each rounded to `bits`. */
rc_status rc_subspace_gram_create(int rows, int depth, int bits, rc_subspace_gram **result);
void rc_subspace_gram_release(rc_subspace_gram **gram);

/* Takes the first columns of the next slice, perhaps all or none, and leaves the others to the
 * caller. After the last slice, the lower triangle of `sums` has gained the products of all that
 * were taken. The upper one is spoilt. */
rc_status rc_subspace_gram_add(rc_subspace_gram *gram, const rc_gram_factor *slice, double *sums,
                               size_t stride, const rc_poll *poll, int *taken);
