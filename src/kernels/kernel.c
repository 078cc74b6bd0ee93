#include "kernels/kernel.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "kernels/kernel_table.h"

static const rc_kernels *const fastest_first[] = {
#ifdef RC_X86
    &rc_kernels_avx512,
#ifdef RC_AVXVNNI
    &rc_kernels_avxvnni,
#endif
    &rc_kernels_avx2,
#elif defined(RC_NEON)
    &rc_kernels_neon,
#endif
    &rc_kernels_generic};

static const rc_kernels *_Atomic chosen;

static const rc_kernels *find(const char *name) {
  for (int i = 0; i < RC_COUNT(fastest_first); i++) {
    const rc_kernels *kernels = fastest_first[i];
    if (name && *name ? strcmp(name, kernels->name) == 0 : kernels->supported()) return kernels;
  }
  return NULL;
}

const char *rc_kernel_listed(int index) {
  const int count = RC_COUNT(fastest_first);
  return index >= 0 && index < count ? fastest_first[count - 1 - index]->name : NULL;
}

static rc_status refuse_name(const char *name) {
  char names[128] = "";
  for (int i = 0; rc_kernel_listed(i); i++)
    rc_append(names, sizeof names, ", ", "%s", rc_kernel_listed(i));
  return RC_FAIL(RC_BAD_INPUT, "there is no kernel '%s'; the choices are %s", name, names);
}

rc_status rc_kernel_choose(const char *name) {
  const rc_kernels *kernels = find(name);
  if (!kernels) return refuse_name(name);
  RC_REQUIRE(kernels->supported(), RC_BAD_INPUT, "this processor cannot run the %s kernel", name);
  chosen = kernels;
  return RC_OK;
}

rc_status rc_kernel_name(const char **name) {
  if (!chosen) RC_TRY_IN(rc_kernel_choose(getenv("RC_KERNEL")), "RC_KERNEL");
  *name = chosen->name;
  return RC_OK;
}

const rc_kernels *rc_kernels_chosen(void) {
  const char *name;
  return chosen || rc_kernel_name(&name) == RC_OK ? chosen : &rc_kernels_generic;
}

void rc_kernel_update(const rc_update *update, const double *input, double *product,
                      double *state) {
  rc_kernels_chosen()->update(update, input, product, state);
}

void rc_kernel_features(int nodes, const double *state, double *features) {
  rc_kernels_chosen()->features(nodes, state, features);
}

void rc_kernel_readout(int nodes, int outputs, const double *readout, const double *state,
                       double *output) {
  const rc_kernels *kernels = rc_kernels_chosen();
  for (int k = 0; k < outputs; k++)
    output[k] = kernels->readout(nodes, readout + (size_t)k * nodes, state);
}
