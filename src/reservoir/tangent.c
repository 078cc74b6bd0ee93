#include "reservoir/tangent.h"

#include <cblas.h>
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"

rc_status rc_tangent_create(rc_network *network, bool closed, rc_random random,
                            rc_tangent *tangent) {
  *tangent = (rc_tangent){.network = network, .closed = closed};
  RC_ALLOCATE(tangent->vector, network->nodes);
  RC_ALLOCATE(tangent->image, network->nodes);
  RC_ALLOCATE(tangent->feedback, network->inputs);
  for (int i = 0; i < network->nodes; i++) tangent->vector[i] = rc_random_between(&random, -1, 1);
  return RC_OK;
}

void rc_tangent_release(rc_tangent *tangent) {
  free(tangent->vector);
  free(tangent->image);
  free(tangent->feedback);
  *tangent = (rc_tangent){0};
}

/* feedback = W_out f'(state) vector */
static void feed_back(rc_tangent *tangent, const double *state) {
  const rc_network *network = tangent->network;
  for (int i = 0; i < network->nodes; i++)
    tangent->image[i] = tangent->vector[i] * (i % 2 ? 2 * state[i] : 1);
  cblas_dgemv(CblasRowMajor, CblasNoTrans, network->inputs, network->nodes, 1, network->readout,
              network->nodes, tangent->image, 1, 0, tangent->feedback, 1);
}

void rc_tangent_follow(rc_tangent *tangent, const double *state, bool counted) {
  const rc_network *network = tangent->network;
  const int nodes = network->nodes;
  double *vector = tangent->vector, *image = tangent->image;
  rc_matrix_multiply(network->matrix, vector, image);
  cblas_dgemv(CblasRowMajor, CblasTrans, network->inputs, nodes, 1, network->input_weights, nodes,
              tangent->feedback, 1, network->gain, image, 1);
  for (int i = 0; i < nodes; i++) {
    const double slope = 1 - network->activation[i] * network->activation[i];
    vector[i] = (1 - network->leak) * vector[i] + network->leak * slope * image[i];
  }
  const double size = fabs(vector[cblas_idamax(nodes, vector, 1)]);
  for (int i = 0; size > 0 && i < nodes; i++) vector[i] /= size;
  if (counted) {
    tangent->log_growth += log(size);
    tangent->steps++;
  }
  if (tangent->closed) feed_back(tangent, state);
}

double rc_tangent_exponent(const rc_tangent *tangent) {
  return tangent->steps > 0 ? tangent->log_growth / tangent->steps : NAN;
}
