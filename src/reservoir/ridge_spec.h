/* What decides a regression. */
#pragma once

#include <stdbool.h>

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): there is only ever one
typedef struct {
  int features, outputs;
  int rows; /* exactly this many will be added */
  double ridge;
  /* The features lie in [-1, 1] and are good to 24 bits only. They are then rounded, as
   * kernels/gram.h describes, unless the ridge is so small that the rounding would compete with it.
   */
  bool coarse;
} rc_ridge_spec;
