/* Open MPI leaks as it starts, from its own thread too, and as it unloads its plugins. So the leak
 * sanitizer looks before MPI ends, and not in what MPI allocated at its start. */
#include "rc/world.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>

const char *__lsan_default_suppressions(void) {
  return "leak:libpmix\nleak:libevent\nleak:libmpi\nleak:libopen-pal\nleak:libhwloc\n";
}
#define LEAK_CHECKER(action) __lsan_##action()
#else
#define LEAK_CHECKER(action) (void)0
#endif

void rc_mpi_start(void) {
  LEAK_CHECKER(disable);
  MPI_Init(NULL, NULL);
  LEAK_CHECKER(enable);
}

void rc_mpi_end(void) {
  LEAK_CHECKER(do_leak_check);
  MPI_Finalize();
}
