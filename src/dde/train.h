/* Training a feed-forward delay equation as a classifier, through the scheme that will run it. */
#pragma once

#include "dde/network.h"

enum { RC_DDE_MAX_CLASSES = 1000, RC_DDE_MAX_EXAMPLES = 1 << 26 };

/* Labelled examples. Exactly one of `pixels` (which count as pixel / 255) and `values` is given. */
typedef struct {
  int count, inputs;
  uint8_t *pixels;
  double *values;
  double *labels;
  char *names; /* of the inputs, comma-separated; NULL without a header */
} rc_examples;

void rc_examples_release(rc_examples *examples);
uint64_t rc_examples_fingerprint(const rc_examples *examples);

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

/* Adds `count` examples (count x inputs) to `score`. Unless it is NULL, `gradient` receives the
 * exact gradient of their mean loss under the batch's scheme. */
void rc_dde_batch_pass(rc_dde_batch *batch, const rc_dde_parameters *parameters, int count,
                       const double *inputs, const int *classes, rc_dde_score *score,
                       rc_dde_parameters *gradient);

typedef struct {
  int nodes, layers;
  int delays; /* drawn at random; 0 for all */
  rc_dde_activation activation, input_activation;
  rc_dde_timing timing; /* with 0 substeps, coarse ones are followed by finer ones */
  int epochs;           /* 0 chooses */
  int batch;
  double rate, decay; /* of AdamW */
  double noise;       /* on the inputs, in standard deviations */
  double validation;  /* the share of the examples that is held out */
  uint64_t seed;
} rc_dde_recipe;

/* Tuned for images; a table, whose every column may matter finely, gets no noise. */
rc_dde_recipe rc_dde_default_recipe(bool images);

typedef struct {
  int epoch, epochs, substeps;
  rc_dde_score training, validation;
} rc_dde_epoch;

typedef struct {
  int epoch_count;
  rc_dde_epoch *epochs;
  uint64_t examples;       /* their fingerprint */
  rc_dde_score validation; /* of the finished network, with its own timing */
} rc_dde_history;

void rc_dde_history_release(rc_dde_history *history);

/* Keeps the whole state of a training, as bytes, so that it can go on later to the same bits. */
typedef struct {
  void *context;
  /* Leaves `state` alone if there is none to go on from. */
  rc_status (*restore)(void *context, void *state, size_t bytes);
  bool (*is_due)(void *context); /* asked after each update */
  rc_status (*save)(void *context, const void *state, size_t bytes);
} rc_dde_keeper;

/* `progress`, unless NULL, is called after each epoch. The network takes inputs as they are in
 * `examples`: their standardisation ends up in its input weights. */
rc_status rc_dde_train(const rc_dde_recipe *recipe, const rc_examples *examples,
                       const rc_dde_keeper *keeper, void (*progress)(const rc_dde_epoch *epoch),
                       rc_dde_network *network, rc_dde_history *history);

rc_status rc_dde_test(const rc_dde_network *network, const rc_dde_timing *timing,
                      const rc_examples *examples, rc_dde_score *score);
