/* Numbers in settings and JSON have a decimal point, whatever the caller's locale. */
#pragma once

#include <locale.h>

#include "base/memory.h"

static inline void rc_locale_restore(const locale_t *callers) {
  const locale_t own = uselocale(*callers);
  if (own != *callers) freelocale(own);
}

/* For this thread, until the end of the scope. */
#define RC_USE_C_LOCALE                                                                            \
  RC_SCOPED(rc_locale_restore)                                                                     \
  __attribute__((unused)) const locale_t callers_locale = uselocale(newlocale(LC_ALL_MASK, "C", 0))
