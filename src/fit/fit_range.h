/* The sizes that a fit covers: "LO:HI", "LO:", "auto" or "auto:". */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/status.h"

typedef struct {
  bool automatic, bounded;
  int64_t low, high; /* where given */
} rc_fit_range;

rc_status rc_fit_range_parse(const char *text, rc_fit_range *range);
void rc_fit_range_format(rc_fit_range range, char *text, size_t size);
