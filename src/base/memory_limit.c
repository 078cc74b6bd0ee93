#include "base/memory_limit.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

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

static rc_memory_limit lesser(rc_memory_limit a, rc_memory_limit b) {
  return b.bytes < a.bytes ? b : a;
}

rc_memory_limit rc_node_memory(int ranks_here) {
  /* A launcher may hand on the first node's count of CPUs, which can be less than this one's. */
  const double cpus = fmax(number_in_variable("SLURM_CPUS_ON_NODE"),
                           ranks_here * fmax(1, number_in_variable("SLURM_CPUS_PER_TASK")));
  rc_memory_limit limit = {1024 * number_in_file("/proc/meminfo", "MemAvailable: %lf"), ""};
  limit = lesser(limit, (rc_memory_limit){slurm_limit(number_in_variable("SLURM_MEM_PER_NODE")),
                                          " (by SLURM's --mem)"});
  limit =
      lesser(limit, (rc_memory_limit){slurm_limit(number_in_variable("SLURM_MEM_PER_CPU") * cpus),
                                      " (by SLURM's --mem-per-cpu)"});
  return lesser(limit, (rc_memory_limit){control_group_limit(), " (by its control group)"});
}

/* What a ulimit leaves beside the libraries. OpenBLAS has yet to map its workspace of 128 MiB, and
 * would try for ever. */
static double room_under(int resource, const char *used) {
  struct rlimit limit;
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return INFINITY;
  return fmax(0, (double)limit.rlim_cur - 1024 * number_in_file("/proc/self/status", used) - 160e6);
}

rc_memory_limit rc_rank_memory(void) {
  return lesser((rc_memory_limit){room_under(RLIMIT_AS, "VmSize: %lf"), "ulimit -v"},
                (rc_memory_limit){room_under(RLIMIT_DATA, "VmData: %lf"), "ulimit -d"});
}

rc_status rc_require_memory(size_t bytes, const char *advice) {
  const double room = fmin(rc_node_memory(1).bytes, rc_rank_memory().bytes);
  RC_REQUIRE((double)bytes <= room, RC_FAILED,
             "out of memory: this needs %.3g GB, and %.3g GB are free; %s", (double)bytes / 1e9,
             room / 1e9, advice);
  return RC_OK;
}
