/* The int8 product for those who need more of x than 24 bits. */
#include <math.h>

#include "base/vectors.h"
#include "kernels/kernel_table.h"
#include "matrix/matrix.h"

/* x / scale = coarse + fine / (2 RC_STATE_UNIT), where the product does not round `coarse`. */
RC_WIDEST_VECTORS static void split(int nodes, const double *x, double scale,
                                    double *restrict coarse, double *restrict fine) {
  const double rounder = 0x1.8p52;
  for (int i = 0; i < nodes; i++) {
    const double units = x[i] / scale * RC_STATE_UNIT, whole = units + rounder - rounder;
    coarse[i] = whole * (1.0 / RC_STATE_UNIT);
    fine[i] = 2 * (units - whole);
  }
}

void rc_matrix_multiply_finely(rc_matrix *matrix, int nodes, const double *x, double *y,
                               double *spare) {
  double scale = 0x1p-1000, *coarse = spare, *fine = spare + nodes;
  bool finite = true;
  for (int i = 0; i < nodes; i++) {
    if (fabs(x[i]) > scale) scale = fabs(x[i]);
    finite &= isfinite(x[i]) != 0;
  }
  split(nodes, x, scale, coarse, fine);
  rc_matrix_multiply(matrix, coarse, y);
  rc_matrix_multiply(matrix, fine, coarse);
  if (!finite) scale = NAN;
  for (int i = 0; i < nodes; i++) y[i] = scale * (y[i] + coarse[i] * (0.5 / RC_STATE_UNIT));
}
