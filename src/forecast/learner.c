#include "forecast/learner.h"

#include <cblas.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "kernels/kernel.h"

enum { FEWEST_NODES = 100, MOST_NODES = 400, LINKS = 8, MOST_LAGS = 48, MOST_LAG_TERMS = 144 };
/* Larger features feel the ridge less, so a large ridge leaves a linear model. */
static const double LAG_WEIGHT = 2, CONSTANT = 10;
/* A reservoir with memory can fit its own past, and is unstable under the smallest ridges. */
static const double INSTANT_RIDGES[RC_RIDGES] = {1e-22, 1e-19, 1e-16, 1e-13, 1e-10,
                                                 1e-7,  1e-4,  1e-1,  1e2},
                    MEMORY_RIDGES[RC_RIDGES] = {1e-13, 1e-10, 1e-7, 1e-5, 1e-3, 3e-2, 1, 30, 1e3};

static rc_status draw_network(rc_learner *learner, int draw) {
  const rc_history *record = learner->record;
  const rc_design *design = &learner->design;
  const int nodes = RC_MAX(FEWEST_NODES, RC_MIN(MOST_NODES, record->rows / 2));
  /* The same drive on a node, however many columns there are. */
  const double input_scale = design->input_scale * sqrt(3.0 / record->dimension);
  const rc_network_spec spec = {
      .matrix = {.seed = 1,
                 .attempt = draw,
                 .nodes = nodes,
                 .density = design->spectral_radius > 0 ? (double)LINKS / nodes : 0,
                 .weights = RC_WEIGHTS_FLOAT64},
      .inputs = record->dimension,
      .input_scale = input_scale,
      .leak = design->leak};
  RC_TRY(rc_network_draw(&spec, rc_group_alone(), &learner->network));
  /* The circular law gives the radius well enough, and at no cost. */
  learner->network.gain = design->spectral_radius / sqrt(LINKS / 3.0);
  rc_network_set_label(&learner->network, design->bias / input_scale);
  return RC_OK;
}

static double input_at(const rc_learner *learner, const double *row, int i) {
  if (!learner->design.sees_changes) return row[i];
  return (row[i] - row[i - learner->record->dimension]) / learner->record->extents[i].change;
}

static void feed(rc_learner *learner, const double *row) {
  for (int i = 0; i < learner->record->dimension; i++)
    learner->input[i] = input_at(learner, row, i);
  rc_network_step(&learner->network, learner->input, learner->state);
}

/* `row` was the last to be fed, and the earlier ones lie before it. */
static void find_features(const rc_learner *learner, const double *row, double *features) {
  const int dimension = learner->record->dimension;
  rc_kernel_features(learner->network.nodes, learner->state, features);
  features += learner->network.nodes;
  for (int lag = 0; lag < learner->lags; lag++, row -= dimension)
    for (int i = 0; i < dimension; i++) *features++ = LAG_WEIGHT * input_at(learner, row, i);
  *features = CONSTANT;
}

static double *origin_state(const rc_learner *learner, int origin) {
  return learner->origin_states + (size_t)origin * learner->network.nodes;
}

/* Gives the features and the targets of the rows from `first` on. */
static void drive(rc_learner *learner, int first, double *features, double *changes) {
  const rc_history *record = learner->record;
  for (int next = 1 + learner->design.sees_changes, origin = 0; next <= record->rows; next++) {
    const double *row = rc_history_row(record, next - 1);
    feed(learner, row);
    if (next == rc_history_origin(record, origin))
      cblas_dcopy(learner->network.nodes, learner->state, 1, origin_state(learner, origin++), 1);
    if (next < first || next == record->rows) continue;
    find_features(learner, row, features + (size_t)(next - first) * learner->width);
    for (int i = 0; i < record->dimension; i++) *changes++ = row[record->dimension + i] - row[i];
  }
}

static rc_status fit_readouts(rc_learner *learner) {
  const rc_history *record = learner->record;
  const bool remembers = learner->design.spectral_radius > 0;
  const int first = remembers ? record->washout : 1, rows = record->rows - first;
  const size_t dimension = record->dimension;
  RC_AUTO double *features = NULL, *changes = NULL;
  RC_AUTO rc_span *blocks = NULL;
  RC_ALLOCATE(features, (size_t)rows * learner->width);
  RC_ALLOCATE(changes, rows * dimension);
  RC_ALLOCATE(blocks, record->blocks + 1);
  for (int b = 0; b < record->blocks; b++) {
    const int start = rc_history_block_start(record, b);
    blocks[b] = (rc_span){start - first, rc_history_block_start(record, b + 1) - start};
  }
  drive(learner, first, features, changes);
  RC_TRY(rc_ridge_path_create(features, rows, learner->width, changes, record->dimension,
                              &learner->path));
  for (int k = 0; k < RC_RIDGES; k++) {
    rc_readout *readout = &learner->readouts[k];
    readout->learner = learner;
    readout->ridge = (remembers ? MEMORY_RIDGES : INSTANT_RIDGES)[k];
    RC_ALLOCATE(readout->weights, (record->blocks + 1) * dimension * learner->width);
    RC_ALLOCATE(readout->errors, record->rows * dimension);
    RC_TRY(rc_ridge_path_solve(&learner->path, readout->ridge, blocks, record->blocks + 1,
                               readout->weights, readout->errors + first * dimension));
    readout->freedom = rc_ridge_path_freedom(&learner->path, readout->ridge);
    const double *scored = readout->errors + record->washout * dimension;
    const int count = (record->rows - record->washout) * record->dimension;
    readout->variance = cblas_ddot(count, scored, 1, scored, 1) / count;
  }
  rc_ridge_path_trim(&learner->path);
  return RC_OK;
}

rc_status rc_learner_train(const rc_history *record, rc_design design, int draw,
                           rc_learner *learner) {
  const int dimension = record->dimension;
  const int most_lags = RC_MIN(RC_MIN(MOST_LAGS, record->washout - 1), MOST_LAG_TERMS / dimension);
  *learner = (rc_learner){
      .record = record, .design = design, .lags = design.has_lags ? RC_MAX(1, most_lags) : 1};
  RC_TRY(rc_poll_call(NULL));
  RC_TRY(draw_network(learner, draw));
  const size_t nodes = learner->network.nodes;
  learner->width = learner->network.nodes + learner->lags * dimension + 1;
  RC_ALLOCATE(learner->origin_states, (record->origins + 1) * nodes);
  RC_ALLOCATE(learner->state, nodes);
  RC_ALLOCATE(learner->input, dimension);
  RC_ALLOCATE(learner->features, learner->width);
  return fit_readouts(learner);
}

void rc_learner_release(rc_learner *learner) {
  rc_network_release(&learner->network);
  rc_ridge_path_release(&learner->path);
  free(learner->origin_states);
  free(learner->state);
  free(learner->input);
  free(learner->features);
  for (int k = 0; k < RC_RIDGES; k++) {
    free(learner->readouts[k].weights);
    free(learner->readouts[k].errors);
  }
  *learner = (rc_learner){0};
}

/* Returns the weights that go with the origin. */
static const double *start_at(const rc_readout *readout, int origin) {
  const rc_learner *learner = readout->learner;
  const size_t block = rc_history_block_of(learner->record, origin);
  cblas_dcopy(learner->network.nodes, origin_state(learner, origin), 1, learner->state, 1);
  return readout->weights + block * learner->record->dimension * learner->width;
}

static void predict(const rc_learner *learner, const double *weights, const double *row,
                    double *next) {
  find_features(learner, row, learner->features);
  for (int i = 0; i < learner->record->dimension; i++, weights += learner->width)
    next[i] = row[i] + cblas_ddot(learner->width, weights, 1, learner->features, 1);
}

rc_status rc_readout_run(const rc_readout *readout, int origin, int steps, double *forecast) {
  rc_learner *learner = readout->learner;
  const rc_history *record = learner->record;
  const size_t dimension = record->dimension, past = learner->lags + 1, size = steps * dimension;
  const double *weights = start_at(readout, origin);
  RC_AUTO double *path = NULL;
  RC_RESIZE(path, past * dimension + size);
  memcpy(path, rc_history_row(record, rc_history_origin(record, origin) - (int)past),
         past * dimension * sizeof *path);
  size_t kept = 0;
  for (int step = 0; step < steps; step++, kept += dimension) {
    if (step % 1024 == 0) RC_TRY(rc_poll_call(NULL));
    double *next = path + past * dimension + kept;
    predict(learner, weights, next - dimension, next);
    if (rc_history_rules_out(record, next, step)) break;
    feed(learner, next);
  }
  memcpy(forecast, path + past * dimension, kept * sizeof *path);
  while (kept < size) forecast[kept++] = NAN;
  return RC_OK;
}

void rc_readout_follow(const rc_readout *readout, int origin, int rows, double *forecast,
                       double *variances) {
  rc_learner *learner = readout->learner;
  const rc_history *record = learner->record;
  const double *weights = start_at(readout, origin);
  const double *row = rc_history_row(record, rc_history_origin(record, origin) - 1);
  for (int t = 0; t < rows; t++, row += record->dimension, forecast += record->dimension) {
    if (t > 0) feed(learner, row);
    predict(learner, weights, row, forecast);
    variances[t] = readout->variance *
                   (1 + rc_ridge_path_leverage(&learner->path, readout->ridge, learner->features));
  }
}
