/* Whether a study fits the memory and the disk, found before any work is done. */
#include <math.h>
#include <stdlib.h>
#include <sys/statvfs.h>

#include "base/memory.h"
#include "base/memory_limit.h"
#include "ensemble/ensemble.h"
#include "result/result.h"

static int ranks_on_this_node(const rc_world *world) {
  MPI_Comm node;
  int ranks;
  MPI_Comm_split_type(world->all, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_size(node, &ranks);
  MPI_Comm_free(&node);
  return ranks;
}

/* Ranks beyond what the attempts can occupy stay idle, and take next to nothing. */
static double node_bytes(const rc_needs *needs, int ranks_here, int group_size) {
  return needs->rank_bytes * (double)RC_MIN(ranks_here, needs->most_attempts * group_size);
}

static rc_status check_node(const rc_world *world, const rc_plan *plan, int ranks_here) {
  const int group_size = world->group->size;
  const rc_memory_limit node = rc_node_memory(ranks_here), rank = rc_rank_memory();
  const double memory = node.bytes;
  rc_needs needs, shared;
  RC_TRY(rc_plan_needs(plan, group_size, &needs));
  const double fit_bytes =
      needs.fit_bytes * (double)RC_MIN(ranks_here, (int64_t)plan->point_count * group_size);
  RC_REQUIRE(
      fit_bytes <= memory, RC_BAD_INPUT,
      "the replicas' histograms need %.3g GB of memory, and a node has %.3g GB free%s; lower "
      "ensemble.replicas",
      fit_bytes / 1e9, memory / 1e9, node.cause);
  const double rank_bytes = fmax(needs.rank_bytes, needs.fit_bytes);
  RC_REQUIRE(rank_bytes <= rank.bytes, RC_BAD_INPUT,
             "the study needs %.3g GB of memory a rank, and %s leaves %.3g GB; raise that limit or "
             "parallel.ranks_per_replica",
             rank_bytes / 1e9, rank.cause, rank.bytes / 1e9);
  if (node_bytes(&needs, ranks_here, group_size) <= memory) return RC_OK;
  rc_error_set("the study needs %.3g GB of memory a rank, and a node has %.3g GB free for its %d%s",
               needs.rank_bytes / 1e9, memory / 1e9, ranks_here, node.cause);
  const int fitting_ranks = (int)(memory / needs.rank_bytes);
  if (fitting_ranks > 0)
    rc_error_set("%s; it fits with at most %d rank%s a node", rc_error_message(), fitting_ranks,
                 fitting_ranks > 1 ? "s" : "");
  for (int size = group_size + 1; size <= 1024; size++) {
    if (size <= world->size ? world->size % size : size % ranks_here) continue;
    RC_TRY(rc_plan_needs(plan, size, &shared));
    if (node_bytes(&shared, ranks_here, size) > memory) continue;
    return RC_FAIL(RC_BAD_INPUT, "%s; %s with parallel.ranks_per_replica = %d%s",
                   rc_error_message(), fitting_ranks > 0 ? "or" : "it fits", size,
                   size > world->size ? ", on more nodes" : "");
  }
  return fitting_ranks > 0
             ? RC_BAD_INPUT
             : RC_FAIL(RC_BAD_INPUT, "%s; use fewer reservoir.nodes or a shorter window",
                       rc_error_message());
}

rc_status rc_ensemble_check_memory(rc_world *world, const rc_plan *plan) {
  return rc_world_agree(world, check_node(world, plan, ranks_on_this_node(world)));
}

rc_status rc_ensemble_check_disk(const rc_plan *plan, const rc_journal_index *journals) {
  rc_needs needs;
  RC_TRY(rc_plan_needs(plan, 1, &needs));
  double journalled = 0;
  for (size_t i = 0; i < journals->count; i++)
    journalled += (double)journals->entries[i].header.bytes;
  const double needed = fmax(0, needs.result_bytes - rc_result_draft_bytes(journals->folder)) +
                        fmax(0, needs.journal_bytes - journalled);
  struct statvfs disk;
  if (statvfs(journals->folder, &disk) != 0) return RC_OK;
  const double available = (double)disk.f_bavail * (double)disk.f_frsize;
  RC_REQUIRE(needed <= available, RC_BAD_INPUT,
             "the study needs %.4g MB of disk, and only %.4g MB are free; make room, write "
             "elsewhere with -o, or lower output.networks",
             needed / 1e6, available / 1e6);
  return RC_OK;
}
