/* The shortcut serves tiles from about 1500 nodes (750 with avx2), in runs of over 1700 steps.
 * It reads 0.4 kB more for each node, which on Zen 5 costs avx512 as much as it saves. That
 * avx512 uses it on Zen 4 alone comes from counting instructions and bytes, not from timings. */
#include "kernels/subspace_product.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"

enum { PROBES = 256, DIGIT = 2 * RC_BASIS_LIMIT };
enum {
  TRANSIENT = 32, /* steps, whose states would waste the basis */
  FIRST_PATIENCE = 192,
  STEPS_TO_REPAY = 1500, /* a basis */
  NOTE_HITS_EVERY = 4,
  LONG_STREAK = 64 /* from which the basis is tried only once in so many steps */
};

size_t rc_subspace_product_bytes(int nodes) {
  return rc_subspace_bytes(nodes, PROBES) + (size_t)nodes * (RC_RANK + 4) * sizeof(int32_t);
}

void rc_subspace_product_release(rc_subspace_product *product) {
  rc_subspace_release(&product->subspace);
  free(product->images[0]);
  free(product->residual);
  *product = (rc_subspace_product){0};
}

static rc_status make_room(rc_subspace_product *product) {
  RC_TRY(rc_subspace_create(product->kernels, product->nodes, PROBES, &product->subspace));
  const int stripes = product->subspace.stripes;
  RC_ALLOCATE(product->images[0], (2 * stripes + 1) * RC_RANK / 2);
  product->images[1] = product->images[0] + stripes * RC_RANK / 2;
  RC_ALLOCATE(product->residual, (2 * stripes + 1) * RC_TILE);
  return RC_OK;
}

/* Where memory is short the plain product will do, so nothing fails, and a member of a group need
 * not tell the others. */
void rc_subspace_product_expect(rc_subspace_product *product, int steps) {
  if (!product->subspace.length && steps >= FIRST_PATIENCE + STEPS_TO_REPAY) make_room(product);
  product->steps_left = product->residual ? steps : 0;
  product->misses = -TRANSIENT;
  product->streak = 0;
  product->patience = FIRST_PATIENCE;
}

/* False if A V needs more than two digits. */
static bool find_images(rc_subspace_product *product) {
  const int padded = product->subspace.stripes * RC_TILE;
  double *vector = product->residual, *image = vector + padded;
  for (int k = 0; k < RC_RANK; k++) {
    for (int i = 0; i < padded; i++) vector[i] = *rc_basis_entry(product->subspace.basis, i, k);
    product->multiply(product->context, vector, true, image);
    for (int i = 0; i < padded; i++) {
      if (fabs(image[i]) > DIGIT * RC_BASIS_LIMIT) return false;
      const long high = lrint(image[i] / DIGIT);
      *rc_basis_entry(product->images[0], i, k) = (int16_t)((long)image[i] - high * DIGIT);
      *rc_basis_entry(product->images[1], i, k) = (int16_t)high;
    }
  }
  return true;
}

/* Each basis takes twice as many misses to replace as the one before, so that a signal which fits
 * none loses little. Its samples then come from a longer time. */
static void learn_from(rc_subspace_product *product, const double *x, bool hit) {
  const int note_every = (hit ? NOTE_HITS_EVERY : 1) * (product->patience / FIRST_PATIENCE);
  product->misses += !hit;
  if (product->misses >= 0 && product->steps_left % note_every == 0)
    rc_subspace_note(&product->subspace, x);
  if (product->misses < product->patience) return;
  bool found;
  product->has_basis = rc_subspace_learn(&product->subspace, RC_NARROW_LIMIT, &found) == RC_OK &&
                       found && find_images(product);
  product->misses = product->streak = 0;
  product->patience *= 2;
}

void rc_subspace_product_step(rc_subspace_product *product, const double *x, double *y) {
  rc_coordinates c;
  const bool hit = product->has_basis &&
                   (product->streak < LONG_STREAK || product->streak % LONG_STREAK == 0) &&
                   rc_subspace_split(&product->subspace, x, &c, product->residual);
  product->multiply(product->context, hit ? product->residual : x, hit, y);
  for (int digit = 0; hit && digit < 2; digit++)
    product->kernels->pairs_combine(product->subspace.stripes, product->images[digit], c.pairs,
                                    digit ? DIGIT : 1, y, y);
  product->streak = hit ? 0 : product->streak % (1 << 30) + 1;
  if (product->steps_left <= STEPS_TO_REPAY) return;
  product->steps_left--;
  learn_from(product, x, hit);
}
