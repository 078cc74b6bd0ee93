#include "result/point_records.h"

#include <cblas.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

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
                                  rc_point_records *point_records) {
  *point_records =
      (rc_point_records){.plan = plan,
                         .journals = journals,
                         .point = point,
                         .fingerprint = plan->families[plan->family_of[point]].fingerprint};
  RC_TRY(rc_plan_describe(plan, point, &point_records->experiment));
  const rc_settings *settings = &point_records->experiment.settings;
  RC_TRY(rc_point_records_extent(journals, point_records->fingerprint, rc_quota_of(settings),
                                 &point_records->attempts, &point_records->replicas));
  point_records->networks =
      RC_MIN(point_records->replicas, rc_plan_networks(plan, &point_records->experiment));
  point_records->complete = point_records->replicas == settings->ensemble.replicas;
  RC_ALLOCATE(point_records->attempt_of, point_records->replicas);
  for (int attempt = 0, replica = 0; attempt < point_records->attempts; attempt++)
    if (rc_journal_index_find(journals, point_records->fingerprint, attempt)->header.tag)
      point_records->attempt_of[replica++] = attempt;
  return RC_OK;
}

void rc_point_records_release(rc_point_records *point_records) {
  free(point_records->attempt_of);
  point_records->attempt_of = NULL;
}

rc_status rc_point_records_attempt(const rc_point_records *point_records, int number,
                                   rc_attempt *attempt) {
  if (!attempt->verdict) RC_TRY(rc_attempt_create(&point_records->experiment, attempt));
  return rc_journal_index_read(
      point_records->journals,
      rc_journal_index_find(point_records->journals, point_records->fingerprint, number),
      attempt->verdict, attempt->accepted_bytes);
}

rc_status rc_point_records_census(const rc_point_records *point_records, int recall, int replica,
                                  rc_census *census) {
  if (!census->eigenvalues) {
    const rc_census_spec spec =
        rc_census_spec_of(&point_records->experiment, point_records->fingerprint, recall);
    RC_TRY(rc_census_create(&spec, census));
  }
  const rc_entry *entry = rc_journal_index_find(point_records->journals, census->spec.fingerprint,
                                                point_records->attempt_of[replica]);
  return rc_journal_index_read(point_records->journals, entry, census->eigenvalues,
                               rc_census_bytes(&census->spec));
}

rc_status rc_point_records_attempt_table(const rc_point_records *point_records,
                                         rc_attempt_table *table) {
  const size_t attempts = point_records->attempts,
               recalls = rc_recall_count(&point_records->experiment.settings);
  RC_ALLOCATE(table->verdicts, attempts);
  RC_ALLOCATE(table->scores, recalls * attempts);
  RC_SCOPED(rc_attempt_release) rc_attempt attempt = {0};
  for (size_t number = 0; number < attempts; number++) {
    RC_TRY(rc_point_records_attempt(point_records, (int)number, &attempt));
    table->verdicts[number] = *attempt.verdict;
    for (size_t recall = 0; recall < recalls; recall++)
      table->scores[recall * attempts + number] = attempt.scores[recall];
  }
  return RC_OK;
}

void rc_attempt_table_release(rc_attempt_table *table) {
  free(table->verdicts);
  free(table->scores);
  *table = (rc_attempt_table){0};
}

rc_status rc_point_records_census_table(const rc_point_records *point_records, int recall,
                                        rc_census_table *table) {
  table->spec = rc_census_spec_of(&point_records->experiment, point_records->fingerprint, recall);
  const size_t replicas = point_records->replicas, sizes = table->spec.nodes + 1;
  const int eigenvalues = rc_census_eigenvalues(&table->spec),
            frequencies = rc_census_frequencies(&table->spec);
  RC_ALLOCATE(table->trained, replicas * sizes);
  if (table->spec.control) RC_ALLOCATE(table->driven, replicas * sizes);
  RC_ALLOCATE(table->silent, replicas);
  RC_ALLOCATE(table->eigenvalues, eigenvalues);
  RC_ALLOCATE(table->power, frequencies);
  table->histograms =
      (rc_ensemble_histograms){(int)replicas, (int)sizes, table->trained, table->driven};
  RC_SCOPED(rc_census_release) rc_census census = {0};
  for (size_t replica = 0; replica < replicas; replica++) {
    RC_TRY(rc_point_records_census(point_records, recall, (int)replica, &census));
    memcpy(table->trained + replica * sizes, census.trained, sizes * sizeof(int32_t));
    if (table->driven)
      memcpy(table->driven + replica * sizes, census.driven, sizes * sizeof(int32_t));
    table->silent[replica] = *census.silent;
    cblas_daxpy(eigenvalues, 1.0 / (double)replicas, census.eigenvalues, 1, table->eigenvalues, 1);
    cblas_daxpy(frequencies, 1.0 / (double)replicas, census.power, 1, table->power, 1);
  }
  return RC_OK;
}

void rc_census_table_release(rc_census_table *table) {
  free(table->trained);
  free(table->driven);
  free(table->silent);
  free(table->eigenvalues);
  free(table->power);
  *table = (rc_census_table){0};
}
