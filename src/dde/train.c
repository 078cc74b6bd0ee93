/* Mini-batch AdamW with a warm-up and a linear fall of the rate. */
#include "dde/train.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/random.h"
#include "base/vectors.h"

enum { DRAW_SPLIT, DRAW_DELAYS, DRAW_WEIGHTS, DRAW_NOISE, DRAW_EPOCHS };
/* Each example's noise is a random window of one pool: fresh numbers would cost more than the
 * gradient does. */
enum { NOISE_WINDOWS = 1 << 14 };
enum { USUAL_EPOCHS = 20, FEWEST_UPDATES = 2000 };

typedef struct {
  const rc_dde_recipe *recipe;
  const rc_dde_keeper *keeper;
  rc_dde_network *network;
  rc_dde_history *history;
  rc_feed feed;
  int training_count, batch; /* the validation examples follow in the feed's order */
  rc_dde_parameters parameters, gradient, mean, square;
  bool *has_delay;
  double *noise;
  rc_random random;
  int64_t update, updates;
  int epoch, place; /* from 0; the next example is at this place in the order */
  char *state;      /* for the keeper */
} trainer;

rc_dde_recipe rc_dde_default_recipe(bool images) {
  return (rc_dde_recipe){.nodes = 100,
                         .layers = 2,
                         .activation = RC_DDE_SIN,
                         .input_activation = RC_DDE_HALF_PI_TANH,
                         .timing = {RC_DDE_CONTINUOUS, .alpha = 1, .theta = 0.5},
                         .batch = 128,
                         .rate = images ? 0.0015 : 0.01,
                         .decay = images ? 0.3 : 0.05,
                         .noise = images ? 0.4 : 0,
                         .validation = 0.1,
                         .seed = 1};
}

void rc_dde_history_release(rc_dde_history *history) {
  free(history->epochs);
  *history = (rc_dde_history){0};
}

static void release_trainer(trainer *t) {
  rc_feed_release(&t->feed);
  rc_dde_parameters_release(&t->parameters);
  rc_dde_parameters_release(&t->gradient);
  rc_dde_parameters_release(&t->mean);
  rc_dde_parameters_release(&t->square);
  free(t->has_delay);
  free(t->noise);
  free(t->state);
}

static rc_random stream(const trainer *t, int part) {
  return rc_random_stream(t->recipe->seed, 0, RC_DRAW_DDE, part);
}

static void shuffle(rc_random *random, int count, int *items) {
  for (int i = count - 1; i > 0; i--) {
    const int other = (int)rc_random_below(random, i + 1), item = items[i];
    items[i] = items[other];
    items[other] = item;
  }
}

static rc_status shape_network(const rc_dde_recipe *recipe, const rc_examples *examples,
                               rc_dde_network *network) {
  *network = (rc_dde_network){.regime = RC_DDE_FEED_FORWARD,
                              .nodes = recipe->nodes,
                              .layers = recipe->layers,
                              .inputs = examples->inputs,
                              .timing = recipe->timing,
                              .activation = recipe->activation,
                              .input_activation = recipe->input_activation,
                              .softmax = true,
                              .leak = 1};
  network->timing.substeps = 0;
  RC_TRY(rc_dde_timing_check(&recipe->timing));
  RC_TRY(rc_examples_classes(examples, &network->classes, &network->outputs));
  return rc_dde_network_allocate(network);
}

static rc_status split_examples(trainer *t, const rc_examples *examples) {
  const double share = t->recipe->validation;
  t->training_count = examples->count - (int)fmax(round(share * examples->count), share > 0);
  RC_REQUIRE(t->training_count > 1, RC_BAD_INPUT,
             "the validation split leaves fewer than two examples to train on");
  t->batch = RC_MIN(t->recipe->batch, t->training_count);
  RC_TRY(rc_feed_create(examples, t->network, t->batch, &t->feed));
  rc_random random = stream(t, DRAW_SPLIT);
  shuffle(&random, examples->count, t->feed.order);
  return rc_feed_standardise(&t->feed, t->training_count);
}

static rc_status draw_delays(trainer *t) {
  const int possible = 2 * t->network->nodes - 1;
  int wanted = t->recipe->delays ? t->recipe->delays : possible;
  RC_REQUIRE(wanted <= possible, RC_BAD_INPUT, "%d nodes have at most %d delays, not %d",
             t->network->nodes, possible, wanted);
  RC_ALLOCATE(t->has_delay, possible + 1);
  rc_random random = stream(t, DRAW_DELAYS);
  for (int n = possible; n > 0; n--) {
    t->has_delay[n] = (int)rc_random_below(&random, n) < wanted;
    wanted -= t->has_delay[n];
  }
  return RC_OK;
}

static void clear_absent_delays(const trainer *t, double *hidden_weights) {
  const int nodes = t->network->nodes;
  for (int l = 1; t->recipe->delays && l < t->network->layers; l++)
    for (int i = 0; i < nodes; i++)
      for (int j = 0; j < nodes; j++) *hidden_weights++ *= t->has_delay[nodes + i - j];
}

/* Weights that read the signal are measured in this unit, because x scales as 1 / alpha. */
static double signal_weight_unit(const trainer *t) {
  return t->recipe->timing.alpha;
}

static void draw_weights(trainer *t) {
  const int nodes = t->network->nodes;
  const double sources = t->recipe->delays ? (t->recipe->delays + 1) / 2.0 : nodes;
  rc_dde_parameters *p = &t->parameters;
  rc_random random = stream(t, DRAW_WEIGHTS);
  for (double *weight = p->values; weight < p->biases; weight++) {
    const double radius = weight < p->hidden_weights   ? sqrt(1.0 / t->network->inputs)
                          : weight < p->output_weights ? signal_weight_unit(t) * sqrt(3 / sources)
                                                       : signal_weight_unit(t) * sqrt(3.0 / nodes);
    *weight = rc_random_between(&random, -radius, radius);
  }
  clear_absent_delays(t, p->hidden_weights);
}

static rc_status draw_noise(trainer *t) {
  const int count = NOISE_WINDOWS + t->network->inputs;
  RC_ALLOCATE(t->noise, count);
  rc_random random = stream(t, DRAW_NOISE);
  for (int i = 0; i < count; i++) t->noise[i] = t->recipe->noise * rc_random_gaussian(&random);
  return RC_OK;
}

static rc_status prepare(trainer *t, const rc_examples *examples) {
  RC_TRY(shape_network(t->recipe, examples, t->network));
  rc_dde_parameters *const vectors[] = {&t->parameters, &t->gradient, &t->mean, &t->square};
  for (int i = 0; i < RC_COUNT(vectors); i++)
    RC_TRY(rc_dde_parameters_create(t->network, vectors[i]));
  RC_TRY(draw_delays(t));
  RC_TRY(split_examples(t, examples));
  draw_weights(t);
  t->random = stream(t, DRAW_EPOCHS);
  return draw_noise(t);
}

/* Moves the parameters from `first` to `end`, whose natural size is `unit`. */
RC_WIDEST_VECTORS static void adam(trainer *t, size_t first, size_t end, double unit,
                                   double decay) {
  const double beta1 = 0.9, beta2 = 0.999, warm_up = 0.05, step = (double)t->update;
  const double done = (step - 0.5) / (double)t->updates;
  const double rate = t->recipe->rate * fmin(done / warm_up, (1 - done) / (1 - warm_up));
  const double stride = unit * rate * sqrt(1 - pow(beta2, step)) / (1 - pow(beta1, step));
  const double kept = 1 - rate * decay, floor = 1e-8 / unit;
  double *restrict values = t->parameters.values, *restrict mean = t->mean.values;
  double *restrict square = t->square.values;
  const double *restrict gradient = t->gradient.values;
  for (size_t i = first; i < end; i++) {
    mean[i] = beta1 * mean[i] + (1 - beta1) * gradient[i];
    square[i] = beta2 * square[i] + (1 - beta2) * gradient[i] * gradient[i];
    values[i] = kept * values[i] - stride * mean[i] / (sqrt(square[i]) + floor);
  }
}

static void descend(trainer *t) {
  const rc_dde_parameters *p = &t->parameters;
  const size_t input_count = p->hidden_weights - p->values;
  t->update++;
  clear_absent_delays(t, t->gradient.hidden_weights);
  adam(t, 0, input_count, 1, t->recipe->decay);
  adam(t, input_count, p->weight_count, signal_weight_unit(t), t->recipe->decay);
  adam(t, p->weight_count, p->count, 1, 0);
}

/* Most of the learning needs only the rough shape of a slot; the last tenth adapts to the rest. */
static rc_dde_timing timing_of_epoch(const trainer *t, int epoch, int epochs) {
  rc_dde_timing timing = t->recipe->timing;
  const int coarse = (int)fmin(fmax(2, ceil(2 * timing.alpha * timing.theta)), 16);
  if (!timing.substeps) timing.substeps = 10 * epoch > 9 * epochs ? 4 * coarse : coarse;
  return timing;
}

typedef enum { MEASURE, PACK, UNPACK } transfer;

/* All that changes during a training; `prepare` makes the rest again. */
static size_t transfer_state(trainer *t, transfer way) {
  const size_t vector = t->parameters.count * sizeof(double);
  const struct {
    void *address;
    size_t bytes;
  } parts[] = {{&t->update, sizeof t->update},
               {&t->epoch, sizeof t->epoch},
               {&t->place, sizeof t->place},
               {&t->random, sizeof t->random},
               {t->parameters.values, vector},
               {t->mean.values, vector},
               {t->square.values, vector},
               {t->feed.order, t->training_count * sizeof *t->feed.order},
               {t->history->epochs, t->history->epoch_count * sizeof *t->history->epochs}};
  size_t at = 0;
  for (int i = 0; i < RC_COUNT(parts); at += parts[i++].bytes) {
    if (way == PACK) memcpy(t->state + at, parts[i].address, parts[i].bytes);
    if (way == UNPACK) memcpy(parts[i].address, t->state + at, parts[i].bytes);
  }
  return at;
}

static rc_status restore_state(trainer *t) {
  RC_ALLOCATE(t->state, transfer_state(t, MEASURE));
  RC_TRY(t->keeper->restore(t->keeper->context, t->state, transfer_state(t, PACK)));
  transfer_state(t, UNPACK);
  return RC_OK;
}

static rc_status save_state_if_due(trainer *t) {
  if (!t->keeper || !t->keeper->is_due(t->keeper->context)) return RC_OK;
  return t->keeper->save(t->keeper->context, t->state, transfer_state(t, PACK));
}

static rc_status run_epoch(trainer *t, rc_dde_epoch *epoch) {
  const rc_dde_timing timing = timing_of_epoch(t, epoch->epoch, epoch->epochs);
  epoch->substeps = rc_dde_substeps(&timing);
  RC_SCOPED(rc_dde_batch_release) rc_dde_batch *batch = NULL;
  RC_TRY(rc_dde_batch_create(t->network, &timing, t->batch, &batch));
  if (t->place == 0) shuffle(&t->random, t->training_count, t->feed.order);
  while (t->place < t->training_count) {
    const int count = RC_MIN(t->batch, t->training_count - t->place);
    for (int row = 0; row < count; row++)
      rc_feed_load_noisy(&t->feed, t->place + row, row,
                         t->noise + rc_random_below(&t->random, NOISE_WINDOWS));
    rc_dde_batch_pass(batch, &t->parameters, count, (rc_dde_inputs){.rounded = t->feed.noisy},
                      t->feed.targets, &epoch->training, &t->gradient);
    RC_REQUIRE(isfinite(epoch->training.loss), RC_FAILED,
               "the training diverged in epoch %d; lower the rate", epoch->epoch);
    descend(t);
    t->place += count;
    RC_TRY(save_state_if_due(t));
  }
  return rc_feed_test(&t->feed, t->network, &timing, &t->parameters, t->training_count, t->batch,
                      &epoch->validation);
}

static rc_status fold_parameters(trainer *t) {
  rc_dde_network *network = t->network;
  const rc_dde_parameters *p = &t->parameters;
  const size_t nodes = network->nodes;
  rc_feed_absorb(&t->feed, network->nodes, &t->parameters);
  RC_ALLOCATE(network->input_weights, nodes * network->inputs);
  RC_ALLOCATE(network->output_weights, nodes * network->outputs);
  memcpy(network->input_weights, p->input_weights, nodes * network->inputs * sizeof(double));
  memcpy(network->output_weights, p->output_weights, nodes * network->outputs * sizeof(double));
  memcpy(network->biases, p->biases, nodes * network->layers * sizeof(double));
  memcpy(network->output_bias, p->output_bias, network->outputs * sizeof(double));
  RC_TRY(rc_modulation_create(network->nodes, 0, 0, &network->modulations[0]));
  for (int l = 1; l < network->layers; l++)
    RC_TRY(rc_dde_fold(network->nodes, network->nodes, network->nodes,
                       p->hidden_weights + (l - 1) * nodes * nodes, &network->modulations[l]));
  return RC_OK;
}

rc_status rc_dde_train(const rc_dde_recipe *recipe, const rc_examples *examples,
                       const rc_dde_keeper *keeper, void (*progress)(const rc_dde_epoch *epoch),
                       rc_dde_network *network, rc_dde_history *history) {
  RC_SCOPED(release_trainer)
  trainer t = {.recipe = recipe, .keeper = keeper, .network = network, .history = history};
  RC_TRY(prepare(&t, examples));
  const int batches = (t.training_count + t.batch - 1) / t.batch;
  const int epochs =
      recipe->epochs ? recipe->epochs : RC_MAX(USUAL_EPOCHS, FEWEST_UPDATES / batches);
  t.updates = (int64_t)epochs * batches;
  RC_ALLOCATE(history->epochs, epochs);
  history->epoch_count = epochs;
  for (int e = 0; e < epochs; e++)
    history->epochs[e] = (rc_dde_epoch){.epoch = e + 1, .epochs = epochs};
  if (keeper) RC_TRY(restore_state(&t));
  for (; t.epoch < epochs; t.epoch++, t.place = 0) {
    RC_TRY(run_epoch(&t, &history->epochs[t.epoch]));
    if (progress) progress(&history->epochs[t.epoch]);
  }
  RC_TRY(rc_feed_test(&t.feed, network, &network->timing, &t.parameters, t.training_count, t.batch,
                      &history->validation));
  return fold_parameters(&t);
}
