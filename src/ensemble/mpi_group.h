/* The rc_group of the ranks of an MPI communicator. Several groups may work at once. */
#pragma once

#include <mpi.h>

#include "base/group.h"

/* Collective over `members`, which stays the caller's. A group of one is rc_group_alone(). */
rc_status rc_mpi_group_create(MPI_Comm members, rc_group **group);

/* Collective; call it before MPI_Finalize. */
void rc_mpi_group_release(rc_group **group);
