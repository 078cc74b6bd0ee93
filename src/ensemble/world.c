#include "ensemble/world.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "ensemble/mpi_group.h"

rc_world rc_world_of(MPI_Comm all) {
  rc_world world = {.all = all, .group_ranks = MPI_COMM_NULL};
  MPI_Comm_rank(all, &world.rank);
  MPI_Comm_size(all, &world.size);
  return world;
}

rc_status rc_world_divide(rc_world *world, int group_size) {
  if (world->size % group_size != 0)
    return rc_world_agree(world, RC_FAIL(RC_BAD_INPUT,
                                         "parallel.ranks_per_replica is %d, so the number of ranks "
                                         "must be a multiple of it, not %d",
                                         group_size, world->size));
  world->group_count = world->size / group_size;
  world->group_index = world->rank / group_size;
  MPI_Comm_split(world->all, world->group_index, world->rank, &world->group_ranks);
  return rc_mpi_group_create(world->group_ranks, &world->group);
}

void rc_world_release(rc_world *world) {
  rc_mpi_group_release(&world->group);
  if (world->group_ranks != MPI_COMM_NULL) MPI_Comm_free(&world->group_ranks);
}

/* A tenth of the time waited so far, so short waits stay short and long ones cost nothing. */
void rc_nap(int *naps) {
  double seconds = 20e-6;
  for (int i = 0; i < *naps; i++) seconds *= 1.1;
  *naps += seconds < 5e-3;
  rc_clock_sleep(seconds);
}

static void wait_for(MPI_Request *request) {
  int done, naps = 0;
  while (MPI_Test(request, &done, MPI_STATUS_IGNORE), !done) rc_nap(&naps);
}

static void broadcast_from(int root, MPI_Comm comm, void *bytes, size_t count) {
  for (size_t sent = 0, piece; sent < count; sent += piece) {
    piece = RC_MIN(count - sent, (size_t)INT_MAX);
    MPI_Request request;
    MPI_Ibcast((char *)bytes + sent, (int)piece, MPI_BYTE, root, comm, &request);
    wait_for(&request);
  }
}

void rc_broadcast(MPI_Comm comm, void *bytes, size_t count) {
  broadcast_from(0, comm, bytes, count);
}

rc_status rc_world_agree(rc_world *world, rc_status status) {
  int first_failed = status == RC_OK ? world->size : world->rank;
  MPI_Request request;
  MPI_Iallreduce(MPI_IN_PLACE, &first_failed, 1, MPI_INT, MPI_MIN, world->all, &request);
  wait_for(&request);
  if (first_failed == world->size) return status;
  struct {
    rc_status status;
    char message[RC_MESSAGE_BYTES];
  } failure = {status, ""};
  snprintf(failure.message, sizeof failure.message, "%s", rc_error_message());
  broadcast_from(first_failed, world->all, &failure, sizeof failure);
  world->failed_together = true;
  return RC_FAIL(failure.status, "%s", failure.message);
}

rc_status rc_world_agree_on_files(rc_world *world, rc_status status, const char *what) {
  if (status != RC_OK && world->rank > 0) {
    char host[MPI_MAX_PROCESSOR_NAME];
    int length;
    MPI_Get_processor_name(host, &length);
    rc_error_set("rank %d on %s: %s; %s must be shared by all hosts, under the same path",
                 world->rank, host, rc_error_message(), what);
  }
  return rc_world_agree(world, status);
}

static rc_status leave_mark(const rc_workspace *workspace, char mark[PATH_MAX]) {
  rc_workspace_scratch(workspace, mark);
  RC_SCOPED(rc_file_release) FILE *file = fopen(mark, "w");
  RC_REQUIRE(file, RC_BAD_INPUT, "cannot write in %s: %s", workspace->folder, strerror(errno));
  return RC_OK;
}

/* A network file system can take a moment to show a new file. */
static rc_status find_mark(char mark[PATH_MAX]) {
  for (const double patience = rc_clock_now() + 2; access(mark, W_OK) != 0; rc_clock_sleep(0.05)) {
    if (rc_clock_now() < patience) continue;
    *strrchr(mark, '/') = '\0';
    return RC_FAIL(RC_BAD_INPUT, "cannot reach the %s of rank 0", mark);
  }
  return RC_OK;
}

rc_status rc_world_share_workspace(rc_world *world, const rc_workspace *workspace) {
  char mark[PATH_MAX] = "";
  RC_TRY(rc_world_agree(world, world->rank == 0 ? leave_mark(workspace, mark) : RC_OK));
  rc_broadcast(world->all, mark, sizeof mark);
  const rc_status status = rc_world_agree_on_files(world, find_mark(mark), "the output's folder");
  if (world->rank == 0) unlink(mark);
  return status;
}

rc_status rc_world_scan_journals(rc_world *world, const char *folder, const char *result,
                                 rc_journal_index *journals) {
  rc_journal_index_release(journals);
  RC_TRY(rc_world_agree(world, world->rank == 0 ? rc_journal_index_scan(folder, result, journals)
                                                : RC_OK));
  rc_broadcast(world->all, journals, offsetof(rc_journal_index, capacity));
  if (world->rank > 0) RC_ALLOCATE(journals->entries, journals->count);
  rc_broadcast(world->all, journals->entries, journals->count * sizeof(rc_entry));
  return RC_OK;
}
