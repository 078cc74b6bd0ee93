/* Attempts, and one point's ensemble of them, as they lie in the journals. */
#pragma once

#include "journal/journal.h"
#include "replica/attempt.h"
#include "replica/column.h"
#include "replica/plan.h"

/* These replace what the record held. An attempt is created if it is zeroed. */
rc_status rc_journal_get(const rc_journal_index *journals, uint64_t fingerprint, int number,
                         rc_record *record);
rc_status rc_journal_get_attempt(const rc_journal_index *journals, const rc_experiment *experiment,
                                 uint64_t family, int number, rc_attempt *attempt);
rc_status rc_journal_put_attempt(rc_journal *journal, const rc_experiment *experiment,
                                 uint64_t family, int number, rc_attempt *attempt);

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
                                  rc_point_records *records);
void rc_point_records_release(rc_point_records *records);

/* The attempts that an ensemble with this quota looks at, and how many of them are accepted. */
rc_status rc_point_records_extent(const rc_journal_index *journals, uint64_t fingerprint,
                                  rc_quota quota, int *attempts, int *accepted);

rc_status rc_point_attempt(const rc_point_records *records, int number, rc_attempt *attempt);
/* Of all attempts. The caller frees them. */
rc_status rc_point_verdicts(const rc_point_records *records, rc_verdict **verdicts);
/* Adds what one recall's censuses hold, or what its attempts do. */
rc_status rc_point_columns(const rc_point_records *records, int recall, bool of_census,
                           rc_columns *columns);
