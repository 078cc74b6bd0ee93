/* Only the first member of a group exchanges messages with rank 0. Every ticket is answered by
 * exactly one reply, so no message is left in flight at the end. */
#include "ensemble/farm.h"

#include <string.h>

#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"

enum { ORDER_TAG = 1, REPLY_TAG };
enum { DEPTH = 2 }; /* tickets that a group holds: the one at work, and a spare */

typedef struct {
  enum { WORK, CANCEL, QUIT } kind;
  rc_ticket ticket;
} order;

typedef struct {
  int group;
  bool finished, signalled;
  rc_report report;
} reply;

typedef struct {
  int count;
  struct held {
    rc_ticket ticket;
    bool cancelled;
  } held[DEPTH];
} queue;

typedef struct {
  rc_world *world;
  const rc_job *job;
  queue own;
  bool quit;
  MPI_Request request; /* for `order`, or on rank 0 for `reply` */
  order order;
  reply reply;
  /* Rank 0's view of all the groups. */
  queue *queues;
  int tickets_out;
  bool changed, stopping, cut_short;
} farm;

static bool is_signalled(const farm *self) {
  return self->job->stop.signalled && *self->job->stop.signalled;
}

bool rc_stop_has_come(const rc_stop *stop) {
  static double next_look;
  const double now = rc_clock_now();
  if (stop->file && now >= next_look) {
    if (access(stop->file, F_OK) == 0) return true;
    next_look = now + 0.25;
  }
  return (stop->signalled && *stop->signalled) || (stop->deadline > 0 && now > stop->deadline);
}

static void pop(queue *tickets) {
  memmove(tickets->held, tickets->held + 1, --tickets->count * sizeof *tickets->held);
}

static void apply(queue *tickets, order given) {
  if (given.kind == WORK) tickets->held[tickets->count++] = (struct held){given.ticket, false};
  for (int i = 0; given.kind == CANCEL && i < tickets->count; i++)
    tickets->held[i].cancelled |=
        !memcmp(&tickets->held[i].ticket, &given.ticket, sizeof given.ticket);
}

static void take_order(farm *self, order given) {
  apply(&self->own, given);
  self->quit |= given.kind == QUIT;
}

static void give_order(farm *self, int group, order given) {
  apply(&self->queues[group], given);
  if (group == 0)
    take_order(self, given);
  else
    MPI_Send(&given, sizeof given, MPI_BYTE, group * self->world->group->size, ORDER_TAG,
             self->world->all);
}

static rc_status take_reply(farm *self, const reply *answer) {
  pop(&self->queues[answer->group]);
  self->tickets_out--;
  self->changed = true;
  self->stopping |= answer->signalled;
  self->cut_short |= self->stopping && !answer->finished;
  return answer->finished ? self->job->receive(self->job->context, &answer->report) : RC_OK;
}

static bool has_arrived(farm *self, void *message, int bytes, int tag) {
  if (self->request == MPI_REQUEST_NULL)
    MPI_Irecv(message, bytes, MPI_BYTE, MPI_ANY_SOURCE, tag, self->world->all, &self->request);
  int arrived;
  MPI_Test(&self->request, &arrived, MPI_STATUS_IGNORE);
  return arrived;
}

static void cancel_unwanted(farm *self) {
  const rc_job *job = self->job;
  for (int group = 0; group < self->world->group_count; group++)
    for (int i = 0; i < self->queues[group].count; i++) {
      const struct held held = self->queues[group].held[i];
      if (!held.cancelled &&
          (self->stopping || (job->wanted && !job->wanted(job->context, held.ticket))))
        give_order(self, group, (order){CANCEL, held.ticket});
    }
}

/* Idle groups come first, and rank 0's own last: with little to do, it had better only serve. */
static rc_status hand_out(farm *self) {
  const int groups = self->world->group_count;
  for (int depth = 0; depth < DEPTH; depth++)
    for (int group = groups - 1; group >= depth; group--) {
      if (self->queues[group].count != depth) continue;
      rc_ticket ticket;
      bool found;
      RC_TRY(self->job->next(self->job->context, depth * (groups - 1), &ticket, &found));
      self->cut_short |= found && self->stopping;
      if (!found || self->stopping) return RC_OK;
      give_order(self, group, (order){WORK, ticket});
      self->tickets_out++;
    }
  return RC_OK;
}

static rc_status serve(farm *self) {
  const rc_job *job = self->job;
  while (self->tickets_out > self->queues[0].count &&
         has_arrived(self, &self->reply, sizeof self->reply, REPLY_TAG))
    RC_TRY(take_reply(self, &self->reply));
  if (!self->stopping && rc_stop_has_come(&job->stop)) self->stopping = self->changed = true;
  if (self->changed) {
    self->changed = false;
    cancel_unwanted(self);
    RC_TRY(hand_out(self));
    for (int group = 0; self->tickets_out == 0 && group < self->world->group_count; group++)
      give_order(self, group, (order){.kind = QUIT});
  }
  if (job->tick) job->tick(job->context);
  return RC_OK;
}

static rc_status exchange_messages(farm *self) {
  if (self->world->rank == 0) return serve(self);
  while (!self->quit && has_arrived(self, &self->order, sizeof self->order, ORDER_TAG))
    take_order(self, self->order);
  return RC_OK;
}

static rc_status poll_ticket(void *context) {
  farm *self = context;
  const rc_group *group = self->world->group;
  if (group->member == 0) RC_TRY(exchange_messages(self));
  double cancelled = is_signalled(self) || (group->member == 0 && self->own.held[0].cancelled);
  group->sum(group, &cancelled, 1);
  return cancelled > 0 ? RC_STOPPED : RC_OK;
}

static rc_status await_order(farm *self, order *next) {
  for (int naps = 0; self->world->group->member == 0; rc_nap(&naps)) {
    RC_TRY(exchange_messages(self));
    *next = (order){self->own.count > 0 ? WORK : QUIT, self->own.held[0].ticket};
    if (self->own.count > 0 || self->quit) break;
    if (self->world->rank == 0) naps = RC_MIN(naps, 30); /* the others wait for this one */
  }
  if (self->world->group->size > 1) rc_broadcast(self->world->group_ranks, next, sizeof *next);
  return RC_OK;
}

static rc_status work_on(farm *self, rc_ticket ticket) {
  const rc_poll poll = {poll_ticket, self};
  reply answer = {.group = self->world->group_index, .report.ticket = ticket};
  rc_status status = rc_poll_call(&poll);
  if (status == RC_OK) status = self->job->work(self->job->context, &poll, &answer.report);
  if (status != RC_STOPPED) RC_TRY(status);
  if (self->world->group->member > 0) return RC_OK;
  answer.finished = status == RC_OK;
  answer.signalled = !answer.finished && !self->own.held[0].cancelled;
  pop(&self->own);
  if (self->world->rank == 0) return take_reply(self, &answer);
  MPI_Send(&answer, sizeof answer, MPI_BYTE, 0, REPLY_TAG, self->world->all);
  return RC_OK;
}

rc_status rc_farm_run(rc_world *world, const rc_job *job) {
  RC_AUTO queue *queues = NULL;
  RC_ALLOCATE(queues, world->group_count);
  farm self = {
      .world = world, .job = job, .request = MPI_REQUEST_NULL, .queues = queues, .changed = true};
  for (order next = {0};;) {
    RC_TRY(await_order(&self, &next));
    if (next.kind == QUIT) break;
    RC_TRY(work_on(&self, next.ticket));
  }
  return rc_world_agree(
      world, self.cut_short
                 ? RC_FAIL(RC_STOPPED,
                           "stopped early, with all finished work saved; the same command resumes")
                 : RC_OK);
}
