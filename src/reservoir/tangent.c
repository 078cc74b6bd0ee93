#include "reservoir/tangent.h"

#include <cblas.h>
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"

rc_status rc_tangent_create(rc_network *network, bool closed, int count, rc_random random,
                            rc_tangent *tangent) {
  const size_t values = (size_t)count * network->nodes;
  *tangent = (rc_tangent){.network = network, .closed = closed, .count = count};
  RC_ALLOCATE(tangent->vectors, values);
  RC_ALLOCATE(tangent->feedback, (size_t)count * network->inputs);
  RC_ALLOCATE(tangent->squares, count);
  RC_ALLOCATE(tangent->log_growth, count);
  RC_ALLOCATE(tangent->image, network->nodes);
  for (size_t i = 0; i < values; i++) tangent->vectors[i] = rc_random_between(&random, -1, 1);
  return RC_OK;
}

void rc_tangent_release(rc_tangent *tangent) {
  free(tangent->vectors);
  free(tangent->feedback);
  free(tangent->squares);
  free(tangent->log_growth);
  free(tangent->image);
  *tangent = (rc_tangent){0};
}

/* feedback = W_out f'(state) vector */
static void feed_back(rc_tangent *tangent, const double *state, const double *vector,
                      double *feedback) {
  const rc_network *network = tangent->network;
  for (int i = 0; i < network->nodes; i++)
    tangent->image[i] = vector[i] * (i % 2 ? 2 * state[i] : 1);
  cblas_dgemv(CblasRowMajor, CblasNoTrans, network->inputs, network->nodes, 1, network->readout,
              network->nodes, tangent->image, 1, 0, feedback, 1);
}

static void advance(rc_tangent *tangent, const double *feedback, double *vector) {
  const rc_network *network = tangent->network;
  const int nodes = network->nodes;
  /* The first step has no feedback yet. A network without memory would lose the vector in it. */
  if (tangent->closed && !tangent->started && network->gain == 0 && network->leak == 1) return;
  double *image = tangent->image;
  rc_matrix_multiply(network->matrix, vector, image);
  cblas_dgemv(CblasRowMajor, CblasTrans, network->inputs, nodes, 1, network->input_weights, nodes,
              feedback, 1, network->gain, image, 1);
  for (int i = 0; i < nodes; i++) {
    const double slope = 1 - network->activation[i] * network->activation[i];
    vector[i] = (1 - network->leak) * vector[i] + network->leak * slope * image[i];
  }
}

/* A QR step by modified Gram-Schmidt. The product needs sizes in the maximum norm, and over a long
 * time all norms give the same growth. */
void rc_tangent_follow(rc_tangent *tangent, const double *state, bool counted) {
  const int nodes = tangent->network->nodes;
  for (size_t k = 0; k < (size_t)tangent->count; k++) {
    double *vector = tangent->vectors + k * nodes,
           *feedback = tangent->feedback + k * tangent->network->inputs;
    advance(tangent, feedback, vector);
    for (size_t j = 0; j < k && tangent->squares[j] > 0; j++) {
      const double *earlier = tangent->vectors + j * nodes;
      cblas_daxpy(nodes, -cblas_ddot(nodes, earlier, 1, vector, 1) / tangent->squares[j], earlier,
                  1, vector, 1);
    }
    const double size = fabs(vector[cblas_idamax(nodes, vector, 1)]);
    for (int i = 0; size > 0 && i < nodes; i++) vector[i] /= size;
    tangent->squares[k] = cblas_ddot(nodes, vector, 1, vector, 1);
    if (counted) tangent->log_growth[k] += log(size);
    if (tangent->closed) feed_back(tangent, state, vector, feedback);
  }
  tangent->steps += counted;
  tangent->started = true;
}

double rc_tangent_exponent(const rc_tangent *tangent, int index) {
  return tangent->steps > 0 ? tangent->log_growth[index] / tangent->steps : NAN;
}

double rc_kaplan_yorke(int count, const double *exponents) {
  double sum = 0;
  for (int k = 0; k < count; sum += exponents[k++])
    if (sum + exponents[k] < 0) return k - sum / exponents[k];
  return NAN;
}
