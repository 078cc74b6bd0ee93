/* Each round of a search as a job for the farm: a ticket is (trial, seed). A trial counts its
 * attempts in order, so those that idle ranks ran beyond its end change nothing. */
#include <stdlib.h>

#include "base/memory.h"
#include "ensemble/ensemble.h"
#include "ensemble/search_job.h"

typedef struct {
  rc_world *world;
  rc_search *search;
  rc_experiment *experiment;
  const rc_journal_index *journals;
  rc_journal journal;
  /* On rank 0, for the trials of this round. */
  rc_outcome *outcomes; /* trials x seeds */
  int *next_seeds;      /* the first that is neither known nor handed out */
  int64_t new_attempts;
} search_job;

static void release_job(search_job *self) {
  rc_journal_release(&self->journal);
  free(self->outcomes);
  free(self->next_seeds);
}

static rc_status run_attempt(void *context, const rc_poll *poll, rc_report *report) {
  search_job *self = context;
  const int trial = report->ticket.batch, seed = report->ticket.number;
  rc_outcome outcome;
  RC_TRY(rc_search_run(self->search, trial, seed, self->world->group, poll, self->experiment,
                       &outcome));
  report->outcome = (int32_t)outcome.kind;
  report->value = outcome.loss;
  if (self->world->group->member > 0) return RC_OK;
  RC_TRY(rc_journal_append(&self->journal, rc_search_fingerprint(self->search, trial),
                           rc_search_attempt(self->search, trial, seed), report->outcome,
                           &outcome.loss, sizeof outcome.loss));
  return rc_journal_sync(&self->journal);
}

static rc_outcome *outcomes_of(const search_job *self, int trial) {
  const rc_round *round = &self->search->round;
  return self->outcomes + (size_t)(trial - round->first) * round->seeds;
}

static bool is_open(void *context, rc_ticket ticket) {
  return ((search_job *)context)->search->trials[ticket.batch].state == RC_TRIAL_OPEN;
}

static void count_known(search_job *self, int number) {
  const rc_trial *trial = &self->search->trials[number];
  const rc_outcome *outcomes = outcomes_of(self, number);
  while (trial->state == RC_TRIAL_OPEN && outcomes[trial->attempts].kind != RC_OUTCOME_UNKNOWN)
    rc_search_count(self->search, number, outcomes[trial->attempts]);
}

static rc_status receive_outcome(void *context, const rc_report *report) {
  search_job *self = context;
  outcomes_of(self, report->ticket.batch)[report->ticket.number] =
      (rc_outcome){report->outcome, report->value};
  count_known(self, report->ticket.batch);
  self->new_attempts++;
  return RC_OK;
}

/* The attempt that is surest to count: the fewest of its trial's are still awaited before it. */
static rc_status next_attempt(void *context, int ahead, rc_ticket *ticket, bool *found) {
  search_job *self = context;
  const rc_round *round = &self->search->round;
  int sure = 0, fewest_awaited = INT_MAX;
  for (int i = 0; i < round->count && sure <= ahead; i++) {
    const rc_trial *trial = &self->search->trials[round->first + i];
    int *seed = &self->next_seeds[i];
    while (*seed < round->seeds &&
           outcomes_of(self, round->first + i)[*seed].kind != RC_OUTCOME_UNKNOWN)
      ++*seed;
    if (trial->state != RC_TRIAL_OPEN || *seed == round->seeds) continue;
    const int awaited = *seed - trial->attempts;
    sure += awaited == 0;
    if (awaited >= fewest_awaited) continue;
    fewest_awaited = awaited;
    *ticket = (rc_ticket){round->first + i, *seed};
  }
  *found = ahead > 0 ? sure > ahead : fewest_awaited < INT_MAX;
  if (*found) self->next_seeds[ticket->batch - round->first]++;
  return RC_OK;
}

static rc_status recall_trial(search_job *self, int trial) {
  const uint64_t fingerprint = rc_search_fingerprint(self->search, trial);
  for (int seed = 0; seed < self->search->round.seeds; seed++) {
    const rc_entry *entry = rc_journal_index_find(self->journals, fingerprint,
                                                  rc_search_attempt(self->search, trial, seed));
    if (!entry) continue;
    rc_outcome *outcome = &outcomes_of(self, trial)[seed];
    outcome->kind = entry->header.tag;
    RC_TRY(rc_journal_index_read(self->journals, entry, &outcome->loss, sizeof outcome->loss));
  }
  count_known(self, trial);
  return RC_OK;
}

static rc_status begin_round(search_job *self) {
  const rc_round *round = &self->search->round;
  RC_TRY(rc_search_advance(self->search));
  if (round->count == 0) return RC_OK;
  free(self->outcomes);
  RC_ALLOCATE(self->outcomes, (size_t)round->count * round->seeds);
  free(self->next_seeds);
  RC_ALLOCATE(self->next_seeds, round->count);
  for (int i = 0; i < round->count; i++) RC_TRY(recall_trial(self, round->first + i));
  return RC_OK;
}

rc_status rc_search_compute(rc_world *world, rc_search *search, rc_experiment *experiment,
                            const rc_journal_index *journals, rc_stop stop,
                            rc_search_watcher watcher) {
  RC_SCOPED(release_job)
  search_job self = {.world = world,
                     .search = search,
                     .experiment = experiment,
                     .journals = journals,
                     .journal =
                         rc_journal_named(journals->folder, journals->last_run + 1, world->rank)};
  const rc_job job = {.context = &self,
                      .stop = stop,
                      .work = run_attempt,
                      .next = next_attempt,
                      .receive = receive_outcome,
                      .wanted = is_open};
  for (rc_round *round = &search->round;;) {
    RC_TRY(rc_world_agree(world, world->rank == 0 ? begin_round(&self) : RC_OK));
    rc_broadcast(world->all, round, sizeof *round);
    if (round->count == 0) return RC_OK;
    rc_broadcast(world->all, rc_search_values(search, round->first),
                 sizeof(double) * round->count * search->range_count);
    RC_TRY(rc_farm_run(world, &job));
    if (world->rank == 0 && watcher.round_finished)
      watcher.round_finished(watcher.context, search, self.new_attempts);
  }
}

rc_status rc_search_check_memory(rc_world *world, const rc_search *search) {
  RC_SCOPED(rc_study_release) rc_study *largest = NULL;
  RC_SCOPED(rc_plan_release) rc_plan plan = {0};
  RC_TRY(rc_world_agree(world, rc_search_largest_study(search, &largest)));
  RC_TRY(rc_world_agree(world, rc_plan_create(largest, search->recordings, &plan)));
  return rc_ensemble_check_memory(world, &plan);
}
