#include "dynamics/units.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "dynamics/moments.h"

rc_status rc_units_create(int dimension, double shift, rc_units *units) {
  units->shift = shift;
  RC_ALLOCATE(units->scale, dimension);
  RC_ALLOCATE(units->offset, dimension);
  for (int i = 0; i < dimension; i++) units->scale[i] = 1;
  return RC_OK;
}

void rc_units_release(rc_units *units) {
  free(units->scale);
  free(units->offset);
}

void rc_units_measure(rc_units *units, bool standard, int dimension, int rows, const double *raw) {
  for (int i = 0; i < dimension; i++) {
    const rc_moments moments = rc_moments_of(raw + i, rows, dimension);
    units->offset[i] = standard ? moments.mean : 0;
    units->scale[i] = standard ? sqrt(moments.variance) : moments.peak;
  }
}

void rc_units_apply(const rc_units *units, int dimension, size_t rows, double *values) {
  for (size_t t = 0; t < rows; t++, values += dimension)
    for (int i = 0; i < dimension; i++)
      values[i] = (values[i] - units->offset[i]) / units->scale[i] + units->shift;
}

void rc_units_restore(const rc_units *units, int dimension, size_t rows, double *values) {
  for (size_t t = 0; t < rows; t++, values += dimension)
    for (int i = 0; i < dimension; i++)
      values[i] = (values[i] - units->shift) * units->scale[i] + units->offset[i];
}
