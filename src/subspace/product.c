#include "subspace/product.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"

enum { DIGITS = 2, DIGIT_BITS = 14, DIGIT = 1 << DIGIT_BITS };
_Static_assert(DIGIT / 2 <= RC_BASIS_LIMIT, "a digit sums as a basis does");
enum {
  TRANSIENT = 32, /* steps, whose states would waste the charts */
  FIRST_PATIENCE = 512,
  STEPS_TO_REPAY = 1500, /* an atlas */
  NOTE_HITS_EVERY = 8
};

static size_t image_count(int nodes) {
  return rc_basis_size(RC_CHARTS * DIGITS * rc_stripes_for(nodes));
}

static rc_pairs *image_of(const rc_subspace_product *product, int chart, int digit) {
  return product->images +
         (size_t)(chart * DIGITS + digit) * rc_stripes_for(product->nodes) * RC_RANK / 2;
}

size_t rc_subspace_product_bytes(int nodes) {
  return rc_atlas_bytes(nodes) + image_count(nodes) * sizeof(rc_pairs) + sizeof(double[2]) * nodes;
}

void rc_subspace_product_release(rc_subspace_product *product) {
  if (product->atlas) rc_atlas_release(product->atlas);
  free(product->atlas);
  free(product->images);
  free(product->residual);
  *product = (rc_subspace_product){0};
}

static rc_status make_room(rc_subspace_product *product) {
  RC_ALLOCATE(product->atlas, 1);
  RC_TRY(rc_atlas_create(product->kernels, product->nodes, product->atlas));
  RC_ALLOCATE(product->images, image_count(product->nodes));
  RC_ALLOCATE(product->residual, 2 * rc_stripes_for(product->nodes) * RC_TILE + RC_SPARE_ROWS);
  return RC_OK;
}

/* Where memory is short the plain product will do, so nothing fails. */
void rc_subspace_product_expect(rc_subspace_product *product, int steps) {
  if (!product->atlas && steps >= FIRST_PATIENCE + STEPS_TO_REPAY) make_room(product);
  product->steps_left = steps;
  product->misses = -TRANSIENT;
  product->patience = FIRST_PATIENCE;
}

/* False if A V needs more than two digits. */
static bool find_images(rc_subspace_product *product, int chart) {
  const int stripes = rc_stripes_for(product->nodes), padded = stripes * RC_TILE;
  rc_pairs *basis = product->atlas->charts[chart].basis, *lows = image_of(product, chart, 0),
           *highs = image_of(product, chart, 1);
  double *vector = product->residual, *image = vector + padded;
  for (int k = 0; k < RC_RANK; k++) {
    for (int i = 0; i < padded; i++) vector[i] = *rc_basis_entry(basis, stripes, i, k);
    product->multiply(product->context, vector, true, image);
    for (int i = 0; i < padded; i++) {
      if (fabs(image[i]) > DIGIT * RC_BASIS_LIMIT) return false;
      const int32_t whole = (int32_t)image[i], high = (whole + DIGIT / 2) >> DIGIT_BITS;
      *rc_basis_entry(lows, stripes, i, k) = (int16_t)(whole - high * DIGIT);
      *rc_basis_entry(highs, stripes, i, k) = (int16_t)high;
    }
  }
  return true;
}

/* Each atlas takes three times as many misses to replace as the one before, so that a signal which
 * fits none loses little. Its samples then come from a longer time. */
static void learn_from(rc_subspace_product *product, const double *x, bool hit) {
  const int note_every = (hit ? NOTE_HITS_EVERY : 1) * (product->patience / FIRST_PATIENCE);
  product->misses += !hit;
  if (product->misses >= 0 && product->steps_left % note_every == 0)
    rc_atlas_note(product->atlas, x);
  if (product->misses < product->patience) return;
  rc_atlas_learn(product->atlas);
  bool *fitted = product->atlas->fitted;
  for (int chart = 0; chart < RC_CHARTS; chart++)
    fitted[chart] = fitted[chart] && find_images(product, chart);
  product->misses = 0;
  product->patience *= 3;
}

void rc_subspace_product_step(rc_subspace_product *product, const double *x, double *y) {
  if (!product->residual) {
    product->multiply(product->context, x, false, y);
    return;
  }
  rc_coordinates c;
  const int chart = rc_atlas_split(product->atlas, x, &c, product->residual);
  const bool hit = chart >= 0;
  product->multiply(product->context, hit ? product->residual : x, hit, y);
  for (int digit = 0; hit && digit < DIGITS; digit++)
    product->kernels->pairs_combine(rc_stripes_for(product->nodes), c.layers,
                                    image_of(product, chart, digit), c.pairs, digit ? DIGIT : 1, y,
                                    y);
  for (int i = 0; hit && i < c.stray_count; i++)
    product->add_column(product->context, c.strays[i].node, c.strays[i].value, y);
  if (product->steps_left <= STEPS_TO_REPAY) return;
  product->steps_left--;
  learn_from(product, x, hit);
}
