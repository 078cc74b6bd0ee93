/* Between a signal's own units and the reservoir's: u = (raw - offset) / scale + shift. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/status.h"

typedef struct {
  double *scale, *offset;
  double shift;
} rc_units;

/* With every scale 1, and every offset 0. */
rc_status rc_units_create(int dimension, double shift, rc_units *units);
void rc_units_release(rc_units *units);

/* Gives each component mean 0 and variance 1 if `standard`, and else a largest magnitude of 1. */
void rc_units_measure(rc_units *units, bool standard, int dimension, int rows, const double *raw);
/* Both change rows x dimension values in place. */
void rc_units_apply(const rc_units *units, int dimension, size_t rows, double *values);
void rc_units_restore(const rc_units *units, int dimension, size_t rows, double *values);
