/* Starting and ending MPI. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "ensemble/world.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>

/* Open MPI leaks as it starts, from its own thread too, and as it unloads its plugins. So the leak
 * sanitizer looks before MPI ends, and not in what MPI allocated at its start. */
const char *__lsan_default_suppressions(void) {
  return "leak:libpmix\nleak:libevent\nleak:libmpi\nleak:libopen-pal\nleak:libhwloc\n"
         "leak:mca_sharedfp\n";
}

const char *__lsan_default_options(void) {
  return "print_suppressions=0";
}

#define LEAK_CHECKER(action) __lsan_##action()
#else
#define LEAK_CHECKER(action) (void)0
#endif

static int world_rank = -1; /* once MPI has started */

/* -1 without a launcher. */
static int launched_rank(void) {
  const char *rank = getenv("PMIX_RANK"); /* set by mpirun, and by srun --mpi=pmix */
  if (!rank) rank = getenv("PMI_RANK");
  return rank ? (int)strtol(rank, NULL, 10) : -1;
}

static bool parent_is_launcher(void) {
  static const char *const BEGINNINGS[] = {"mpirun", "mpiexec", "orte",
                                           "prte",   "hydra",   "slurmstepd"};
  char path[32], name[32];
  snprintf(path, sizeof path, "/proc/%d/comm", (int)getppid());
  RC_SCOPED(rc_file_release) FILE *file = fopen(path, "r");
  if (!file || !fgets(name, sizeof name, file)) return false;
  for (int i = 0; i < RC_COUNT(BEGINNINGS); i++)
    if (!strncmp(name, BEGINNINGS[i], strlen(BEGINNINGS[i]))) return true;
  return false;
}

bool rc_is_later_rank(void) {
  return world_rank >= 0 ? world_rank > 0 : launched_rank() > 0 && parent_is_launcher();
}

void rc_mpi_start(void) {
  /* A process on its own needs no daemon and no search for network cards, which take 0.3 s. */
  if (launched_rank() < 0 && !getenv("SLURM_STEP_ID")) {
    setenv("OMPI_MCA_ess_singleton_isolated", "1", false);
    setenv("OMPI_MCA_pml", "ob1", false);
    setenv("OMPI_MCA_btl", "self", false);
    /* Nor a list of devices and displays, for which hwloc loads its plugins and asks each one. */
    setenv("HWLOC_PLUGINS_PATH", "", false);
    setenv("HWLOC_COMPONENTS", "-linuxio", false);
    /* All such processes would share one session folder, and delete it under one another. */
    setenv("OMPI_MCA_orte_create_session_dirs", "0", false);
    setenv("OMPI_MCA_sharedfp", "individual", false);
  }
  LEAK_CHECKER(disable);
  MPI_Init(NULL, NULL);
  LEAK_CHECKER(enable);
  MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
}

void rc_mpi_end(void) {
  LEAK_CHECKER(do_leak_check);
  MPI_Finalize();
}
