#include "dde/feed.h"

#include <cblas.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/fingerprint.h"
#include "base/memory.h"
#include "base/vectors.h"

void rc_examples_release(rc_examples *examples) {
  free(examples->pixels);
  free(examples->values);
  free(examples->labels);
  free(examples->names);
  *examples = (rc_examples){0};
}

uint64_t rc_examples_fingerprint(const rc_examples *examples) {
  const size_t count = examples->count, cells = count * examples->inputs;
  const uint64_t labels =
      rc_fingerprint_add(RC_FINGERPRINT_START, examples->labels, count * sizeof(double));
  return examples->pixels ? rc_fingerprint_add(labels, examples->pixels, cells)
                          : rc_fingerprint_add(labels, examples->values, cells * sizeof(double));
}

rc_status rc_examples_classes(const rc_examples *examples, double **classes, int *count) {
  RC_ALLOCATE(*classes, RC_DDE_MAX_CLASSES);
  double *known = *classes;
  *count = 0;
  for (int k = 0; k < examples->count; k++) {
    const double label = examples->labels[k];
    RC_REQUIRE(label == floor(label), RC_BAD_INPUT,
               "example %d has the label %g, but a class is a whole number", k + 1, label);
    int c = 0;
    while (c < *count && known[c] < label) c++;
    if (c < *count && known[c] == label) continue;
    RC_REQUIRE(*count < RC_DDE_MAX_CLASSES, RC_BAD_INPUT,
               "the labels name more than the limit of %d classes", RC_DDE_MAX_CLASSES);
    memmove(known + c + 1, known + c, ((*count)++ - c) * sizeof *known);
    known[c] = label;
  }
  RC_REQUIRE(*count > 1, RC_BAD_INPUT, "the labels must name at least two classes");
  return RC_OK;
}

static double unit_of(const rc_examples *examples) {
  return examples->pixels ? 1.0 / 255 : 1;
}

rc_status rc_feed_create(const rc_examples *examples, const rc_dde_network *network, int most,
                         rc_feed *feed) {
  RC_REQUIRE(examples->inputs == network->inputs, RC_BAD_INPUT,
             "the examples have %d inputs, but the network takes %d", examples->inputs,
             network->inputs);
  RC_REQUIRE((size_t)most * examples->inputs <= RC_DDE_MAX_VALUES, RC_BAD_INPUT,
             "a batch would take over 2 GiB; use fewer examples");
  feed->examples = examples;
  RC_ALLOCATE(feed->classes, examples->count);
  RC_ALLOCATE(feed->order, examples->count);
  RC_ALLOCATE(feed->gain, examples->inputs);
  RC_ALLOCATE(feed->offset, examples->inputs);
  RC_ALLOCATE(feed->inputs, (size_t)most * examples->inputs);
  RC_ALLOCATE(feed->noisy, (size_t)most * examples->inputs);
  RC_ALLOCATE(feed->targets, most);
  for (int j = 0; j < examples->inputs; j++) feed->gain[j] = unit_of(examples);
  for (int k = 0; k < examples->count; k++) {
    const double label = examples->labels[k];
    int c = 0;
    while (c < network->outputs && (network->classes ? network->classes[c] : c) != label) c++;
    RC_REQUIRE(c < network->outputs, RC_BAD_INPUT,
               "example %d has the label %g, which is none of the network's classes", k + 1, label);
    feed->classes[k] = c;
    feed->order[k] = k;
  }
  return RC_OK;
}

void rc_feed_release(rc_feed *feed) {
  void *const owned[] = {feed->classes, feed->order, feed->gain,   feed->offset,
                         feed->inputs,  feed->noisy, feed->targets};
  for (int i = 0; i < RC_COUNT(owned); i++) free(owned[i]);
  *feed = (rc_feed){0};
}

RC_WIDEST_VECTORS static void load_pixels(const rc_feed *feed, const uint8_t *pixels,
                                          double *restrict input) {
  const double *gain = feed->gain, *offset = feed->offset;
  for (int j = 0, width = feed->examples->inputs; j < width; j++)
    input[j] = gain[j] * pixels[j] + offset[j];
}

/* Returns the example's class. */
static int load(const rc_feed *feed, int place, double *restrict input) {
  enum { CACHE_LINE = 64 };
  const rc_examples *examples = feed->examples;
  const size_t width = examples->inputs, example = feed->order[place];
  if (examples->pixels) {
    /* The order is random, so the processor cannot foresee the next image. */
    const size_t next = feed->order[(place + 1) % examples->count];
    for (size_t j = 0; j < width; j += CACHE_LINE)
      __builtin_prefetch(examples->pixels + next * width + j);
    load_pixels(feed, examples->pixels + example * width, input);
  } else {
    const double *values = examples->values + example * width;
    for (size_t j = 0; j < width; j++) input[j] = feed->gain[j] * values[j] + feed->offset[j];
  }
  return feed->classes[example];
}

RC_WIDEST_VECTORS static void add_noise(int count, const double *input, const double *noise,
                                        float *noisy) {
  for (int j = 0; j < count; j++) noisy[j] = (float)(input[j] + noise[j]);
}

void rc_feed_load_noisy(rc_feed *feed, int place, int row, const double *noise) {
  const int width = feed->examples->inputs;
  feed->targets[row] = load(feed, place, feed->inputs);
  add_noise(width, feed->inputs, noise, feed->noisy + (size_t)row * width);
}

rc_status rc_feed_standardise(rc_feed *feed, int count) {
  const int width = feed->examples->inputs;
  RC_AUTO double *mean = NULL, *variance = NULL;
  RC_ALLOCATE(mean, width);
  RC_ALLOCATE(variance, width);
  for (int k = 0; k < count; k++) { /* Welford's update */
    load(feed, k, feed->inputs);
    const double share = 1.0 / (k + 1);
    for (int j = 0; j < width; j++) {
      const double step = feed->inputs[j] - mean[j];
      mean[j] += share * step;
      variance[j] += share * (step * (feed->inputs[j] - mean[j]) - variance[j]);
    }
  }
  /* Pixels share one scale, or the nearly blank ones at the border would be blown up. */
  const double pooled = cblas_dasum(width, variance, 1) / width;
  RC_REQUIRE(isfinite(pooled), RC_BAD_INPUT, "the inputs are too large to be standardised");
  for (int j = 0; j < width; j++) {
    const double deviation = sqrt(feed->examples->pixels ? pooled : variance[j]);
    const double scale = deviation > 0 ? 1 / deviation : 0;
    feed->gain[j] *= scale;
    feed->offset[j] = -mean[j] * scale;
  }
  return RC_OK;
}

void rc_feed_absorb(const rc_feed *feed, int nodes, rc_dde_parameters *parameters) {
  const int width = feed->examples->inputs;
  cblas_dgemv(CblasRowMajor, CblasNoTrans, nodes, width, 1, parameters->input_weights, width,
              feed->offset, 1, 1, parameters->biases, 1);
  for (int j = 0; j < width; j++)
    cblas_dscal(nodes, feed->gain[j] / unit_of(feed->examples), parameters->input_weights + j,
                width);
}

rc_status rc_feed_test(rc_feed *feed, const rc_dde_network *shape, const rc_dde_timing *timing,
                       const rc_dde_parameters *parameters, int first, int most,
                       rc_dde_score *score) {
  enum { CACHED_VALUES = 1 << 16, FEWEST = 8 };
  const int fitting = CACHED_VALUES / shape->nodes / rc_dde_substeps(timing);
  most = RC_MIN(most, RC_MAX(fitting / FEWEST, 1) * FEWEST);
  RC_SCOPED(rc_dde_batch_release) rc_dde_batch *batch = NULL;
  RC_TRY(rc_dde_batch_create(shape, timing, most, &batch));
  *score = (rc_dde_score){0};
  for (; first < feed->examples->count; first += most) {
    const int count = RC_MIN(most, feed->examples->count - first);
    for (int row = 0; row < count; row++)
      feed->targets[row] = load(feed, first + row, feed->inputs + (size_t)row * shape->inputs);
    rc_dde_batch_pass(batch, parameters, count, (rc_dde_inputs){.exact = feed->inputs},
                      feed->targets, score, NULL);
  }
  return RC_OK;
}

/* NULL stands for the identity. */
static void copy_weights(int rows, int columns, const double *weights, double *copy) {
  if (weights) memcpy(copy, weights, (size_t)rows * columns * sizeof *copy);
  for (size_t i = 0; !weights && i < (size_t)RC_MIN(rows, columns); i++) copy[i * columns + i] = 1;
}

rc_status rc_dde_test(const rc_dde_network *network, const rc_dde_timing *timing,
                      const rc_examples *examples, rc_dde_score *score) {
  enum { BATCH = 128 };
  RC_REQUIRE(network->regime == RC_DDE_FEED_FORWARD, RC_BAD_INPUT,
             "only a feed-forward network is tested on labelled examples");
  const int nodes = network->nodes;
  RC_SCOPED(rc_feed_release) rc_feed feed = {0};
  RC_SCOPED(rc_dde_parameters_release) rc_dde_parameters parameters = {0};
  RC_TRY(rc_feed_create(examples, network, BATCH, &feed));
  RC_TRY(rc_dde_parameters_create(network, &parameters));
  copy_weights(nodes, network->inputs, network->input_weights, parameters.input_weights);
  copy_weights(network->outputs, nodes, network->output_weights, parameters.output_weights);
  copy_weights(network->layers, nodes, network->biases, parameters.biases);
  copy_weights(1, network->outputs, network->output_bias, parameters.output_bias);
  for (size_t l = 1; l < (size_t)network->layers; l++)
    RC_TRY(rc_dde_unfold(&network->modulations[l], nodes, nodes,
                         parameters.hidden_weights + (l - 1) * nodes * nodes));
  RC_TRY(rc_feed_test(&feed, network, timing, &parameters, 0, BATCH, score));
  RC_REQUIRE(isfinite(score->loss), RC_FAILED, "the network's signal overflows on these examples");
  return RC_OK;
}
