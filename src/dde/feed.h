/* Labelled examples on their way into mini-batches. */
#pragma once

#include "dde/batch.h"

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

typedef struct {
  const rc_examples *examples;
  int *classes;          /* each example's output */
  int *order;            /* the examples in the order of use */
  double *gain, *offset; /* the network sees gain value + offset */
  double *inputs;        /* of the current batch */
  float *noisy;          /* the same in a training */
  int *targets;
} rc_feed;

/* The distinct labels, ascending. The caller frees `classes`. */
rc_status rc_examples_classes(const rc_examples *examples, double **classes, int *count);

/* For batches of up to `most` examples, which pass unchanged and in their own order. */
rc_status rc_feed_create(const rc_examples *examples, const rc_dde_network *network, int most,
                         rc_feed *feed);
void rc_feed_release(rc_feed *feed);

/* From now on, the first `count` examples of the order have mean 0 and variance 1. */
rc_status rc_feed_standardise(rc_feed *feed, int count);
/* Changes parameters that fit the feed's inputs to fit the examples as they are. */
void rc_feed_absorb(const rc_feed *feed, int nodes, rc_dde_parameters *parameters);

/* Makes the example at `place` in the order, with this noise, the `row` of `noisy`. */
void rc_feed_load_noisy(rc_feed *feed, int place, int row, const double *noise);

/* Scores the examples from `first` to the end of the order, up to `most` at a time. */
rc_status rc_feed_test(rc_feed *feed, const rc_dde_network *shape, const rc_dde_timing *timing,
                       const rc_dde_parameters *parameters, int first, int most,
                       rc_dde_score *score);

rc_status rc_dde_test(const rc_dde_network *network, const rc_dde_timing *timing,
                      const rc_examples *examples, rc_dde_score *score);
