/* The delay equation's map, run from the modulations as they are stored. It shares no arithmetic
 * with the reservoir's kernels, so their agreement is evidence for both. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/random.h"
#include "base/vectors.h"
#include "dde/compact.h"

enum { CLOSED_CYCLES = 2, CYCLES = 4 };

static bool is_closed(const rc_network *network, size_t cycle) {
  return cycle < CLOSED_CYCLES && !network->infers;
}

rc_status rc_dde_check_begin(rc_network *network, const rc_matrix_spec *spec, const double *state,
                             rc_dde_check *check) {
  const size_t nodes = network->nodes;
  *check = (rc_dde_check){.network = network};
  RC_ALLOCATE(check->states, (CYCLES + 1) * nodes);
  RC_ALLOCATE(check->inputs, (size_t)CYCLES * network->inputs);
  RC_ALLOCATE(check->sums, CYCLES * nodes);
  RC_ALLOCATE(check->row, nodes);
  rc_random random = rc_random_stream(spec->seed, spec->attempt, RC_DRAW_DDE, 0);
  memcpy(check->states, state, nodes * sizeof *state);
  for (int cycle = 0; cycle < CYCLES; cycle++) {
    double *input = check->inputs + (size_t)cycle * network->inputs,
           *next = check->states + (cycle + 1) * nodes;
    memcpy(next, next - nodes, nodes * sizeof *next);
    if (is_closed(network, cycle))
      rc_network_output(network, next, input);
    else
      for (int d = 0; d < network->inputs; d++) input[d] = rc_random_between(&random, -1, 1);
    rc_network_step(network, input, next);
  }
  return RC_OK;
}

enum { STRIP = 256 }; /* slots, whose states and sums stay in the first cache */

static inline const double *as_doubles(const rc_matrix_spec *spec, const char *heights, int first,
                                       int count, double *restrict room) {
  if (spec->weights != RC_WEIGHTS_INT8) return (const double *)heights + first;
  for (int i = 0; i < count; i++) room[i] = ((const int8_t *)heights)[first + i];
  return room;
}

/* Each slot hears the node `shift` behind it, and by the mirror the node as far ahead, whose height
 * is stored at that node's slot. */
RC_WIDEST_VECTORS static void add_strip(rc_dde_check *check, const rc_matrix_spec *spec, int shift,
                                        rc_span slots, const char *heights) {
  const int nodes = spec->nodes, end = slots.first + slots.count;
  const bool mirrored = spec->symmetric && shift > 0 && 2 * shift != nodes;
  _Alignas(64) double room[2][STRIP];
  for (int slot = slots.first, run; slot < end; slot += run) {
    const int behind = (slot + nodes - shift) % nodes, ahead = (slot + shift) % nodes;
    run = RC_MIN(end - slot, nodes - RC_MAX(behind, ahead));
    /* Stored results have these two terms in this order. */
    const bool swapped = mirrored && ahead < slot;
    const double *one = as_doubles(spec, heights, swapped ? ahead : slot, run, room[0]),
                 *two = mirrored ? as_doubles(spec, heights, swapped ? slot : ahead, run, room[1])
                                 : NULL;
    for (size_t cycle = 0; cycle < CYCLES; cycle++) {
      const double *x = check->states + cycle * nodes + (swapped ? ahead : behind),
                   *y = check->states + cycle * nodes + (swapped ? behind : ahead);
      double *restrict sums = check->sums + cycle * nodes + slot;
      if (two)
        for (int i = 0; i < run; i++) sums[i] = sums[i] + one[i] * x[i] + two[i] * y[i];
      else
        for (int i = 0; i < run; i++) sums[i] += one[i] * x[i];
    }
  }
}

void rc_dde_check_add_cyclic(rc_dde_check *check, const rc_matrix_spec *spec, rc_span shifts,
                             rc_span slots, const void *heights) {
  const size_t row_bytes = rc_weight_bytes(spec) * spec->nodes;
  for (int done = 0; done < slots.count; done += STRIP)
    for (int row = 0; row < shifts.count; row++)
      add_strip(check, spec, shifts.first + row,
                (rc_span){slots.first + done, RC_MIN(STRIP, slots.count - done)},
                (const char *)heights + row * row_bytes);
}

void rc_dde_check_add_taps(rc_dde_check *check, const rc_modulation *taps) {
  const int nodes = check->network->nodes;
  for (size_t cycle = 0; cycle < CYCLES; cycle++) {
    const double *previous = check->states + cycle * nodes;
    double *sums = check->sums + cycle * nodes;
    for (int delay = 1; delay < 2 * nodes; delay++)
      for (int64_t entry = taps->delay_ptr[delay - 1]; entry < taps->delay_ptr[delay]; entry++)
        sums[taps->slot[entry]] +=
            taps->height[entry] * previous[taps->slot[entry] + nodes - delay];
  }
}

static double fed_back(const rc_network *network, int component, const double *previous) {
  const double *readout = network->readout + (size_t)component * network->nodes;
  double output = 0;
  for (int j = 0; j < network->nodes; j++)
    output += readout[j] * previous[j] * (rc_is_read_squared(j) ? previous[j] : 1);
  return output;
}

double rc_dde_check_error(rc_dde_check *check, const rc_group *group) {
  const rc_network *network = check->network;
  const size_t nodes = network->nodes;
  group->sum(group, check->sums, CYCLES * nodes);
  double error = 0;
  for (size_t cycle = 0; cycle < CYCLES; cycle++) {
    const double *previous = check->states + cycle * nodes, *expected = previous + nodes;
    double *drive = memcpy(check->row, network->bias, nodes * sizeof(double));
    for (int d = 0; d < network->inputs; d++) {
      const double input = is_closed(network, cycle) ? fed_back(network, d, previous)
                                                     : check->inputs[cycle * network->inputs + d];
      for (size_t i = 0; i < nodes; i++) drive[i] += network->input_weights[d * nodes + i] * input;
    }
    for (size_t i = 0; i < nodes; i++) {
      const double x =
          (1 - network->leak) * previous[i] +
          network->leak * tanh(drive[i] + network->gain * check->sums[cycle * nodes + i]);
      const double difference = fabs(x - expected[i]);
      if (difference > error || isnan(difference)) error = difference;
    }
  }
  return error;
}

void rc_dde_check_release(rc_dde_check *check) {
  free(check->states);
  free(check->inputs);
  free(check->sums);
  free(check->row);
  *check = (rc_dde_check){0};
}
