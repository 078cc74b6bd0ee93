#include "base/blas.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

/* Null unless the library that was loaded has them: a site may swap its BLAS after the build. */
#define IF_LOADED __attribute__((weak))
IF_LOADED void dgemm_(void);
IF_LOADED void openblas_set_num_threads(int threads);
IF_LOADED char *openblas_get_corename(void);
IF_LOADED void flexiblas_set_num_threads(int threads);
IF_LOADED int flexiblas_current_backend(char *name, size_t size);
IF_LOADED void MKL_Set_Num_Threads(int threads);
IF_LOADED int MKL_CBWR_Get_Auto_Branch(void);
IF_LOADED void bli_thread_set_num_threads(int64_t threads);
IF_LOADED int bli_arch_query_id(void);
IF_LOADED const char *bli_arch_string(int id);

void rc_blas_use_one_thread(void) {
  /* A BLIS that stands in for libblas hides its own calls, but reads this at its first use. */
  setenv("BLIS_NUM_THREADS", "1", 1);
  if (openblas_set_num_threads) openblas_set_num_threads(1);
  if (flexiblas_set_num_threads) flexiblas_set_num_threads(1);
  if (MKL_Set_Num_Threads) MKL_Set_Num_Threads(1);
  if (bli_thread_set_num_threads) bli_thread_set_num_threads(1);
}

/* A system's LAPACK or ScaLAPACK may load a second BLAS, which is then never called. */
static bool is_in_use(const void *function) {
  Dl_info own, used;
  return function &&
         (!dladdr(function, &own) || !dladdr(dgemm_, &used) || own.dli_fbase == used.dli_fbase);
}

static const char *find_core(void) {
  static char name[64];
  if (is_in_use(flexiblas_current_backend)) {
    char backend[48] = "";
    flexiblas_current_backend(backend, sizeof backend - 1);
    snprintf(name, sizeof name, "Flexi %s", backend);
  } else if (is_in_use(MKL_CBWR_Get_Auto_Branch)) {
    snprintf(name, sizeof name, "MKL branch %d", MKL_CBWR_Get_Auto_Branch());
  } else if (is_in_use(bli_arch_string) && bli_arch_query_id) {
    snprintf(name, sizeof name, "BLIS %s", bli_arch_string(bli_arch_query_id()));
  } else {
    return is_in_use(openblas_get_corename) ? openblas_get_corename() : "other";
  }
  return name;
}

/* Asked once a replica, and searching the libraries takes 2% of a small one. */
const char *rc_blas_core(void) {
  static _Thread_local const char *core;
  if (!core) core = find_core();
  return core;
}
