/* The tests of the regression, the window and the group run on the group of all ranks: one under
 * ctest, and several under mpirun. */
#pragma once

#include "base/memory.h"
#include "base/random.h"
#include "check.h"
#include "ensemble/mpi_group.h"
#include "ensemble/world.h"

static inline int join_group(void **state) {
  rc_group *group = NULL;
  rc_mpi_start();
  const rc_status status = rc_mpi_group_create(MPI_COMM_WORLD, &group);
  *state = group;
  return (int)status;
}

static inline int leave_group(void **state) {
  rc_group *group = *state;
  rc_mpi_group_release(&group);
  rc_mpi_end();
  return 0;
}

static inline void assert_same_on_all_ranks(const void *values, size_t bytes) {
  RC_AUTO char *first = rc_allocate(bytes, 1);
  memcpy(first, values, bytes);
  MPI_Bcast(first, (int)bytes, MPI_BYTE, 0, MPI_COMM_WORLD);
  assert_memory_equal(values, first, bytes);
}

/* A poll that stops the work at the call that brings *context to zero. */
static inline rc_status count_down(void *context) {
  return --*(int *)context == 0 ? RC_STOPPED : RC_OK;
}

/* steps x nodes states like a driven reservoir's: smooth, collinear, of few dimensions. */
static inline double *smooth_states(int steps, int nodes, uint64_t seed) {
  double *states = rc_allocate((size_t)steps * nodes, sizeof *states);
  RC_AUTO double(*drive)[3] = rc_allocate(steps, sizeof *drive);
  for (int t = 0; t < steps; t++)
    for (int i = 0; i < 3; i++) drive[t][i] = sin(0.07 * sqrt(1 + 2 * i) * t + i);
  rc_random random = rc_random_stream(seed, 0, RC_DRAW_STATE, 0);
  for (int node = 0; node < nodes; node++) {
    double w[4];
    for (int i = 0; i < 4; i++) w[i] = rc_random_between(&random, -1, 1);
    for (int t = 0; t < steps; t++)
      states[(size_t)t * nodes + node] =
          tanh(w[0] * drive[t][0] + w[1] * drive[t][1] + w[2] * drive[t][2] + w[3] / 2);
  }
  return states;
}
