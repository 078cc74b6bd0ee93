#include "replica/attempt.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

const struct rc_reason_words rc_reasons[RC_REASONS] = {
    [RC_REASON_NONE] = {"none", "proficient"},
    [RC_REASON_DEVIATION] = {"deviation", "missed the attractor"},
    [RC_REASON_VALID_TIME] = {"valid_time", "lost the true orbit too soon"},
    [RC_REASON_ZERO_RADIUS] = {"zero_radius", "drew a matrix of spectral radius zero"},
    [RC_REASON_SINGULAR] = {"singular", "had a singular regression"},
    [RC_REASON_ORBIT] = {"orbit", "drew a true orbit that left the attractor"},
    [RC_REASON_TARGET_ERROR] = {"target_error", "missed the targets"},
};

static size_t network_values(const rc_experiment *experiment) {
  const size_t nodes = experiment->settings.reservoir.nodes,
               width = experiment->dimension + experiment->targets;
  return rc_output_count(experiment) * nodes +
         experiment->settings.task_count * (nodes + 2 * width);
}

size_t rc_attempt_bytes(const rc_experiment *experiment) {
  const rc_wanted wanted = rc_wanted_of(experiment, 0, false);
  return sizeof(double) * network_values(experiment) +
         rc_recall_count(&experiment->settings) * rc_wanted_bytes(&wanted, false);
}

rc_status rc_attempt_create(const rc_experiment *experiment, rc_attempt *attempt) {
  const size_t nodes = experiment->settings.reservoir.nodes,
               tasks = experiment->settings.task_count;
  *attempt = (rc_attempt){0};
  RC_ALLOCATE(attempt->readout, network_values(experiment));
  attempt->states = attempt->readout + rc_output_count(experiment) * nodes;
  attempt->scales = attempt->states + tasks * nodes;
  attempt->offsets = attempt->scales + tasks * (experiment->dimension + experiment->targets);
  return RC_OK;
}

static rc_status copy_arrays(const rc_experiment *experiment, rc_attempt *attempt, bool packing) {
  const size_t nodes = experiment->settings.reservoir.nodes,
               tasks = experiment->settings.task_count,
               width = experiment->dimension + experiment->targets;
  rc_verdict *verdict = &attempt->verdict;
  enum { OF_VERDICT = 6 };
  const rc_array arrays[] = {
      {"accepted", RC_INT32, 1, &verdict->accepted},
      {"reason", RC_INT32, 1, &verdict->reason},
      {"gain", RC_FLOAT64, 1, &verdict->gain},
      {"ridge", RC_FLOAT64, 1, &verdict->ridge},
      {"links", RC_INT64, 1, &verdict->links},
      {"blas_core", RC_CHAR, sizeof verdict->blas_core, verdict->blas_core},
      {"readout", RC_FLOAT64, rc_output_count(experiment) * nodes, attempt->readout},
      {"states", RC_FLOAT64, tasks * nodes, attempt->states},
      {"scales", RC_FLOAT64, tasks * width, attempt->scales},
      {"offsets", RC_FLOAT64, tasks * width, attempt->offsets}};
  for (int i = 0; i < (verdict->accepted ? RC_COUNT(arrays) : OF_VERDICT); i++) {
    const rc_array stored = rc_record_find(&attempt->record, arrays[i].name, arrays[i].type);
    if (stored.count != arrays[i].count) {
      RC_REQUIRE(packing, RC_BAD_INPUT, "an attempt's record lacks '%s'", arrays[i].name);
      RC_TRY(rc_record_put(&attempt->record, arrays[i]));
    } else if (!packing) {
      memcpy(arrays[i].values, stored.values, rc_array_bytes(stored));
    }
  }
  return RC_OK;
}

rc_status rc_attempt_pack(const rc_experiment *experiment, rc_attempt *attempt) {
  return copy_arrays(experiment, attempt, true);
}

rc_status rc_attempt_unpack(const rc_experiment *experiment, rc_attempt *attempt) {
  return copy_arrays(experiment, attempt, false);
}

double rc_attempt_value(const rc_attempt *attempt, int recall, int row) {
  const double *value =
      rc_quantity_find((rc_quantity){recall, RC_TRAINED, row, 1}, &attempt->record).values;
  return value ? *value : NAN;
}

void rc_attempt_restore(const rc_attempt *attempt, rc_network *network) {
  network->gain = attempt->verdict.gain;
  memcpy(network->readout, attempt->readout, sizeof(double) * network->outputs * network->nodes);
}

void rc_attempt_release(rc_attempt *attempt) {
  rc_record_release(&attempt->record);
  free(attempt->readout);
  *attempt = (rc_attempt){0};
}
