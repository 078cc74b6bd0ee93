/* Times each layout under the kernel in use, and prints its error beside its speed.
 *
 *     [RC_KERNEL=NAME] bench_kernels [NODES [DENSITY]...]
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/memory.h"
#include "kernels/kernel.h"
#include "matrix/layout.h"
#include "matrix/matrix.h"

enum { INPUTS = 3 };

/* The relative error of y's first rows against plain float64 sums. */
static rc_status product_error(const rc_matrix_spec *spec, const double *x, const double *y,
                               double *error) {
  const int n = spec->nodes, rows = RC_MIN(n, RC_DRAW_EDGE);
  RC_AUTO char *weights = NULL;
  RC_ALLOCATE(weights, (size_t)rows * n * rc_weight_bytes(spec));
  rc_matrix_draw_rows(spec, (rc_span){0, rows}, weights);
  double wrong = 0, whole = 0;
  for (int i = 0; i < rows; i++) {
    double sum = 0;
    for (int j = 0; j < n; j++) sum += rc_weight_at(spec, weights, (size_t)i * n + j) * x[j];
    wrong += (y[i] - sum) * (y[i] - sum);
    whole += sum * sum;
  }
  *error = whole > 0 ? sqrt(wrong / whole) : sqrt(wrong);
  return RC_OK;
}

/* Product, update and readout: the least mean of batches, which are even so as to walk both ways.
 */
static double seconds_a_step(rc_matrix *matrix, const rc_update *update, double *state,
                             double *product) {
  const double input[INPUTS] = {0.1, -0.2, 0.3}, end = rc_clock_now() + 0.1;
  double output[INPUTS], best = INFINITY;
  for (int batch = 2; rc_clock_now() < end || isinf(best);) {
    const double start = rc_clock_now();
    for (int i = 0; i < batch; i++) {
      rc_matrix_multiply(matrix, state, product);
      rc_kernel_update(update, input, product, state);
      rc_kernel_readout(update->nodes, INPUTS, update->input_weights, state, output);
    }
    const double seconds = rc_clock_now() - start;
    best = fmin(best, seconds / batch);
    if (seconds < 2e-4) batch *= 2;
  }
  return best;
}

static rc_status measure(const rc_matrix_spec *spec, const rc_layout *layout) {
  const int n = spec->nodes;
  RC_AUTO double *vectors = NULL;
  RC_ALLOCATE(vectors, (INPUTS + 3) * n);
  rc_random random = rc_random_stream(spec->seed, 0, RC_DRAW_STATE, 0);
  for (int i = 0; i < (INPUTS + 3) * n; i++) vectors[i] = rc_random_between(&random, -1, 1);
  double *state = vectors, *product = vectors + n, error, radius;

  RC_SCOPED(rc_matrix_release) rc_matrix *matrix = NULL;
  const double start = rc_clock_now();
  RC_TRY(rc_matrix_create_in(layout, spec, rc_group_alone(), &matrix));
  const double created = rc_clock_now();
  const bool chosen = layout == rc_layout_fastest(spec);
  if (chosen) RC_TRY(rc_matrix_radius(matrix, NULL, &radius));
  const double scaled = rc_clock_now();
  rc_matrix_multiply(matrix, state, product);
  RC_TRY(product_error(spec, state, product, &error));
  const rc_update update = {n, INPUTS, 1, 0.01 / sqrt(n), 0.85, vectors + 3 * n, vectors + 2 * n};
  printf("%7g  %-9s  %-7s  %-7s  %-7s  %9.1f  %7.1e  %9.1f", spec->density,
         spec->symmetric ? "symmetric" : "directed",
         spec->weights == RC_WEIGHTS_INT8 ? "int8" : "float64", rc_kernels_chosen()->name,
         layout->name, 1e6 * seconds_a_step(matrix, &update, state, product), error,
         1e3 * (created - start));
  if (chosen) printf("  %11.1f  chosen", 1e3 * (scaled - created));
  printf("\n");
  return RC_OK;
}

static rc_status measure_density(int nodes, double density) {
  const rc_layout *const layouts[] = {&rc_layout_tiles, &rc_layout_patches, &rc_layout_masked,
                                      &rc_layout_strands, &rc_layout_sparse};
  for (int kind = 0; kind < 4; kind++) {
    const rc_matrix_spec spec = {.seed = 1,
                                 .nodes = nodes,
                                 .density = density,
                                 .symmetric = kind % 2 == 0,
                                 .weights = kind < 2 ? RC_WEIGHTS_INT8 : RC_WEIGHTS_FLOAT64};
    for (int i = 0; i < RC_COUNT(layouts); i++)
      if (layouts[i]->suits(&spec)) RC_TRY(measure(&spec, layouts[i]));
  }
  return RC_OK;
}

static rc_status run(int count, char **arguments) {
  static char *usual[] = {"2000", "0.002", "0.02", "0.1", "0.4"};
  const long nodes = strtol(count > 0 ? arguments[0] : usual[0], NULL, 10);
  if (count < 2) count = RC_COUNT(usual), arguments = usual;
  for (int i = 1; i < count; i++) {
    const double density = strtod(arguments[i], NULL);
    RC_REQUIRE(nodes >= 1 && nodes <= RC_MAX_NODES && density > 0 && density <= 1, RC_BAD_INPUT,
               "usage: bench_kernels [NODES [DENSITY]...]");
  }
  const char *name;
  RC_TRY(rc_kernel_name(&name));
  printf("density  matrix     weights  kernel   layout   step (us)    error  draw (ms)  radius "
         "(ms)\n");
  for (int i = 1; i < count; i++) RC_TRY(measure_density((int)nodes, strtod(arguments[i], NULL)));
  return RC_OK;
}

int main(int argc, char **argv) {
  const rc_status status = run(argc - 1, argv + 1);
  if (status != RC_OK) fprintf(stderr, "bench_kernels: %s\n", rc_error_message());
  return (int)status;
}
