/* From the journals to the result file. The fits, the filling and the reading back are jobs for the
 * farm: a ticket is (0, fit) or (point, piece). Each pass skips what the journals' index shows to
 * be done. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "ensemble/ensemble.h"
#include "ensemble/fits.h"

enum { DAMAGED = 1 }; /* an outcome */

typedef struct {
  rc_world *world;
  rc_journal_index *journals;
  rc_stop stop;
  rc_draft draft;
  rc_journal journal;
  /* On rank 0, the tickets of this pass. */
  rc_ticket *tickets;
  size_t ticket_count, handed_out;
  bool is_damaged;
  /* Of the point that was filled last. */
  rc_point_records records;
  rc_places places;
  rc_experiment prepared;
  /* On the first member of a group: the draft, and the pieces that may not be on disk yet. */
  rc_filler filler;
  rc_piece_state reached; /* by this pass */
  int unsaved_count;
  struct unsaved {
    rc_ticket piece;
    size_t receipts_end;
  } unsaved[256];
  double last_saved;
} publication;

static void release_publication(publication *self) {
  rc_draft_release(&self->draft);
  rc_journal_release(&self->journal);
  free(self->tickets);
  rc_point_records_release(&self->records);
  rc_places_release(&self->places);
  rc_experiment_release(&self->prepared);
  rc_filler_release(&self->filler);
}

static rc_status save(publication *self) {
  rc_filler *filler = &self->filler;
  RC_REQUIRE(filler->count == 0 || fdatasync(filler->descriptor) == 0, RC_FAILED,
             "cannot write the result in %s: %s", self->journals->folder, strerror(errno));
  size_t start = 0;
  for (const struct unsaved *one = self->unsaved; one < self->unsaved + self->unsaved_count;
       start = one++->receipts_end) {
    const size_t count = one->receipts_end - start;
    RC_TRY(rc_journal_append(
        &self->journal, rc_draft_piece_key(&self->draft, one->piece.batch, self->reached),
        one->piece.number, 0, count ? filler->receipts + start : &(rc_receipt){0},
        count * sizeof(rc_receipt)));
  }
  self->unsaved_count = 0;
  filler->count = 0;
  RC_TRY(rc_journal_sync(&self->journal));
  self->last_saved = rc_clock_now();
  return RC_OK;
}

/* Waiting for the disk after each small piece would take longer than the piece. */
static rc_status save_now_and_then(publication *self) {
  return self->unsaved_count == RC_COUNT(self->unsaved) || rc_clock_now() > self->last_saved + 0.1
             ? save(self)
             : RC_OK;
}

static rc_status add_missing(publication *self, uint64_t key, int batch, int count) {
  if (self->world->rank > 0) return RC_OK;
  RC_RESIZE(self->tickets, self->ticket_count + count);
  for (int number = 0; number < count; number++)
    if (!rc_journal_index_find(self->journals, key, number))
      self->tickets[self->ticket_count++] = (rc_ticket){batch, number};
  return RC_OK;
}

static rc_status next_ticket(void *context, int ahead, rc_ticket *ticket, bool *found) {
  publication *self = context;
  *found = self->handed_out + ahead < self->ticket_count;
  if (*found) *ticket = self->tickets[self->handed_out++];
  return RC_OK;
}

static rc_status take_report(void *context, const rc_report *report) {
  ((publication *)context)->is_damaged |= report->outcome == DAMAGED;
  return RC_OK;
}

static rc_status run_pass(publication *self, rc_status work(void *, const rc_poll *, rc_report *)) {
  const rc_status status = rc_farm_run(self->world, &(rc_job){.context = self,
                                                              .stop = self->stop,
                                                              .work = work,
                                                              .next = next_ticket,
                                                              .receive = take_report});
  if (status != RC_STOPPED) RC_TRY(status);
  self->ticket_count = self->handed_out = 0;
  RC_TRY(rc_world_agree(self->world, save(self)));
  return status;
}

static rc_status fit(void *context, const rc_poll *poll, rc_report *report) {
  (void)poll;
  publication *self = context;
  RC_TRY(rc_fit_for_draft(&self->draft, report->ticket.number, self->world->group, &self->journal));
  return save_now_and_then(self);
}

static rc_status fill_point(publication *self, rc_ticket piece, const rc_poll *poll) {
  if (!self->records.plan || self->records.point != piece.batch) {
    rc_point_records_release(&self->records);
    RC_TRY(rc_point_records_create(self->draft.plan, self->journals, piece.batch, &self->records));
    RC_TRY(rc_draft_places(&self->draft, &self->records, &self->places));
  }
  const rc_filling filling = {&self->filler, self->world->group, &self->records, &self->places};
  return piece.number == 0 ? rc_fill_example(&filling, &self->prepared, poll)
                           : rc_fill_network(&filling, piece.number - 1);
}

static rc_status open_draft(publication *self, int flags) {
  if (self->filler.descriptor > 0) return RC_OK;
  char path[PATH_MAX];
  rc_draft_path(&self->draft, path);
  return rc_filler_open(&self->filler, path, flags);
}

static rc_status finish_piece(publication *self, rc_ticket piece) {
  self->unsaved[self->unsaved_count++] = (struct unsaved){piece, self->filler.count};
  return save_now_and_then(self);
}

static rc_status fill(void *context, const rc_poll *poll, rc_report *report) {
  publication *self = context;
  const rc_draft *draft = &self->draft;
  const bool writes = self->world->group->member == 0,
             of_point = report->ticket.batch < draft->plan->point_count;
  if (writes) RC_TRY(open_draft(self, O_WRONLY));
  if (of_point) RC_TRY(fill_point(self, report->ticket, poll));
  if (!writes) return RC_OK;
  if (!of_point)
    RC_TRY(rc_fill_resume(&self->filler, draft->state.resume_offset, self->journals,
                          &draft->records, report->ticket.number));
  return finish_piece(self, report->ticket);
}

/* Only once all pieces are written, since a write on one host may undo its neighbour's. */
static rc_status read_back(void *context, const rc_poll *poll, rc_report *report) {
  (void)poll;
  publication *self = context;
  const rc_ticket piece = report->ticket;
  if (self->world->group->member > 0) return RC_OK;
  RC_TRY(open_draft(self, O_RDONLY));
  const rc_entry *entry = rc_journal_index_find(
      self->journals, rc_draft_piece_key(&self->draft, piece.batch, RC_PIECE_WRITTEN),
      piece.number);
  const size_t count = entry ? entry->header.bytes / sizeof(rc_receipt) : 0;
  RC_AUTO rc_receipt *receipts = NULL;
  RC_ALLOCATE(receipts, count);
  RC_TRY(rc_journal_index_read(self->journals, entry, receipts, count * sizeof *receipts));
  bool holds = true;
  for (size_t i = 0; holds && i < count; i++)
    RC_TRY(rc_filler_check(&self->filler, receipts[i], &holds));
  if (holds) return finish_piece(self, piece);
  report->outcome = DAMAGED;
  return RC_OK;
}

static rc_status bring_pieces_to(publication *self, rc_piece_state state) {
  const rc_draft *draft = &self->draft;
  RC_TRY(rc_ensemble_scan_again(self->world, self->journals));
  for (int point = 0; point <= draft->plan->point_count; point++)
    RC_TRY(add_missing(self, rc_draft_piece_key(draft, point, state), point,
                       rc_draft_pieces(draft, point)));
  self->reached = state;
  const rc_status status = run_pass(self, state == RC_PIECE_WRITTEN ? fill : read_back);
  rc_filler_release(&self->filler);
  return status;
}

/* A parallel file system fixes a file's stripes as the file is made, and MPI-IO knows how to ask.
 */
static rc_status ask_for_stripes(const rc_plan *plan, const char *path) {
  rc_needs needs;
  RC_TRY(rc_plan_needs(plan, 1, &needs));
  if (needs.result_bytes < 1e9) return RC_OK;
  char stripes[16];
  snprintf(stripes, sizeof stripes, "%.0f", RC_MIN(needs.result_bytes / 0.5e9, 32));
  MPI_Info hints;
  MPI_File file;
  MPI_Info_create(&hints);
  MPI_Info_set(hints, "striping_factor", stripes);
  MPI_Info_set(hints, "striping_unit", "4194304");
  if (MPI_File_open(MPI_COMM_SELF, path, MPI_MODE_CREATE | MPI_MODE_WRONLY, hints, &file) ==
      MPI_SUCCESS)
    MPI_File_close(&file);
  MPI_Info_free(&hints);
  return RC_OK;
}

static rc_status poll_stop(void *context) {
  RC_REQUIRE(!rc_stop_has_come(context), RC_STOPPED,
             "stopped early, with all finished work saved; the same command resumes");
  return RC_OK;
}

static rc_status lay_out(publication *self, const char *scratch) {
  rc_draft *draft = &self->draft;
  rc_draft_find(draft);
  if (draft->state.steps == 0) RC_TRY(ask_for_stripes(draft->plan, scratch));
  return rc_draft_lay_out(draft, scratch, self->world->size, &(rc_poll){poll_stop, &self->stop},
                          &self->journal);
}

static rc_status commit(const publication *self, rc_output *output) {
  if (self->is_damaged) rc_draft_discard(&self->draft);
  RC_REQUIRE(!self->is_damaged, RC_FAILED,
             "the file system did not keep all that was written for %s. The attempts are safe, and "
             "the same command writes it anew; if this recurs, run it on one host",
             output->path);
  RC_TRY(rc_draft_finish(&self->draft, output->temporary));
  return rc_output_commit(output);
}

rc_status rc_ensemble_publish(rc_world *world, const rc_plan *plan, rc_journal_index *journals,
                              rc_stop stop, rc_output *output) {
  const bool first = world->rank == 0;
  RC_TRY(rc_ensemble_scan_again(world, journals));
  RC_SCOPED(release_publication)
  publication self = {.world = world,
                      .journals = journals,
                      .stop = stop,
                      .journal =
                          rc_journal_named(journals->folder, journals->last_run + 1, world->rank)};
  rc_draft *draft = &self.draft;
  RC_TRY(rc_world_agree(world, rc_draft_begin(plan, journals, draft)));
  RC_TRY(add_missing(&self, draft->key, 0, plan->point_count + rc_plan_scaled_tasks(plan)));
  RC_TRY(run_pass(&self, fit));

  RC_TRY(rc_ensemble_scan_again(world, journals));
  RC_TRY(rc_world_agree(world, first ? lay_out(&self, output->temporary) : RC_OK));
  rc_broadcast(world->all, &draft->state, sizeof draft->state);

  RC_TRY(bring_pieces_to(&self, RC_PIECE_WRITTEN));
  RC_TRY(bring_pieces_to(&self, RC_PIECE_CHECKED));
  return rc_world_agree(world, first ? commit(&self, output) : RC_OK);
}
