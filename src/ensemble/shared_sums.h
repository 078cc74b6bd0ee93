/* Sums among the members of a group that share a node, through shared memory. A symmetric reservoir
 * sums at every step, where messages would cost as much as half of the product. */
#pragma once

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>

enum { RC_SUM_PIECE = 1 << 16 };

typedef struct {
  MPI_Win window;
  struct rc_sum_slot *slots; /* one for each member; NULL if the group does not suit */
  int size, member;
  unsigned long sums;
} rc_shared_sums;

/* Both are collective. */
void rc_shared_sums_open(MPI_Comm members, rc_shared_sums *memory);
void rc_shared_sums_close(rc_shared_sums *memory);

/* In member order, of at most RC_SUM_PIECE values. */
void rc_shared_sums_sum(rc_shared_sums *memory, MPI_Comm members, double *values, int count);
