/* The operators of rc_linear_algebra on a process grid of one row. */
#pragma once

#include <mpi.h>

#include "base/linear_algebra.h"

/* The group's `algebra` points at the first field, through which the operators find the grid. */
typedef struct {
  rc_linear_algebra operators;
  int system, grid; /* BLACS's handles for the communicator and for the grid */
} rc_scalapack;

/* Both are collective. */
void rc_scalapack_open(MPI_Comm members, rc_scalapack *scalapack);
void rc_scalapack_close(rc_scalapack *scalapack);
