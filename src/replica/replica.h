/* One attempt from start to end: a pure function of the settings and the attempt's number. */
#pragma once

#include "replica/attempt.h"
#include "replica/census.h"

/* One recall in full, for pictures. The series are in the signal's own units. */
typedef struct {
  int recall;
  double *forecast, *truth; /* rc_recall_steps x outputs; NAN where nothing is judged */
  double *inputs;           /* at those steps, if the outputs are targets */
  float *states;            /* window x nodes */
  int32_t *labels;
} rc_example;

typedef struct {
  const rc_experiment *experiment;
  uint32_t number;
  const rc_group *group;
  const rc_poll *poll;
  /* May be none. Their records get what they lack if the attempt is accepted, or is an example. */
  int census_count;
  const rc_census *censuses;
  rc_record *census_records;
  /* The attempt was accepted before and brings its readout, so nothing is trained, and only what
   * the records lack is measured. */
  bool known;
  /* See rc_attempt_replay. */
  rc_status (*take_example)(void *context, const rc_example *example);
  void *example_context;
} rc_attempt_request;

/* Fills `attempt`, from rc_attempt_create. A rejection is no failure. Collective. */
rc_status rc_attempt_run(const rc_attempt_request *request, rc_attempt *attempt);

/* Runs a finished attempt again, and gives each recall to the request's `take_example`. */
rc_status rc_attempt_replay(rc_attempt_request request, rc_attempt *attempt);

/* About the most memory that one member of a group needs for it. */
size_t rc_replica_bytes(const rc_experiment *experiment, int census_count,
                        const rc_census *censuses, int group_size);
