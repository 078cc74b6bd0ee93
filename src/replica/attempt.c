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
};

#define FIELD(name, units, description)                                                            \
  { #name, units, description, offsetof(rc_score, name) }
const struct rc_score_field rc_score_fields[RC_SCORE_FIELDS] = {
    FIELD(valid_time, "Lyapunov times, or steps if lyapunov is NaN",
          "Time until the forecast first leaves the truth"),
    FIELD(deviation, "1",
          "D: mean distance between the output's and true orbits' occupation of the plane"),
    FIELD(d0, "1", "D0: the same distance among true orbits"),
    FIELD(one_step_error, "1", "RMSE over standard deviation, one step ahead on held-out data"),
    FIELD(closed_loop_exponent, "1/time", "Largest Lyapunov exponent of the closed loop"),
    FIELD(conditional_exponent, "1/time",
          "Largest exponent of the driven reservoir; negative if it synchronises"),
};

double *rc_score_field(rc_score *score, int field) {
  return (double *)((char *)score + rc_score_fields[field].offset);
}

static size_t rejected_bytes(const rc_settings *settings) {
  return sizeof(rc_verdict) + rc_recall_count(settings) * sizeof(rc_score);
}

size_t rc_attempt_bytes(const rc_experiment *experiment) {
  const size_t nodes = experiment->settings.reservoir.nodes,
               tasks = experiment->settings.task_count, dimension = experiment->dimension;
  return rejected_bytes(&experiment->settings) +
         sizeof(double) * (dimension * nodes + tasks * (nodes + 2 * dimension));
}

rc_status rc_attempt_create(const rc_experiment *experiment, rc_attempt *attempt) {
  const rc_settings *settings = &experiment->settings;
  const size_t nodes = settings->reservoir.nodes, tasks = settings->task_count;
  *attempt = (rc_attempt){.rejected_bytes = rejected_bytes(settings),
                          .accepted_bytes = rc_attempt_bytes(experiment)};
  char *block;
  RC_ALLOCATE(block, attempt->accepted_bytes);
  attempt->verdict = (rc_verdict *)block;
  attempt->scores = (rc_score *)(block + sizeof(rc_verdict));
  attempt->readout = (double *)(block + attempt->rejected_bytes);
  attempt->states = attempt->readout + experiment->dimension * nodes;
  attempt->scales = attempt->states + tasks * nodes;
  attempt->offsets = attempt->scales + tasks * experiment->dimension;
  for (int recall = 0; recall < rc_recall_count(settings); recall++)
    for (int field = 0; field < RC_SCORE_FIELDS; field++)
      *rc_score_field(&attempt->scores[recall], field) = NAN;
  return RC_OK;
}

void rc_attempt_restore(const rc_attempt *attempt, rc_network *network) {
  network->gain = attempt->verdict->gain;
  memcpy(network->readout, attempt->readout, sizeof(double) * network->inputs * network->nodes);
}

void rc_attempt_release(rc_attempt *attempt) {
  free(attempt->verdict);
  *attempt = (rc_attempt){0};
}
