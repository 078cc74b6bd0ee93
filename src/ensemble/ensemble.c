/* The attempts of a study as a job for the farm: a ticket is (family, attempt). */
#include "ensemble/ensemble.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/memory.h"
#include "journal/format_1.h"
#include "journal/point_records.h"
#include "replica/replica.h"

/* Beside rc_attempt_state: the family's sources cannot be made, so none of its attempts can run. */
enum { CANNOT_RUN = -1 };
/* Or: it was finished, and lacked only the controls that need neither training nor closed loop. */
enum { GAINED_CONTROLS = -2 };

typedef struct {
  rc_world *world;
  const rc_plan *plan;
  const rc_journal_index *journals;
  rc_journal journal;
  int family; /* that `experiment` was prepared for */
  rc_experiment experiment;
  /* On rank 0. */
  rc_schedule *schedules;
  int first_open;
  int64_t new_attempts, without_controls;
  rc_watcher watcher;
  double last_told;
} ensemble;

static void release_ensemble(ensemble *self) {
  rc_journal_release(&self->journal);
  rc_experiment_release(&self->experiment);
  for (int family = 0; self->schedules && family < self->plan->family_count; family++)
    rc_schedule_release(&self->schedules[family]);
  free(self->schedules);
}

static void release_request(rc_attempt_request *request) {
  for (int i = 0; request->census_records && i < request->census_count; i++)
    rc_record_release(&request->census_records[i]);
  free(request->census_records);
}

/* A record only grows, so one of the size that the journals have is there already. */
static bool is_new(const ensemble *self, const rc_attempt_request *request, uint64_t fingerprint,
                   const rc_record *record) {
  const rc_entry *entry = rc_journal_index_find(self->journals, fingerprint, (int)request->number);
  return !request->known || !entry || entry->header.bytes != record->bytes;
}

/* The attempt's own record comes last, so that it vouches for those before it. */
static rc_status record(ensemble *self, const rc_family *family, const rc_attempt_request *request,
                        rc_attempt *attempt) {
  const int number = (int)request->number;
  for (int i = 0; attempt->verdict.accepted && i < family->census_count; i++) {
    const uint64_t key = family->censuses[i].fingerprint;
    const rc_record *census = &request->census_records[i];
    if (is_new(self, request, key, census))
      RC_TRY(rc_journal_append(&self->journal, key, number, 0, census->data, census->bytes));
  }
  if (is_new(self, request, family->fingerprint, &attempt->record))
    RC_TRY(rc_journal_put_attempt(&self->journal, &self->experiment, family->fingerprint, number,
                                  attempt));
  return rc_journal_start_sync(&self->journal);
}

/* In all conditions up to `last`. `whole` can only turn false. */
static rc_status is_measured(const rc_journal_index *journals, const rc_experiment *experiment,
                             const rc_family *family, int number, rc_condition last, bool *whole) {
  RC_SCOPED(rc_record_release) rc_record record = {0};
  RC_TRY(rc_journal_get(journals, family->fingerprint, number, &record));
  for (int recall = 0; *whole && recall < rc_recall_count(&experiment->settings); recall++) {
    const rc_wanted wanted = rc_wanted_of(experiment, recall, false);
    *whole = rc_wanted_are_in(&wanted, last, &record);
  }
  for (int i = 0; *whole && i < family->census_count; i++) {
    const rc_census *census = &family->censuses[i];
    *whole = rc_journal_index_find(journals, census->fingerprint, number);
    if (*whole) RC_TRY(rc_journal_get(journals, census->fingerprint, number, &record));
    *whole = *whole && rc_wanted_are_in(&census->wanted, last, &record);
  }
  return RC_OK;
}

static rc_status run_attempt(void *context, const rc_poll *poll, rc_report *report) {
  ensemble *self = context;
  const rc_family *family = &self->plan->families[report->ticket.batch];
  if (self->family != report->ticket.batch) {
    const rc_status status = rc_plan_prepare(self->plan, family->first_point, &self->experiment);
    self->family = status == RC_OK ? report->ticket.batch : -1;
    report->outcome = CANNOT_RUN;
    if (status != RC_OK) return status == RC_BAD_INPUT ? RC_OK : status;
  }
  const int number = report->ticket.number;
  RC_SCOPED(release_request)
  rc_attempt_request request = {
      &self->experiment,
      number,
      self->world->group,
      poll,
      family->census_count,
      family->censuses,
      .known = rc_journal_index_find(self->journals, family->fingerprint, number)};
  RC_SCOPED(rc_attempt_release) rc_attempt attempt = {0};
  RC_ALLOCATE(request.census_records, family->census_count);
  RC_TRY(request.known ? rc_journal_get_attempt(self->journals, &self->experiment,
                                                family->fingerprint, number, &attempt)
                       : rc_attempt_create(&self->experiment, &attempt));
  for (int i = 0; request.known && i < family->census_count; i++)
    if (rc_journal_index_find(self->journals, family->censuses[i].fingerprint, number))
      RC_TRY(rc_journal_get(self->journals, family->censuses[i].fingerprint, number,
                            &request.census_records[i]));
  RC_TRY(rc_attempt_run(&request, &attempt));
  bool was_finished = request.known;
  if (was_finished)
    RC_TRY(
        is_measured(self->journals, &self->experiment, family, number, RC_DRIVEN, &was_finished));
  report->outcome = was_finished               ? GAINED_CONTROLS
                    : attempt.verdict.accepted ? RC_ACCEPTED
                                               : RC_REJECTED;
  return request.group->member == 0 ? record(self, family, &request, &attempt) : RC_OK;
}

static rc_status next_attempt(void *context, int ahead, rc_ticket *ticket, bool *found) {
  ensemble *self = context;
  const int families = self->plan->family_count;
  while (self->first_open < families && rc_schedule_is_done(&self->schedules[self->first_open]))
    self->first_open++;
  *found = false;
  for (int family = self->first_open; family < families; family++) {
    *ticket = (rc_ticket){
        family, rc_schedule_next(&self->schedules[family], family == families - 1 ? ahead : 0)};
    *found = ticket->number >= 0;
    if (*found) return rc_schedule_mark(&self->schedules[family], ticket->number, RC_RUNNING);
  }
  return RC_OK;
}

static rc_status receive_verdict(void *context, const rc_report *report) {
  ensemble *self = context;
  rc_schedule *schedule = &self->schedules[report->ticket.batch];
  if (report->outcome == CANNOT_RUN) {
    schedule->horizon = 0;
    return RC_OK;
  }
  if (report->outcome == GAINED_CONTROLS)
    return rc_schedule_mark(schedule, report->ticket.number, RC_ACCEPTED);
  self->new_attempts++;
  return rc_schedule_mark(schedule, report->ticket.number, report->outcome);
}

static bool can_count(void *context, rc_ticket ticket) {
  return ticket.number < ((ensemble *)context)->schedules[ticket.batch].horizon;
}

static void tell(ensemble *self, bool last) {
  rc_progress progress = {.new_attempts = self->new_attempts,
                          .without_controls = self->without_controls,
                          .families = self->plan->family_count};
  for (const rc_schedule *schedule = self->schedules;
       schedule < self->schedules + progress.families; schedule++) {
    progress.replicas += RC_MIN(schedule->accepted, schedule->quota.replicas);
    progress.wanted_replicas += schedule->quota.replicas;
    progress.attempts += schedule->accepted + schedule->rejected;
    progress.accepted += schedule->accepted;
    progress.remaining_attempts += rc_schedule_remaining(schedule);
    progress.families_done += rc_schedule_is_done(schedule);
  }
  if (self->watcher.call) self->watcher.call(self->watcher.context, &progress, last);
  self->last_told = rc_clock_now();
}

static void tell_now_and_then(void *context) {
  ensemble *self = context;
  if (rc_clock_now() > self->last_told + 0.25) tell(self, false);
}

/* An accepted attempt that lacks a measurement stays untried, and is run again from its readout. */
static rc_status recall_family(ensemble *self, const rc_family *family, rc_schedule *schedule) {
  const rc_journal_index *journals = self->journals;
  rc_experiment experiment;
  RC_TRY(rc_plan_describe(self->plan, family->first_point, &experiment));
  *schedule = rc_schedule_begin(family->quota);
  size_t count;
  const rc_entry *entries = rc_journal_index_all(journals, family->fingerprint, &count);
  for (size_t i = 0; i < count && entries[i].header.number < schedule->horizon; i++) {
    const rc_record_header *header = &entries[i].header;
    bool whole = true, accepted = header->tag;
    if (accepted)
      RC_TRY(is_measured(journals, &experiment, family, header->number, RC_CONDITIONS - 1, &whole));
    bool finished = !whole;
    if (finished)
      RC_TRY(is_measured(journals, &experiment, family, header->number, RC_DRIVEN, &finished));
    self->without_controls += finished;
    if (whole)
      RC_TRY(rc_schedule_mark(schedule, header->number, accepted ? RC_ACCEPTED : RC_REJECTED));
  }
  return RC_OK;
}

rc_status rc_ensemble_scan_again(rc_world *world, rc_journal_index *journals) {
  const rc_journal_index old = *journals;
  return rc_world_scan_journals(world, old.folder, *old.result ? old.result : NULL, journals);
}

rc_status rc_ensemble_compute(rc_world *world, const rc_plan *plan, rc_journal_index *journals,
                              rc_stop stop, rc_watcher watcher) {
  if (rc_format_1_is_in(journals)) {
    RC_TRY(rc_world_agree(world, world->rank == 0 ? rc_format_1_migrate(plan, journals) : RC_OK));
    RC_TRY(rc_ensemble_scan_again(world, journals));
  }
  RC_SCOPED(release_ensemble)
  ensemble self = {.world = world,
                   .plan = plan,
                   .journals = journals,
                   .family = -1,
                   .watcher = watcher,
                   .journal =
                       rc_journal_named(journals->folder, journals->last_run + 1, world->rank)};
  /* In a sweep, a point that cannot run is recorded and stops nothing. */
  if (!rc_plan_is_sweep(plan))
    RC_TRY(rc_world_agree(world,
                          world->rank == 0 ? rc_plan_prepare(plan, 0, &self.experiment) : RC_OK));
  if (world->rank == 0) {
    RC_ALLOCATE(self.schedules, plan->family_count);
    for (int family = 0; family < plan->family_count; family++)
      RC_TRY(recall_family(&self, &plan->families[family], &self.schedules[family]));
    tell(&self, false);
  }
  const rc_status status = rc_farm_run(world, &(rc_job){.context = &self,
                                                        .stop = stop,
                                                        .work = run_attempt,
                                                        .next = next_attempt,
                                                        .receive = receive_verdict,
                                                        .wanted = can_count,
                                                        .tick = tell_now_and_then});
  if (world->rank == 0) tell(&self, true);
  if (status != RC_STOPPED) RC_TRY(status);
  RC_TRY(rc_world_agree(world, rc_journal_sync(&self.journal)));
  return status;
}
