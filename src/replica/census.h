/* A census is one way of counting the clusters of one recall. A replica takes as many as a sweep
 * asks for, from one training. */
#pragma once

#include "replica/experiment.h"

typedef struct {
  uint64_t fingerprint;
  int recall, nodes;
  int window, window_start;
  rc_cluster_spec clusters;
  bool control, spectra;
} rc_census_spec;

/* `family` is the point's rc_replica_fingerprint. */
rc_census_spec rc_census_spec_of(const rc_experiment *experiment, uint64_t family, int recall);
int rc_census_eigenvalues(const rc_census_spec *spec);
int rc_census_frequencies(const rc_census_spec *spec);
size_t rc_census_bytes(const rc_census_spec *spec);

/* One block of rc_census_bytes, which journals store as it is. */
typedef struct {
  rc_census_spec spec;
  double *eigenvalues; /* the start of the block */
  double *power;
  int32_t *silent;
  int32_t *trained, *driven; /* histograms of nodes + 1; `driven` only with a control */
} rc_census;

rc_status rc_census_create(const rc_census_spec *spec, rc_census *census);
void rc_census_release(rc_census *census);

typedef struct {
  int count;
  rc_census *items;
} rc_censuses;

rc_status rc_censuses_create(int count, const rc_census_spec *specs, rc_censuses *censuses);
void rc_censuses_release(rc_censuses *censuses);

/* Keeps the windows of states that one recall's censuses need, each window once. */
typedef struct {
  int recall;
  bool driven;     /* the control's windows, from the training pass */
  rc_span room;    /* the steps in which a control's window may lie */
  double position; /* where in that room, from 0 to 1 */
  const rc_censuses *censuses;
  int window_count;
  struct rc_recorded_window {
    rc_span steps;
    rc_window *states;
  } * windows;
} rc_recorder;

/* The caller sets the fields down to `censuses`. */
rc_status rc_recorder_begin(rc_recorder *recorder, const rc_group *group);
void rc_recorder_see(rc_recorder *recorder, int step, const double *state);
/* Fills the censuses. `labels`, of nodes, is left with the clusters of the last. Collective. */
rc_status rc_recorder_count(rc_recorder *recorder, const rc_poll *poll, int32_t *labels);
void rc_recorder_release(rc_recorder *recorder);
/* The most that any recall's recorder takes. */
size_t rc_recorder_bytes(int count, const rc_census_spec *specs, int group_size);
