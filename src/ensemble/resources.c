/* Whether a study fits the memory and the disk, found before any work is done. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/statvfs.h>

#include "base/memory.h"
#include "ensemble/ensemble.h"
#include "result/result.h"

/* What `format` reads from the first line that it fits; infinite if none does. */
static double number_in_file(const char *path, const char *format) {
  double number = INFINITY;
  FILE *file = fopen(path, "r");
  for (char line[256];
       file && fgets(line, sizeof line, file) && sscanf(line, format, &number) != 1;) {
  }
  if (file) fclose(file);
  return number;
}

/* SLURM and containers set their limit on some ancestor of our control group. */
static double inherited_limit(const char *mount, char *group, const char *name) {
  double limit = INFINITY;
  for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
    *end = '\0';
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s%s/%s", mount, group, name);
    limit = fmin(limit, number_in_file(path, "%lf"));
  }
  return limit;
}

static double control_group_limit(void) {
  double limit = INFINITY;
  FILE *file = fopen("/proc/self/cgroup", "r");
  for (char line[1024], controllers[256], group[1024]; file && fgets(line, sizeof line, file);) {
    if (sscanf(line, "0::%1023[^\n]", group) == 1)
      limit = fmin(limit, inherited_limit("/sys/fs/cgroup", group, "memory.max"));
    else if (sscanf(line, "%*d:%255[^:]:%1023[^\n]", controllers, group) == 2 &&
             strstr(controllers, "memory"))
      limit = fmin(limit, inherited_limit("/sys/fs/cgroup/memory", group, "memory.limit_in_bytes"));
  }
  if (file) fclose(file);
  return limit;
}

static double number_in_variable(const char *name) {
  const char *text = getenv(name);
  return text ? strtod(text, NULL) : 0;
}

/* SLURM counts in MiB, and 0 means all. */
static double slurm_limit(double mebibytes) {
  return mebibytes > 0 ? mebibytes * (1 << 20) : INFINITY;
}

typedef struct {
  double bytes;
  const char *cause;
} memory_limit;

static memory_limit lesser(memory_limit a, memory_limit b) {
  return b.bytes < a.bytes ? b : a;
}

static memory_limit node_memory(int ranks_here) {
  /* A launcher may hand on the first node's count of CPUs, which can be less than this one's. */
  const double cpus = fmax(number_in_variable("SLURM_CPUS_ON_NODE"),
                           ranks_here * fmax(1, number_in_variable("SLURM_CPUS_PER_TASK")));
  memory_limit limit = {1024 * number_in_file("/proc/meminfo", "MemAvailable: %lf"), ""};
  limit = lesser(limit, (memory_limit){slurm_limit(number_in_variable("SLURM_MEM_PER_NODE")),
                                       " (by SLURM's --mem)"});
  limit = lesser(limit, (memory_limit){slurm_limit(number_in_variable("SLURM_MEM_PER_CPU") * cpus),
                                       " (by SLURM's --mem-per-cpu)"});
  return lesser(limit, (memory_limit){control_group_limit(), " (by its control group)"});
}

/* What a ulimit leaves beside the libraries. OpenBLAS has yet to map its workspace of 128 MiB, and
 * would try for ever. */
static double room_under(int resource, const char *used) {
  struct rlimit limit;
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return INFINITY;
  return fmax(0, (double)limit.rlim_cur - 1024 * number_in_file("/proc/self/status", used) - 160e6);
}

static memory_limit rank_memory(void) {
  return lesser((memory_limit){room_under(RLIMIT_AS, "VmSize: %lf"), "ulimit -v"},
                (memory_limit){room_under(RLIMIT_DATA, "VmData: %lf"), "ulimit -d"});
}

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
  const memory_limit node = node_memory(ranks_here), rank = rank_memory();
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
