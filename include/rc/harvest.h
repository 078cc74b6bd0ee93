/* One point's ensemble as it lies in the journals. */
#pragma once

#include "rc/analysis.h"
#include "rc/attempt.h"
#include "rc/journal.h"
#include "rc/plan.h"

typedef struct {
  const rc_plan *plan;
  const rc_ledger *ledger;
  int point;
  rc_experiment experiment; /* described, without sources */
  uint64_t fingerprint;
  int attempts; /* 0 if the point could not run */
  int replicas, networks;
  bool complete;
  int32_t *attempt_of; /* each replica */
} rc_harvest;

rc_status rc_harvest_create(const rc_plan *plan, const rc_ledger *ledger, int point,
                            rc_harvest *harvest);
void rc_harvest_release(rc_harvest *harvest);

/* The attempts that an ensemble with this quota looks at, and how many of them are accepted. */
rc_status rc_harvest_extent(const rc_ledger *ledger, uint64_t fingerprint, rc_quota quota,
                            int *attempts, int *accepted);

/* These create what they fill if it is zeroed. */
rc_status rc_harvest_attempt(const rc_harvest *harvest, int number, rc_attempt *attempt);
rc_status rc_harvest_census(const rc_harvest *harvest, int recall, int replica, rc_census *census);

/* All attempts, without their networks. */
typedef struct {
  rc_verdict *verdicts;
  rc_score *scores; /* recalls x attempts */
} rc_attempt_table;

rc_status rc_harvest_attempt_table(const rc_harvest *harvest, rc_attempt_table *table);
void rc_attempt_table_release(rc_attempt_table *table);

/* All replicas' censuses of one recall. */
typedef struct {
  rc_census_spec spec;
  int32_t *trained, *driven;   /* replicas x (nodes + 1); `driven` is NULL without a control */
  int32_t *silent;             /* of each replica */
  double *eigenvalues, *power; /* means over replicas */
  rc_ensemble_histograms histograms;
} rc_census_table;

rc_status rc_harvest_census_table(const rc_harvest *harvest, int recall, rc_census_table *table);
void rc_census_table_release(rc_census_table *table);
