/* How many tickets a second rank 0 can serve: it only polls, and the others answer at once. */
#include <stdio.h>

#include "base/clock.h"
#include "ensemble/farm.h"
#include "replica/schedule.h"

enum { TICKETS = 50000 };

typedef struct {
  int rank;
  rc_schedule schedule;
} bench;

static rc_status work(void *context, const rc_poll *poll, rc_report *report) {
  const bench *self = context;
  (void)report;
  while (self->rank == 0 && self->schedule.accepted < TICKETS - 1) RC_TRY(rc_poll_call(poll));
  return RC_OK;
}

static rc_status next(void *context, int ahead, rc_ticket *ticket, bool *found) {
  rc_schedule *schedule = &((bench *)context)->schedule;
  *ticket = (rc_ticket){0, rc_schedule_next(schedule, ahead)};
  *found = ticket->number >= 0;
  return *found ? rc_schedule_mark(schedule, ticket->number, RC_RUNNING) : RC_OK;
}

static rc_status receive(void *context, const rc_report *report) {
  return rc_schedule_mark(&((bench *)context)->schedule, report->ticket.number, RC_ACCEPTED);
}

static rc_status measure(rc_world *world) {
  RC_REQUIRE(world->size > 1, RC_BAD_INPUT, "start this with mpirun -n 2 or more");
  RC_TRY(rc_world_divide(world, 1));
  bench self = {world->rank, rc_schedule_begin((rc_quota){TICKETS, TICKETS, TICKETS})};
  const double start = rc_clock_now();
  const rc_status status = rc_farm_run(
      world, &(rc_job){.context = &self, .work = work, .next = next, .receive = receive});
  if (world->rank == 0)
    printf("Rank 0 served %.0f requests a second.\n",
           self.schedule.accepted / (rc_clock_now() - start));
  rc_schedule_release(&self.schedule);
  return status;
}

int main(void) {
  rc_mpi_start();
  rc_world world = rc_world_of(MPI_COMM_WORLD);
  const rc_status status = measure(&world);
  if (status != RC_OK) fprintf(stderr, "%s\n", rc_error_message());
  rc_world_release(&world);
  rc_mpi_end();
  return (int)status;
}
