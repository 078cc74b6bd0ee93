/* A study's points, sorted into families that share their attempts. */
#pragma once

#include "config/study.h"
#include "replica/census.h"
#include "replica/schedule.h"

typedef struct {
  uint64_t fingerprint;
  int first_point;
  rc_quota quota; /* enough for each of its points */
  int census_count;
  rc_census *censuses;
  rc_experiment *kept; /* for publishing, which needs its sources again; NULL if there is no room */
} rc_family;

typedef struct {
  const rc_study *study;
  const rc_recordings *recordings;
  int point_count, family_count;
  int *family_of; /* each point */
  rc_family *families;
  rc_experiment *latest; /* that was prepared: its sources are costly, and usually serve again */
  double kept_bytes;
} rc_plan;

/* Borrows the study and its recordings. */
rc_status rc_plan_create(const rc_study *study, const rc_recordings *recordings, rc_plan *plan);
void rc_plan_release(rc_plan *plan);

/* rc_experiment_describe and rc_experiment_prepare for one point. */
rc_status rc_plan_describe(const rc_plan *plan, int point, rc_experiment *experiment);
rc_status rc_plan_prepare(const rc_plan *plan, int point, rc_experiment *experiment);

static inline bool rc_plan_is_sweep(const rc_plan *plan) {
  return rc_study_axis_count(plan->study) > 0;
}

/* The most networks that the result keeps of this point. */
int rc_plan_networks(const rc_plan *plan, const rc_experiment *experiment);

/* The tasks that get a finite-size scaling: all or none. */
int rc_plan_scaled_tasks(const rc_plan *plan);

/* What a study takes if every attempt is accepted. */
typedef struct {
  double rank_bytes; /* of memory */
  double fit_bytes;  /* of memory, on the rank that fits a point */
  double result_bytes, journal_bytes;
  int64_t most_attempts;
} rc_needs;

rc_status rc_plan_needs(const rc_plan *plan, int group_size, rc_needs *needs);
