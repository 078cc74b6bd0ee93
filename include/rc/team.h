/* The rc_group of the ranks of an MPI communicator. Several teams may work at once. */
#pragma once

#include <mpi.h>

#include "rc/group.h"

/* Collective over `members`, which stays the caller's. A team of one is rc_group_alone(). */
rc_status rc_team_create(MPI_Comm members, rc_group **group);

/* Collective; call it before MPI_Finalize. */
void rc_team_release(rc_group **group);
