/* The ranks of a job, in groups that each share a replica. Waiting here sleeps, where MPI's own
 * blocking calls would spin on a core that a working rank needs.
 *
 * A collective function that fails on one rank returns at once, and the others would wait for
 * ever. So after a failure the caller must abort the job, unless `failed_together` is set. */
#pragma once

#include <mpi.h>
#include <stdbool.h>

#include "base/group.h"
#include "journal/journal.h"
#include "journal/workspace.h"

typedef struct {
  MPI_Comm all, group_ranks; /* `group_ranks` joins the members of this rank's group */
  int rank, size;
  rc_group *group;
  int group_index, group_count;
  bool failed_together;
} rc_world;

/* Whether this process is a rank other than the first. Before MPI starts, that holds only for one
 * that a launcher started itself: a script's commands merely inherit its rank. */
bool rc_is_later_rank(void);

/* MPI_Init and MPI_Finalize, for a program that leaves them to the library. */
void rc_mpi_start(void);
void rc_mpi_end(void);

/* A world without groups yet. */
rc_world rc_world_of(MPI_Comm all);
/* Forms groups of consecutive ranks. Collective. */
rc_status rc_world_divide(rc_world *world, int group_size);
/* Collective. */
void rc_world_release(rc_world *world);

/* Gives every rank the status and message of the first that failed, if any did. Collective. */
rc_status rc_world_agree(rc_world *world, rc_status status);

/* As rc_world_agree, for a step that reads files: if rank 0 took it and another could not, the
 * message names that host, and says that `what` must be shared. */
rc_status rc_world_agree_on_files(rc_world *world, rc_status status, const char *what);
/* Refuses a workspace, claimed by rank 0, that is not the same folder for every rank. Collective.
 */
rc_status rc_world_share_workspace(rc_world *world, const rc_workspace *workspace);

/* For loops that wait: sleeps a little longer at each call. `naps` starts at 0. */
void rc_nap(int *naps);
/* From the communicator's first rank. */
void rc_broadcast(MPI_Comm comm, void *bytes, size_t count);

/* rc_journal_index_scan on rank 0, whose arguments count, and a copy for every rank. Collective. */
rc_status rc_world_scan_journals(rc_world *world, const char *folder, const char *result,
                                 rc_journal_index *journals);
