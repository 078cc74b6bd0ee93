#include "rc/team.h"

#include <stdlib.h>

#include "rc/memory.h"
#include "scalapack.h"

/* Longer sums go in pieces, which keeps MPI's counts within an int. */
enum { SUM_PIECE = 1 << 16 };

typedef struct {
  rc_group group; /* first, so that the group's address is the team's */
  MPI_Comm members;
  rc_scalapack scalapack;
  int *counts, *firsts; /* of each member's share */
  double *parts;        /* every member's terms for this member's share of a sum */
} team;

static void find_shares(team *self, int total) {
  for (int member = 0; member < self->group.size; member++) {
    const rc_span share = rc_group_share(&self->group, member, total);
    self->firsts[member] = share.first;
    self->counts[member] = share.count;
  }
}

static void exchange(const rc_group *group, void *values, int total, size_t item_bytes) {
  team *self = group->context;
  MPI_Datatype item;
  MPI_Type_contiguous((int)item_bytes, MPI_BYTE, &item);
  MPI_Type_commit(&item);
  find_shares(self, total);
  MPI_Allgatherv(MPI_IN_PLACE, 0, item, values, self->counts, self->firsts, item, self->members);
  MPI_Type_free(&item);
}

static void sum(const rc_group *group, double *values, size_t count) {
  team *self = group->context;
  MPI_Allreduce(MPI_IN_PLACE, values, (int)count, MPI_DOUBLE, MPI_SUM, self->members);
}

static rc_status join(MPI_Comm members, team *self) {
  int size, member;
  MPI_Comm_size(members, &size);
  MPI_Comm_rank(members, &member);
  self->group = *rc_group_alone();
  if (size == 1) return RC_OK;
  RC_ALLOCATE(self->counts, size);
  RC_ALLOCATE(self->firsts, size);
  MPI_Comm_dup(members, &self->members);
  rc_scalapack_open(self->members, &self->scalapack);
  self->group = (rc_group){size, member, sum, exchange, &self->scalapack.operators, self};
  return RC_OK;
}

rc_status rc_team_create(MPI_Comm members, rc_group **group) {
  team *self;
  RC_ALLOCATE(self, 1);
  *group = &self->group;
  const rc_status status = join(members, self);
  if (status != RC_OK) rc_team_release(group);
  return status;
}

void rc_team_release(rc_group **group) {
  team *self = (team *)*group;
  if (!self) return;
  if (self->group.size > 1) {
    rc_scalapack_close(&self->scalapack);
    MPI_Comm_free(&self->members);
  }
  free(self->counts);
  free(self->firsts);
  free(self->parts);
  free(self);
  *group = NULL;
}
