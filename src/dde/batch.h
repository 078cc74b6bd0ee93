/* A classifier's parameters, and a mini-batch's pass through its cycles. */
#pragma once

#include "dde/network.h"

/* Every weight and bias in one vector. Hidden weights are the modulations, unfolded. */
typedef struct {
  size_t count, weight_count; /* the weights come first */
  double *values;
  double *input_weights, *hidden_weights, *output_weights, *biases, *output_bias;
} rc_dde_parameters;

/* Zeroed, in the sizes of `shape`. */
rc_status rc_dde_parameters_create(const rc_dde_network *shape, rc_dde_parameters *parameters);
void rc_dde_parameters_release(rc_dde_parameters *parameters);

typedef struct {
  int count, correct;
  double loss; /* cross-entropy, summed */
} rc_dde_score;

/* Both are NAN without examples. */
static inline double rc_dde_accuracy(rc_dde_score score) {
  return (double)score.correct / score.count;
}
static inline double rc_dde_mean_loss(rc_dde_score score) {
  return score.loss / score.count;
}

/* Room to pass up to `most` examples at once. Borrows `shape`, whose weights it ignores. */
typedef struct rc_dde_batch rc_dde_batch;

rc_status rc_dde_batch_create(const rc_dde_network *shape, const rc_dde_timing *timing, int most,
                              rc_dde_batch **batch);
void rc_dde_batch_release(rc_dde_batch **batch);

/* count x inputs, one of the two. Most of the work on images is in the input layer, and with
 * rounded inputs its products are taken in single precision, at twice the speed. */
typedef struct {
  const double *exact;
  const float *rounded;
} rc_dde_inputs;

/* Adds `count` examples to `score`. Unless it is NULL, `gradient` receives the exact gradient of
 * their mean loss under the batch's scheme. */
void rc_dde_batch_pass(rc_dde_batch *batch, const rc_dde_parameters *parameters, int count,
                       rc_dde_inputs inputs, const int *classes, rc_dde_score *score,
                       rc_dde_parameters *gradient);
