/* Sums among the members of a team that share a node, through shared memory. A symmetric reservoir
 * sums at every step, where messages would cost as much as half of the product. */
#pragma once

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>

enum { RC_SUM_PIECE = 1 << 16 };

typedef struct {
  MPI_Win window;
  struct rc_sum_slot *slots; /* one for each member; NULL if the team does not suit */
  int size, member;
  unsigned long sums;
} rc_team_memory;

/* Both are collective. */
void rc_team_memory_open(MPI_Comm members, rc_team_memory *memory);
void rc_team_memory_close(rc_team_memory *memory);

/* In member order, of at most RC_SUM_PIECE values. */
void rc_team_memory_sum(rc_team_memory *memory, MPI_Comm members, double *values, int count);
