#include "ensemble/mpi_group.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "ensemble/scalapack.h"
#include "ensemble/shared_sums.h"

typedef struct {
  rc_group group; /* first, so that the group's address is the group's */
  MPI_Comm members;
  rc_scalapack scalapack;
  rc_shared_sums memory;
  int *counts, *firsts; /* of each member's share */
  double *terms;        /* every member's terms for this member's share of a sum */
  int *term_counts, *term_firsts;
} mpi_group;

static void find_shares(mpi_group *self, int total) {
  for (int member = 0; member < self->group.size; member++) {
    const rc_span share = rc_group_share(&self->group, member, total);
    self->firsts[member] = share.first;
    self->counts[member] = share.count;
  }
}

static void exchange(const rc_group *group, void *values, int total, size_t item_bytes) {
  mpi_group *self = group->context;
  MPI_Datatype item;
  MPI_Type_contiguous((int)item_bytes, MPI_BYTE, &item);
  MPI_Type_commit(&item);
  find_shares(self, total);
  MPI_Allgatherv(MPI_IN_PLACE, 0, item, values, self->counts, self->firsts, item, self->members);
  MPI_Type_free(&item);
}

/* MPI_Allreduce does not promise every rank the same bits, nor the same order of additions on
 * every network. So each member adds up its share of the values in member order, for all. */
static void sum_piece(mpi_group *self, double *values, int count) {
  const rc_group *group = &self->group;
  const rc_span own = rc_group_share(group, group->member, count);
  find_shares(self, count);
  for (int member = 0; member < group->size; member++) {
    self->term_counts[member] = own.count;
    self->term_firsts[member] = member * own.count;
  }
  MPI_Alltoallv(values, self->counts, self->firsts, MPI_DOUBLE, self->terms, self->term_counts,
                self->term_firsts, MPI_DOUBLE, self->members);
  memcpy(values + own.first, self->terms, own.count * sizeof *values);
  for (int member = 1; member < group->size; member++)
    for (int i = 0; i < own.count; i++)
      values[own.first + i] += self->terms[member * own.count + i];
  MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DOUBLE, values, self->counts, self->firsts, MPI_DOUBLE,
                 self->members);
}

/* Long sums go in pieces, which bounds the room for their terms. */
static void sum(const rc_group *group, double *values, size_t count) {
  mpi_group *self = group->context;
  for (size_t first = 0; first < count; first += RC_SUM_PIECE) {
    const int piece = (int)RC_MIN(count - first, RC_SUM_PIECE);
    if (self->memory.slots)
      rc_shared_sums_sum(&self->memory, self->members, values + first, piece);
    else
      sum_piece(self, values + first, piece);
  }
}

static rc_status join(MPI_Comm members, mpi_group *self) {
  int size, member;
  MPI_Comm_size(members, &size);
  MPI_Comm_rank(members, &member);
  self->group = *rc_group_alone();
  if (size == 1) return RC_OK;
  RC_ALLOCATE(self->counts, size);
  RC_ALLOCATE(self->firsts, size);
  RC_ALLOCATE(self->terms, RC_SUM_PIECE + size);
  RC_ALLOCATE(self->term_counts, size);
  RC_ALLOCATE(self->term_firsts, size);
  MPI_Comm_dup(members, &self->members);
  rc_scalapack_open(self->members, &self->scalapack);
  rc_shared_sums_open(self->members, &self->memory);
  self->group = (rc_group){size, member, sum, exchange, &self->scalapack.operators, self};
  return RC_OK;
}

rc_status rc_mpi_group_create(MPI_Comm members, rc_group **group) {
  mpi_group *self;
  RC_ALLOCATE(self, 1);
  *group = &self->group;
  const rc_status status = join(members, self);
  if (status != RC_OK) rc_mpi_group_release(group);
  return status;
}

void rc_mpi_group_release(rc_group **group) {
  mpi_group *self = (mpi_group *)*group;
  if (!self) return;
  if (self->group.size > 1) {
    rc_shared_sums_close(&self->memory);
    rc_scalapack_close(&self->scalapack);
    MPI_Comm_free(&self->members);
  }
  free(self->counts);
  free(self->firsts);
  free(self->terms);
  free(self->term_counts);
  free(self->term_firsts);
  free(self);
  *group = NULL;
}
