#include "result/dde_parts.h"

#include <math.h>

rc_status rc_dde_create_file(const rc_output *output, const char *kind, hid_t *file) {
  RC_TRY(rc_h5_create(output->temporary, file));
  RC_TRY(rc_h5_set_text(*file, "kind", kind));
  RC_TRY(rc_h5_set_integer(*file, "format_version", RC_DDE_FORMAT_VERSION));
  return rc_h5_set_text(*file, "version", RC_VERSION);
}

rc_status rc_dde_finish_file(rc_output *output, hid_t *file) {
  RC_TRY(rc_h5_close(file));
  return rc_output_commit(output);
}

rc_status rc_dde_put(hid_t group, const char *name, rc_shape shape, const char *description,
                     const double *values) {
  if (!values) return RC_OK;
  return rc_h5_write(group, (rc_dataset){name, H5T_NATIVE_DOUBLE, shape, "1", description}, values);
}

rc_status rc_dde_put_signal(hid_t group, const char *name, rc_shape shape, const char *description,
                            const double *values) {
  return rc_h5_write(group, (rc_dataset){name, H5T_NATIVE_DOUBLE, shape, "signal", description},
                     values);
}

rc_status rc_dde_get(hid_t group, const char *name, rc_shape shape, double **values) {
  const size_t size = rc_shape_size(shape);
  RC_REQUIRE(size <= RC_DDE_MAX_VALUES, RC_BAD_INPUT,
             "the dataset '%s' is larger than the limit of 2 GiB", name);
  if (!*values) RC_ALLOCATE(*values, size);
  RC_TRY(rc_h5_read(group, name, H5T_NATIVE_DOUBLE, shape, *values));
  for (size_t i = 0; i < size; i++)
    RC_REQUIRE(isfinite((*values)[i]), RC_BAD_INPUT,
               "the dataset '%s' holds a value that is not finite", name);
  return RC_OK;
}

rc_status rc_dde_extent(hid_t group, const char *name, int rank, int axis, int *extent) {
  rc_shape shape;
  RC_TRY(rc_h5_shape(group, name, &shape));
  RC_REQUIRE(shape.rank == rank, RC_BAD_INPUT, "the dataset '%s' has %d dimensions, not %d", name,
             shape.rank, rank);
  RC_REQUIRE(shape.extent[axis] <= RC_DDE_MAX_VALUES, RC_BAD_INPUT,
             "the dataset '%s' is larger than the limit of 2 GiB", name);
  *extent = (int)shape.extent[axis];
  return RC_OK;
}

rc_status rc_dde_set_figures(hid_t object, const rc_dde_figure *figures) {
  for (; figures->name; figures++) RC_TRY(rc_h5_set_real(object, figures->name, figures->value));
  return RC_OK;
}
