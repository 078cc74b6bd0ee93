/* One replica from start to end: a pure function of the settings and the attempt's number. */
#pragma once

#include "replica/attempt.h"
#include "replica/census.h"

/* One recall in full, for pictures. The series are in the signal's own units. */
typedef struct {
  int recall;
  double *forecast, *truth; /* closed-loop steps x dimension; NAN where a series has ended */
  float *states;            /* window x nodes */
  int32_t *labels;
} rc_example;

typedef struct {
  const rc_experiment *experiment;
  uint32_t number;
  const rc_group *group;
  const rc_poll *poll;
  /* May be empty. They are filled if the attempt is accepted, or is an example. */
  rc_censuses censuses;
  /* The attempt was accepted before and brings its readout, so nothing is trained. */
  bool known;
  /* If given, receives each recall; the censuses must then be those of one point. */
  rc_status (*take_example)(void *context, const rc_example *example);
  void *example_context;
} rc_replica;

/* Fills `attempt`, from rc_attempt_create. A rejection is no failure. Collective. */
rc_status rc_replica_run(const rc_replica *replica, rc_attempt *attempt);

/* About the most memory that one member of a group needs for it. */
size_t rc_replica_bytes(const rc_experiment *experiment, int census_count,
                        const rc_census_spec *censuses, int group_size);
