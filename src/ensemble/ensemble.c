/* The attempts of a study as a job for the farm: a ticket is (family, attempt). */
#include "ensemble/ensemble.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/memory.h"
#include "replica/replica.h"

/* Beside rc_attempt_state: the family's sources cannot be made, so none of its attempts can run. */
enum { CANNOT_RUN = -1 };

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
  int64_t new_attempts;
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

static void release_replica(rc_replica *replica) {
  rc_censuses_release(&replica->censuses);
}

/* The attempt's own record comes last, so that it vouches for those before it. */
static rc_status record(rc_journal *journal, const rc_family *family, const rc_replica *replica,
                        const rc_attempt *attempt) {
  const bool accepted = attempt->verdict->accepted;
  const int number = (int)replica->number;
  for (int i = 0; accepted && i < replica->censuses.count; i++) {
    const rc_census *census = &replica->censuses.items[i];
    RC_TRY(rc_journal_append(journal, census->spec.fingerprint, number, 0, census->eigenvalues,
                             rc_census_bytes(&census->spec)));
  }
  if (!replica->known)
    RC_TRY(rc_journal_append(journal, family->fingerprint, number, accepted, attempt->verdict,
                             accepted ? attempt->accepted_bytes : attempt->rejected_bytes));
  return rc_journal_sync(journal);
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
  const rc_entry *earlier =
      rc_journal_index_find(self->journals, family->fingerprint, report->ticket.number);
  RC_SCOPED(release_replica)
  rc_replica replica = {.experiment = &self->experiment,
                        .number = report->ticket.number,
                        .group = self->world->group,
                        .poll = poll,
                        .known = earlier};
  RC_SCOPED(rc_attempt_release) rc_attempt attempt = {0};
  RC_TRY(rc_censuses_create(family->census_count, family->censuses, &replica.censuses));
  RC_TRY(rc_attempt_create(&self->experiment, &attempt));
  if (earlier)
    RC_TRY(rc_journal_index_read(self->journals, earlier, attempt.verdict, attempt.accepted_bytes));
  RC_TRY(rc_replica_run(&replica, &attempt));
  report->outcome = attempt.verdict->accepted ? RC_ACCEPTED : RC_REJECTED;
  return replica.group->member == 0 ? record(&self->journal, family, &replica, &attempt) : RC_OK;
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
  self->new_attempts++;
  return rc_schedule_mark(schedule, report->ticket.number, report->outcome);
}

static bool can_count(void *context, rc_ticket ticket) {
  return ticket.number < ((ensemble *)context)->schedules[ticket.batch].horizon;
}

static void tell(ensemble *self, bool last) {
  rc_progress progress = {.new_attempts = self->new_attempts, .families = self->plan->family_count};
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

/* Release 1.0.0 passed attempts whose valid time is void. A new record replaces such a verdict. */
static rc_status review(ensemble *self, const rc_experiment *experiment, const rc_entry *entry,
                        bool *accepted) {
  const rc_settings *settings = &experiment->settings;
  if (!*accepted || self->plan->recordings->count == 0 ||
      settings->ensemble.accept == RC_ACCEPT_ALL)
    return RC_OK;
  RC_SCOPED(rc_attempt_release) rc_attempt attempt = {0};
  RC_TRY(rc_attempt_create(experiment, &attempt));
  RC_TRY(rc_journal_index_read(self->journals, entry, attempt.verdict, attempt.accepted_bytes));
  for (int task = 0; task < settings->task_count; task++)
    if (rc_valid_time_is_void(settings, task, attempt.scores[task].valid_time)) *accepted = false;
  if (*accepted) return RC_OK;
  attempt.verdict->accepted = false;
  attempt.verdict->reason = RC_REASON_VALID_TIME;
  RC_TRY(rc_journal_append(&self->journal, entry->header.fingerprint, entry->header.number, false,
                           attempt.verdict, attempt.rejected_bytes));
  return rc_journal_sync(&self->journal);
}

/* An accepted attempt that lacks a census stays untried, and is counted again from its readout. */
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
    RC_TRY(review(self, &experiment, &entries[i], &accepted));
    for (int census = 0; accepted && census < family->census_count; census++)
      whole = whole &&
              rc_journal_index_find(journals, family->censuses[census].fingerprint, header->number);
    if (whole)
      RC_TRY(rc_schedule_mark(schedule, header->number, accepted ? RC_ACCEPTED : RC_REJECTED));
  }
  return RC_OK;
}

rc_status rc_ensemble_compute(rc_world *world, const rc_plan *plan,
                              const rc_journal_index *journals, rc_stop stop, rc_watcher watcher) {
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
  return status;
}
