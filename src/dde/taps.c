/* The sum of a modulation's taps: delay by delay, or as the product with its matrix. */
#include <cblas.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "dde/network.h"
#include "matrix/matrix.h"

struct rc_taps_product {
  rc_matrix_spec spec;
  void *weights;
  double unit; /* a height is this times its weight */
  rc_matrix *matrix;
  double *x, *y, *spare;
};

void rc_modulation_unprepare(rc_modulation *modulation) {
  struct rc_taps_product *product = modulation->product;
  if (!product) return;
  rc_matrix_release(&product->matrix);
  void *const owned[] = {product->weights, product->x, product->y, product->spare, product};
  for (int i = 0; i < RC_COUNT(owned); i++) free(owned[i]);
  modulation->product = NULL;
}

static bool are_multiples(const rc_modulation *modulation, double unit) {
  const double *end = modulation->height + rc_modulation_entries(modulation);
  for (const double *height = modulation->height; height < end; height++)
    if (!(fabs(*height - unit * rint(*height / unit)) <= 4 * DBL_EPSILON * fabs(*height)))
      return false;
  return true;
}

/* The gain that makes the heights of int8 weights, up to the rounding of that product; or 0. */
static double int8_unit(const rc_modulation *modulation) {
  const int entries = (int)rc_modulation_entries(modulation);
  const double largest = fabs(modulation->height[cblas_idamax(entries, modulation->height, 1)]);
  for (int weight = INT8_MAX; weight > 0; weight--)
    if (are_multiples(modulation, largest / weight)) return largest / weight;
  return 0;
}

static rc_status fill_product(const rc_modulation *modulation, double unit,
                              struct rc_taps_product *product) {
  const int nodes = modulation->nodes;
  rc_matrix_spec *spec = &product->spec;
  *spec = (rc_matrix_spec){.nodes = nodes, .weights = unit ? RC_WEIGHTS_INT8 : RC_WEIGHTS_FLOAT64};
  product->unit = unit ?: 1;
  char *weights;
  RC_ALLOCATE(weights, (size_t)nodes * nodes * rc_weight_bytes(spec));
  spec->given = product->weights = weights;
  for (int d = 0; d < modulation->delay_count; d++)
    for (int64_t k = modulation->delay_ptr[d]; k < modulation->delay_ptr[d + 1]; k++) {
      const size_t i = modulation->slot[k], j = i + nodes - modulation->delay_steps[d];
      const double height = modulation->height[k];
      rc_weight_set(spec, weights, i * nodes + j, unit ? rint(height / unit) : height);
    }
  spec->symmetric = rc_weights_are_symmetric(spec, weights);
  RC_ALLOCATE(product->x, nodes);
  RC_ALLOCATE(product->y, nodes);
  RC_ALLOCATE(product->spare, 2 * nodes);
  return rc_matrix_create(spec, rc_group_alone(), &product->matrix);
}

rc_status rc_modulation_prepare(rc_modulation *modulation) {
  enum { FEWEST_INT8_NODES = 64 }; /* below, two products cost more than they save */
  const double nodes = modulation->nodes;
  const double density = (double)rc_modulation_entries(modulation) / (nodes * nodes);
  if (modulation->product || density < 1.0 / 32) return RC_OK;
  const double unit = nodes >= FEWEST_INT8_NODES ? int8_unit(modulation) : 0;
  if (!unit && density < 1.0 / 8) return RC_OK;
  RC_ALLOCATE(modulation->product, 1);
  const rc_status status = fill_product(modulation, unit, modulation->product);
  if (status != RC_OK) rc_modulation_unprepare(modulation);
  return status;
}

/* The longest delay comes first, which sums each row in the order of its columns. */
static void add_delay_by_delay(const rc_modulation *modulation, int width, const double *restrict x,
                               double *restrict sums) {
  const uint16_t *slot = modulation->slot;
  const double *height = modulation->height;
  for (int d = modulation->delay_count - 1; d >= 0; d--) {
    const ptrdiff_t shift = modulation->nodes - modulation->delay_steps[d];
    const int64_t first = modulation->delay_ptr[d], end = modulation->delay_ptr[d + 1];
    if (width == 1) {
#pragma GCC unroll 4
      for (int64_t k = first; k < end; k++) sums[slot[k]] += height[k] * x[slot[k] + shift];
      continue;
    }
    for (int64_t k = first; k < end; k++) {
      const ptrdiff_t target = (ptrdiff_t)slot[k] * width, source = target + shift * width;
      for (int b = 0; b < width; b++) sums[target + b] += height[k] * x[source + b];
    }
  }
}

/* One signal, whose values lie `stride` apart. */
static void add_product(const struct rc_taps_product *product, int stride, const double *x,
                        double *sums) {
  const int nodes = product->spec.nodes;
  cblas_dcopy(nodes, x, stride, product->x, 1);
  if (product->spec.weights == RC_WEIGHTS_INT8)
    rc_matrix_multiply_finely(product->matrix, nodes, product->x, product->y, product->spare);
  else
    rc_matrix_multiply(product->matrix, product->x, product->y);
  cblas_daxpy(nodes, product->unit, product->y, 1, sums, stride);
}

void rc_modulation_add_taps(const rc_modulation *modulation, int width, const double *x,
                            double *sums) {
  const struct rc_taps_product *product = modulation->product;
  const int nodes = modulation->nodes;
  if (!product)
    add_delay_by_delay(modulation, width, x, sums);
  else if (width > 1 && product->spec.weights == RC_WEIGHTS_FLOAT64)
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, nodes, width, nodes, 1, product->weights,
                nodes, x, width, 1, sums, width);
  else
    for (int b = 0; b < width; b++) add_product(product, width, x + b, sums + b);
}
