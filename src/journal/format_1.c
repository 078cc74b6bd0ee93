#include "journal/format_1.h"

#include <string.h>

#include "base/memory.h"
#include "journal/journal_format.h"
#include "journal/point_records.h"
#include "reservoir/ridge.h"

/* An attempt was this, the scores of each recall, and if accepted its readout, states, scales and
 * offsets. */
typedef struct {
  int32_t accepted, reason;
  double gain, ridge;
  int64_t links;
  char blas_core[16];
} old_verdict;

static const char *const SCORES[] = {
    "valid_time",           "deviation",           "d0", "one_step_error",
    "closed_loop_exponent", "conditional_exponent"};

/* A census was these, each only if it was asked for: the first two as doubles, the rest as int32.
 */
static const struct {
  const char *name;
  rc_condition condition;
} CENSUS[] = {{"eigenvalues", RC_TRAINED},
              {"power_spectrum", RC_TRAINED},
              {"silent", RC_TRAINED},
              {"histogram", RC_TRAINED},
              {"histogram", RC_DRIVEN}};

typedef struct {
  rc_record record;
  size_t read;
} old_record;

static void release_old(old_record *old) {
  rc_record_release(&old->record);
}

static rc_status take(old_record *old, void *values, size_t bytes) {
  RC_REQUIRE(bytes <= old->record.bytes - old->read, RC_BAD_INPUT,
             "a stored attempt does not fit its study");
  memcpy(values, old->record.data + old->read, bytes);
  old->read += bytes;
  return RC_OK;
}

static rc_quantity quantity_named(const rc_wanted *wanted, rc_condition condition,
                                  const char *name) {
  int row = 0;
  while (strcmp(rc_measurements[row].name, name) != 0) row++;
  return (rc_quantity){wanted->recall, condition, row, wanted->lengths[condition][row]};
}

/* Release 1.0.0 passed attempts whose valid time is void. */
static void judge_again(const rc_settings *settings, rc_attempt *attempt) {
  for (int task = 0; task < settings->task_count; task++)
    if (attempt->verdict.accepted && settings->ensemble.accept != RC_ACCEPT_ALL &&
        rc_valid_time_is_void(settings, task, rc_attempt_value(attempt, task, RC_VALID_TIME))) {
      attempt->verdict.accepted = false;
      attempt->verdict.reason = RC_REASON_VALID_TIME;
    }
}

static rc_status migrate_attempt(const rc_experiment *experiment, const rc_record_header *header,
                                 old_record *old, rc_journal *journal) {
  const rc_settings *settings = &experiment->settings;
  RC_SCOPED(rc_attempt_release) rc_attempt attempt = {0};
  RC_TRY(rc_attempt_create(experiment, &attempt));
  old_verdict was;
  RC_TRY(take(old, &was, sizeof was));
  attempt.verdict = (rc_verdict){was.accepted, was.reason, was.gain, was.ridge, .links = was.links};
  memcpy(attempt.verdict.blas_core, was.blas_core, sizeof was.blas_core);
  for (int recall = 0; recall < rc_recall_count(settings); recall++) {
    const rc_wanted wanted = rc_wanted_of(experiment, recall, false);
    for (int i = 0; i < RC_COUNT(SCORES); i++) {
      const rc_quantity quantity = quantity_named(&wanted, RC_TRAINED, SCORES[i]);
      double score;
      RC_TRY(take(old, &score, sizeof score));
      if (quantity.length) RC_TRY(rc_quantity_put(quantity, &score, &attempt.record));
    }
  }
  const size_t nodes = settings->reservoir.nodes, tasks = settings->task_count,
               dimension = experiment->dimension;
  double *const arrays[] = {attempt.readout, attempt.states, attempt.scales, attempt.offsets};
  const size_t counts[] = {dimension * nodes, tasks * nodes, tasks * dimension, tasks * dimension};
  for (int i = 0; was.accepted && i < RC_COUNT(arrays); i++)
    RC_TRY(take(old, arrays[i], counts[i] * sizeof(double)));
  judge_again(settings, &attempt);
  return rc_journal_put_attempt(journal, experiment, header->fingerprint, header->number, &attempt);
}

static rc_status migrate_census(const rc_census *census, const rc_record_header *header,
                                old_record *old, rc_journal *journal) {
  RC_SCOPED(rc_record_release) rc_record record = {0};
  for (int i = 0; i < RC_COUNT(CENSUS); i++) {
    const rc_quantity quantity =
        quantity_named(&census->wanted, CENSUS[i].condition, CENSUS[i].name);
    RC_AUTO double *values = NULL;
    RC_ALLOCATE(values, quantity.length);
    if (i < 2) RC_TRY(take(old, values, quantity.length * sizeof *values));
    for (int32_t k = 0, whole; i >= 2 && k < quantity.length; k++) {
      RC_TRY(take(old, &whole, sizeof whole));
      values[k] = whole;
    }
    if (quantity.length) RC_TRY(rc_quantity_put(quantity, values, &record));
  }
  return rc_journal_append(journal, header->fingerprint, header->number, 0, record.data,
                           record.bytes);
}

/* The records of one census, or without one, the family's attempts. */
static rc_status migrate(const rc_journal_index *journals, const rc_experiment *experiment,
                         const rc_family *family, const rc_census *census, rc_journal *journal) {
  size_t count;
  const rc_entry *entries =
      rc_journal_index_all(journals, census ? census->fingerprint : family->fingerprint, &count);
  for (size_t i = 0; i < count; i++) {
    const rc_record_header *header = &entries[i].header;
    if (header->magic != RC_RECORD_MAGIC_1) continue;
    RC_SCOPED(release_old) old_record old = {0};
    RC_TRY(rc_journal_get(journals, header->fingerprint, header->number, &old.record));
    RC_TRY(census ? migrate_census(census, header, &old, journal)
                  : migrate_attempt(experiment, header, &old, journal));
  }
  return RC_OK;
}

bool rc_format_1_is_in(const rc_journal_index *journals) {
  for (size_t i = 0; i < journals->count; i++)
    if (journals->entries[i].header.magic == RC_RECORD_MAGIC_1) return true;
  return false;
}

bool rc_format_1_was_trained_otherwise(const rc_plan *plan, const rc_journal_index *journals) {
  for (const rc_family *family = plan->families; family < plan->families + plan->family_count;
       family++) {
    size_t count;
    const rc_entry *first = rc_journal_index_all(journals, family->fingerprint, &count);
    rc_experiment experiment;
    if (!first || first->header.magic != RC_RECORD_MAGIC_1 ||
        rc_plan_describe(plan, family->first_point, &experiment) != RC_OK)
      continue;
    const rc_ridge_spec ridge = rc_ridge_spec_of(&experiment);
    if (!rc_ridge_takes_plain_gram(&ridge, experiment.settings.parallel.ranks_per_replica))
      return true;
  }
  return false;
}

rc_status rc_format_1_migrate(const rc_plan *plan, const rc_journal_index *journals) {
  RC_SCOPED(rc_journal_release)
  rc_journal journal = rc_journal_named(journals->folder, journals->last_run + 1, 0);
  for (const rc_family *family = plan->families; family < plan->families + plan->family_count;
       family++) {
    rc_experiment experiment;
    RC_TRY(rc_plan_describe(plan, family->first_point, &experiment));
    for (int i = 0; i < family->census_count; i++)
      RC_TRY(migrate(journals, &experiment, family, &family->censuses[i], &journal));
    RC_TRY(migrate(journals, &experiment, family, NULL, &journal));
  }
  return rc_journal_sync(&journal);
}
