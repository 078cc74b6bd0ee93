/* One point's ensemble as it lies in the journals. */
#pragma once

#include "fit/analysis.h"
#include "journal/journal.h"
#include "replica/attempt.h"
#include "replica/plan.h"

typedef struct {
  const rc_plan *plan;
  const rc_journal_index *journals;
  int point;
  rc_experiment experiment; /* described, without sources */
  uint64_t fingerprint;
  int attempts; /* 0 if the point could not run */
  int replicas, networks;
  bool complete;
  int32_t *attempt_of; /* each replica */
} rc_point_records;

rc_status rc_point_records_create(const rc_plan *plan, const rc_journal_index *journals, int point,
                                  rc_point_records *point_records);
void rc_point_records_release(rc_point_records *point_records);

/* The attempts that an ensemble with this quota looks at, and how many of them are accepted. */
rc_status rc_point_records_extent(const rc_journal_index *journals, uint64_t fingerprint,
                                  rc_quota quota, int *attempts, int *accepted);

/* These create what they fill if it is zeroed. */
rc_status rc_point_records_attempt(const rc_point_records *point_records, int number,
                                   rc_attempt *attempt);
rc_status rc_point_records_census(const rc_point_records *point_records, int recall, int replica,
                                  rc_census *census);

/* All attempts, without their networks. */
typedef struct {
  rc_verdict *verdicts;
  rc_score *scores; /* recalls x attempts */
} rc_attempt_table;

rc_status rc_point_records_attempt_table(const rc_point_records *point_records,
                                         rc_attempt_table *table);
void rc_attempt_table_release(rc_attempt_table *table);

/* All replicas' censuses of one recall. */
typedef struct {
  rc_census_spec spec;
  int32_t *trained, *driven;   /* replicas x (nodes + 1); `driven` is NULL without a control */
  int32_t *silent;             /* of each replica */
  double *eigenvalues, *power; /* means over replicas */
  rc_ensemble_histograms histograms;
} rc_census_table;

rc_status rc_point_records_census_table(const rc_point_records *point_records, int recall,
                                        rc_census_table *table);
void rc_census_table_release(rc_census_table *table);
