#include "rc/harvest.h"

#include <cblas.h>
#include <stdlib.h>
#include <string.h>

#include "rc/memory.h"

rc_status rc_harvest_extent(const rc_ledger *ledger, uint64_t fingerprint, rc_quota quota,
                            int *attempts, int *accepted) {
  size_t count;
  const rc_entry *entries = rc_ledger_all(ledger, fingerprint, &count);
  for (*attempts = *accepted = 0; count > 0 && !rc_quota_is_spent(quota, *attempts, *accepted);
       ++*attempts) {
    RC_REQUIRE((size_t)*attempts < count && entries[*attempts].header.number == *attempts,
               RC_FAILED, "attempt %d is missing from %s; do all ranks see the same folder?",
               *attempts, ledger->folder);
    *accepted += entries[*attempts].header.tag != 0;
  }
  return RC_OK;
}

rc_status rc_harvest_create(const rc_plan *plan, const rc_ledger *ledger, int point,
                            rc_harvest *harvest) {
  *harvest = (rc_harvest){.plan = plan,
                          .ledger = ledger,
                          .point = point,
                          .fingerprint = plan->families[plan->family_of[point]].fingerprint};
  RC_TRY(rc_plan_describe(plan, point, &harvest->experiment));
  const rc_settings *settings = &harvest->experiment.settings;
  RC_TRY(rc_harvest_extent(ledger, harvest->fingerprint, rc_quota_of(settings), &harvest->attempts,
                           &harvest->replicas));
  harvest->networks = RC_MIN(harvest->replicas, rc_plan_networks(plan, &harvest->experiment));
  harvest->complete = harvest->replicas == settings->ensemble.replicas;
  RC_ALLOCATE(harvest->attempt_of, harvest->replicas);
  for (int attempt = 0, replica = 0; attempt < harvest->attempts; attempt++)
    if (rc_ledger_find(ledger, harvest->fingerprint, attempt)->header.tag)
      harvest->attempt_of[replica++] = attempt;
  return RC_OK;
}

void rc_harvest_release(rc_harvest *harvest) {
  free(harvest->attempt_of);
  harvest->attempt_of = NULL;
}

rc_status rc_harvest_attempt(const rc_harvest *harvest, int number, rc_attempt *attempt) {
  if (!attempt->verdict) RC_TRY(rc_attempt_create(&harvest->experiment, attempt));
  return rc_ledger_read(harvest->ledger,
                        rc_ledger_find(harvest->ledger, harvest->fingerprint, number),
                        attempt->verdict, attempt->accepted_bytes);
}

rc_status rc_harvest_census(const rc_harvest *harvest, int recall, int replica, rc_census *census) {
  if (!census->eigenvalues) {
    const rc_census_spec spec =
        rc_census_spec_of(&harvest->experiment, harvest->fingerprint, recall);
    RC_TRY(rc_census_create(&spec, census));
  }
  const rc_entry *entry =
      rc_ledger_find(harvest->ledger, census->spec.fingerprint, harvest->attempt_of[replica]);
  return rc_ledger_read(harvest->ledger, entry, census->eigenvalues,
                        rc_census_bytes(&census->spec));
}

rc_status rc_harvest_attempt_table(const rc_harvest *harvest, rc_attempt_table *table) {
  const size_t attempts = harvest->attempts,
               recalls = rc_recall_count(&harvest->experiment.settings);
  RC_ALLOCATE(table->verdicts, attempts);
  RC_ALLOCATE(table->scores, recalls * attempts);
  RC_SCOPED(rc_attempt_release) rc_attempt attempt = {0};
  for (size_t number = 0; number < attempts; number++) {
    RC_TRY(rc_harvest_attempt(harvest, (int)number, &attempt));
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

rc_status rc_harvest_census_table(const rc_harvest *harvest, int recall, rc_census_table *table) {
  table->spec = rc_census_spec_of(&harvest->experiment, harvest->fingerprint, recall);
  const size_t replicas = harvest->replicas, sizes = table->spec.nodes + 1;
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
    RC_TRY(rc_harvest_census(harvest, recall, (int)replica, &census));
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
