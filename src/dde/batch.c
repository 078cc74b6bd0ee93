/* A mini-batch forwards through the cycles, and its gradient backwards. Examples lie side by side
 * in the last axis, so that every loop over time is vectorised across them. */
#include "dde/batch.h"

#include <cblas.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/vectors.h"
#include "dde/stepper.h"

struct rc_dde_batch {
  const rc_dde_network *shape;
  rc_stepper stepper;
  int count;                /* examples in this pass */
  double *signals, *slopes; /* x and f'(s) of each cycle; layer 1's slopes have one point */
  double *forcing, *spare;  /* one cycle each */
  double *scores, *carry;
  float *by_input, *by_example; /* a row for each node, of the input layer in single precision */
};

rc_status rc_dde_parameters_create(const rc_dde_network *shape, rc_dde_parameters *parameters) {
  const size_t nodes = shape->nodes, layers = shape->layers, inputs = shape->inputs;
  const size_t weight_count = nodes * (inputs + (layers - 1) * nodes + shape->outputs);
  *parameters = (rc_dde_parameters){.count = weight_count + layers * nodes + shape->outputs,
                                    .weight_count = weight_count};
  RC_REQUIRE(parameters->count <= RC_DDE_MAX_VALUES / 4, RC_BAD_INPUT,
             "a classifier has at most %d parameters, and this one has %zu", RC_DDE_MAX_VALUES / 4,
             parameters->count);
  RC_ALLOCATE(parameters->values, parameters->count);
  parameters->input_weights = parameters->values;
  parameters->hidden_weights = parameters->input_weights + nodes * inputs;
  parameters->output_weights = parameters->hidden_weights + (layers - 1) * nodes * nodes;
  parameters->biases = parameters->values + weight_count;
  parameters->output_bias = parameters->biases + layers * nodes;
  return RC_OK;
}

void rc_dde_parameters_release(rc_dde_parameters *parameters) {
  free(parameters->values);
  *parameters = (rc_dde_parameters){0};
}

rc_status rc_dde_batch_create(const rc_dde_network *shape, const rc_dde_timing *timing, int most,
                              rc_dde_batch **batch) {
  RC_TRY(rc_dde_timing_check(timing));
  RC_REQUIRE(timing->scheme != RC_DDE_RAMP, RC_BAD_INPUT,
             "ramp and hold equals the map limit, so train and test it as the scheme 'limit'");
  RC_ALLOCATE(*batch, 1);
  rc_dde_batch *made = *batch;
  made->shape = shape;
  made->stepper = rc_stepper_for(timing);
  const size_t cycle = (size_t)shape->nodes * made->stepper.points * most;
  RC_REQUIRE(cycle * shape->layers <= RC_DDE_MAX_VALUES / 2 &&
                 (size_t)most * RC_MAX(shape->inputs, shape->outputs) <= RC_DDE_MAX_VALUES,
             RC_BAD_INPUT, "a batch would take over 2 GiB; use fewer examples or substeps");
  RC_ALLOCATE(made->signals, cycle * shape->layers);
  RC_ALLOCATE(made->slopes, cycle * shape->layers);
  RC_ALLOCATE(made->forcing, cycle);
  RC_ALLOCATE(made->spare, cycle);
  RC_ALLOCATE(made->scores, (size_t)shape->outputs * most);
  RC_ALLOCATE(made->carry, most);
  RC_ALLOCATE(made->by_input, (size_t)shape->nodes * shape->inputs);
  RC_ALLOCATE(made->by_example, (size_t)shape->nodes * most);
  return RC_OK;
}

void rc_dde_batch_release(rc_dde_batch **batch) {
  if (!*batch) return;
  void *const owned[] = {(*batch)->signals,  (*batch)->slopes,    (*batch)->forcing,
                         (*batch)->spare,    (*batch)->scores,    (*batch)->carry,
                         (*batch)->by_input, (*batch)->by_example};
  for (int i = 0; i < RC_COUNT(owned); i++) free(owned[i]);
  free(*batch);
  *batch = NULL;
}

/* The values in one slot of a signal. */
static int slot_size(const rc_dde_batch *batch) {
  return batch->stepper.points * batch->count;
}

static size_t cycle_size(const rc_dde_batch *batch) {
  return (size_t)batch->shape->nodes * slot_size(batch);
}

/* The first node of the last layer; the others follow a slot apart. */
static const double *last_nodes(const rc_dde_batch *batch) {
  return batch->signals + (batch->shape->layers - 1) * cycle_size(batch) + slot_size(batch) -
         batch->count;
}

RC_WIDEST_VECTORS static void fill_rows(int rows, int columns, const double *values,
                                        double *matrix) {
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++) *matrix++ = values[i];
}

static void sum_rows(int rows, int columns, const double *matrix, double *sums) {
  const double one = 1;
  for (int i = 0; i < rows; i++)
    sums[i] = cblas_ddot(columns, matrix + (size_t)i * columns, 1, &one, 0);
}

RC_WIDEST_VECTORS static void multiply_each(size_t count, const double *restrict factors,
                                            double *restrict values) {
  for (size_t i = 0; i < count; i++) values[i] *= factors[i];
}

RC_WIDEST_VECTORS static void narrow(size_t count, const double *from, float *to) {
  for (size_t i = 0; i < count; i++) to[i] = (float)from[i];
}

RC_WIDEST_VECTORS static void widen(size_t count, const float *from, double *to) {
  for (size_t i = 0; i < count; i++) to[i] = from[i];
}

/* forcing += weights inputs' */
static void weigh_inputs(rc_dde_batch *batch, const double *weights, rc_dde_inputs inputs) {
  const int nodes = batch->shape->nodes, count = batch->count, width = batch->shape->inputs;
  if (inputs.exact) {
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, nodes, count, width, 1, weights, width,
                inputs.exact, width, 1, batch->forcing, count);
    return;
  }
  narrow((size_t)nodes * width, weights, batch->by_input);
  narrow((size_t)nodes * count, batch->forcing, batch->by_example);
  cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, nodes, count, width, 1, batch->by_input,
              width, inputs.rounded, width, 1, batch->by_example, count);
  widen((size_t)nodes * count, batch->by_example, batch->forcing);
}

/* by_weights = delta inputs */
static void unweigh_inputs(rc_dde_batch *batch, const double *delta, rc_dde_inputs inputs,
                           double *by_weights) {
  const int nodes = batch->shape->nodes, count = batch->count, width = batch->shape->inputs;
  if (inputs.exact) {
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, nodes, width, count, 1, delta, count,
                inputs.exact, width, 0, by_weights, width);
    return;
  }
  narrow((size_t)nodes * count, delta, batch->by_example);
  cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, nodes, width, count, 1, batch->by_example,
              count, inputs.rounded, width, 0, batch->by_input, width);
  widen((size_t)nodes * width, batch->by_input, by_weights);
}

static void input_cycle(rc_dde_batch *batch, const rc_dde_parameters *parameters,
                        rc_dde_inputs inputs, bool with_slopes) {
  const rc_dde_network *shape = batch->shape;
  const int nodes = shape->nodes, count = batch->count;
  const size_t size = (size_t)nodes * count;
  fill_rows(nodes, count, parameters->biases, batch->forcing);
  weigh_inputs(batch, parameters->input_weights, inputs);
  rc_dde_activate(shape->input_activation, size, batch->forcing, with_slopes ? batch->spare : NULL);
  rc_dde_activate(shape->activation, size, batch->forcing, with_slopes ? batch->slopes : NULL);
  if (with_slopes) multiply_each(size, batch->spare, batch->slopes);
  fill_rows(1, count, &shape->state[nodes - 1], batch->carry);
  rc_stepper_advance(&batch->stepper, nodes, count, batch->carry, batch->forcing, true,
                     batch->signals);
}

static void hidden_cycle(rc_dde_batch *batch, const rc_dde_parameters *parameters, size_t layer,
                         bool with_slopes) {
  const int nodes = batch->shape->nodes, slot = slot_size(batch);
  const size_t cycle = cycle_size(batch);
  double *signal = batch->signals + layer * cycle;
  fill_rows(nodes, slot, parameters->biases + layer * nodes, batch->forcing);
  cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, nodes, slot, nodes, 1,
              parameters->hidden_weights + (layer - 1) * nodes * nodes, nodes, signal - cycle, slot,
              1, batch->forcing, slot);
  rc_dde_activate(batch->shape->activation, cycle, batch->forcing,
                  with_slopes ? batch->slopes + layer * cycle : NULL);
  rc_stepper_advance(&batch->stepper, nodes, batch->count, signal - batch->count, batch->forcing,
                     false, signal);
}

/* Leaves the derivatives of the mean loss in place of the scores. */
static void classify(rc_dde_batch *batch, const rc_dde_parameters *parameters, const int *classes,
                     rc_dde_score *score) {
  const int nodes = batch->shape->nodes, outputs = batch->shape->outputs, count = batch->count;
  fill_rows(outputs, count, parameters->output_bias, batch->scores);
  cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, outputs, count, nodes, 1,
              parameters->output_weights, nodes, last_nodes(batch), slot_size(batch), 1,
              batch->scores, count);
  for (int b = 0; b < count; b++) {
    double *chances = batch->scores + b, *right = chances + (size_t)classes[b] * count;
    rc_dde_softmax(outputs, count, chances);
    score->correct += (int)cblas_idamax(outputs, chances, count) == classes[b];
    score->loss -= log(*right + DBL_MIN);
    *right -= 1;
  }
  score->count += count;
  cblas_dscal(outputs * count, 1.0 / count, batch->scores, 1);
}

/* The functions below keep the derivatives by the current cycle's signal in batch->forcing. */
static void reverse_output(rc_dde_batch *batch, const rc_dde_parameters *parameters,
                           rc_dde_parameters *gradient) {
  const int nodes = batch->shape->nodes, outputs = batch->shape->outputs, count = batch->count;
  const int slot = slot_size(batch);
  cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, outputs, nodes, count, 1, batch->scores,
              count, last_nodes(batch), slot, 0, gradient->output_weights, nodes);
  sum_rows(outputs, count, batch->scores, gradient->output_bias);
  memset(batch->forcing, 0, cycle_size(batch) * sizeof(double));
  memset(batch->carry, 0, count * sizeof(double));
  cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, nodes, count, outputs, 1,
              parameters->output_weights, nodes, batch->scores, count, 0,
              batch->forcing + slot - count, slot);
}

static void reverse_hidden(rc_dde_batch *batch, const rc_dde_parameters *parameters, size_t layer,
                           rc_dde_parameters *gradient) {
  const int nodes = batch->shape->nodes, slot = slot_size(batch);
  const size_t cycle = cycle_size(batch), matrix = (layer - 1) * nodes * nodes;
  double *delta = batch->forcing;
  rc_stepper_reverse(&batch->stepper, nodes, batch->count, batch->carry, delta);
  multiply_each(cycle, batch->slopes + layer * cycle, delta);
  sum_rows(nodes, slot, delta, gradient->biases + layer * nodes);
  cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, nodes, nodes, slot, 1, delta, slot,
              batch->signals + (layer - 1) * cycle, slot, 0, gradient->hidden_weights + matrix,
              nodes);
  cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, nodes, slot, nodes, 1,
              parameters->hidden_weights + matrix, nodes, delta, slot, 0, batch->spare, slot);
  batch->forcing = batch->spare;
  batch->spare = delta;
}

static void reverse_input(rc_dde_batch *batch, rc_dde_inputs inputs, rc_dde_parameters *gradient) {
  const int nodes = batch->shape->nodes, count = batch->count;
  rc_stepper_reverse(&batch->stepper, nodes, count, batch->carry, batch->forcing);
  double *delta = memset(batch->spare, 0, (size_t)nodes * count * sizeof(double));
  const double *point = batch->forcing;
  for (size_t i = 0; i < (size_t)nodes; i++)
    for (int j = 0; j < batch->stepper.points; j++, point += count)
      cblas_daxpy(count, 1, point, 1, delta + i * count, 1);
  multiply_each((size_t)nodes * count, batch->slopes, delta);
  sum_rows(nodes, count, delta, gradient->biases);
  unweigh_inputs(batch, delta, inputs, gradient->input_weights);
}

void rc_dde_batch_pass(rc_dde_batch *batch, const rc_dde_parameters *parameters, int count,
                       rc_dde_inputs inputs, const int *classes, rc_dde_score *score,
                       rc_dde_parameters *gradient) {
  const int layers = batch->shape->layers;
  batch->count = count;
  input_cycle(batch, parameters, inputs, gradient);
  for (int l = 1; l < layers; l++) hidden_cycle(batch, parameters, l, gradient);
  classify(batch, parameters, classes, score);
  if (!gradient) return;
  reverse_output(batch, parameters, gradient);
  for (int l = layers - 1; l > 0; l--) reverse_hidden(batch, parameters, l, gradient);
  reverse_input(batch, inputs, gradient);
}
