#include "journal/point_records.h"

#include <stdlib.h>

#include "base/memory.h"

rc_status rc_journal_get(const rc_journal_index *journals, uint64_t fingerprint, int number,
                         rc_record *record) {
  const rc_entry *entry = rc_journal_index_find(journals, fingerprint, number);
  rc_record_release(record);
  record->bytes = entry ? entry->header.bytes : 0;
  RC_ALLOCATE(record->data, record->bytes);
  return rc_journal_index_read(journals, entry, record->data, record->bytes);
}

rc_status rc_journal_get_attempt(const rc_journal_index *journals, const rc_experiment *experiment,
                                 uint64_t family, int number, rc_attempt *attempt) {
  if (!attempt->readout) RC_TRY(rc_attempt_create(experiment, attempt));
  RC_TRY(rc_journal_get(journals, family, number, &attempt->record));
  return rc_attempt_unpack(experiment, attempt);
}

rc_status rc_journal_put_attempt(rc_journal *journal, const rc_experiment *experiment,
                                 uint64_t family, int number, rc_attempt *attempt) {
  RC_TRY(rc_attempt_pack(experiment, attempt));
  return rc_journal_append(journal, family, number, attempt->verdict.accepted, attempt->record.data,
                           attempt->record.bytes);
}

rc_status rc_point_records_extent(const rc_journal_index *journals, uint64_t fingerprint,
                                  rc_quota quota, int *attempts, int *accepted) {
  size_t count;
  const rc_entry *entries = rc_journal_index_all(journals, fingerprint, &count);
  for (*attempts = *accepted = 0; count > 0 && !rc_quota_is_spent(quota, *attempts, *accepted);
       ++*attempts) {
    RC_REQUIRE((size_t)*attempts < count && entries[*attempts].header.number == *attempts,
               RC_FAILED, "attempt %d is missing from %s; do all ranks see the same folder?",
               *attempts, journals->folder);
    *accepted += entries[*attempts].header.tag != 0;
  }
  return RC_OK;
}

rc_status rc_point_records_create(const rc_plan *plan, const rc_journal_index *journals, int point,
                                  rc_point_records *records) {
  *records = (rc_point_records){.plan = plan,
                                .journals = journals,
                                .point = point,
                                .fingerprint = plan->families[plan->family_of[point]].fingerprint};
  RC_TRY(rc_plan_describe(plan, point, &records->experiment));
  const rc_settings *settings = &records->experiment.settings;
  RC_TRY(rc_point_records_extent(journals, records->fingerprint, rc_quota_of(settings),
                                 &records->attempts, &records->replicas));
  records->networks = RC_MIN(records->replicas, rc_plan_networks(plan, &records->experiment));
  records->complete = records->replicas == settings->ensemble.replicas;
  RC_ALLOCATE(records->attempt_of, records->replicas);
  for (int attempt = 0, replica = 0; attempt < records->attempts; attempt++)
    if (rc_journal_index_find(journals, records->fingerprint, attempt)->header.tag)
      records->attempt_of[replica++] = attempt;
  return RC_OK;
}

void rc_point_records_release(rc_point_records *records) {
  free(records->attempt_of);
  records->attempt_of = NULL;
}

rc_status rc_point_attempt(const rc_point_records *records, int number, rc_attempt *attempt) {
  return rc_journal_get_attempt(records->journals, &records->experiment, records->fingerprint,
                                number, attempt);
}

rc_status rc_point_verdicts(const rc_point_records *records, rc_verdict **verdicts) {
  RC_ALLOCATE(*verdicts, records->attempts);
  RC_SCOPED(rc_attempt_release) rc_attempt attempt = {0};
  for (int number = 0; number < records->attempts; number++) {
    RC_TRY(rc_point_attempt(records, number, &attempt));
    (*verdicts)[number] = attempt.verdict;
  }
  return RC_OK;
}

rc_status rc_point_columns(const rc_point_records *records, int recall, bool of_census,
                           rc_columns *columns) {
  const rc_wanted wanted = rc_wanted_of(&records->experiment, recall, of_census);
  const uint64_t key =
      of_census ? rc_census_of(&records->experiment, records->fingerprint, recall).fingerprint
                : records->fingerprint;
  const int members = of_census ? records->replicas : records->attempts;
  RC_TRY(rc_columns_begin(&wanted, members, columns));
  RC_SCOPED(rc_record_release) rc_record record = {0};
  for (int i = 0; i < members; i++) {
    RC_TRY(rc_journal_get(records->journals, key, of_census ? records->attempt_of[i] : i, &record));
    RC_TRY(rc_columns_add(&wanted, i, &record, columns));
  }
  return rc_columns_finish(&wanted, columns);
}
