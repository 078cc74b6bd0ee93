/* HDF5 datasets and attributes. */
#include <errno.h>
#include <string.h>

#include "hdf5/h5_parts.h"

size_t rc_shape_size(rc_shape shape) {
  size_t size = 1;
  for (int axis = 0; axis < shape.rank; axis++)
    if (__builtin_mul_overflow(size, shape.extent[axis], &size)) return SIZE_MAX;
  return size;
}

static hid_t space_of(rc_shape shape) {
  return H5Screate_simple(shape.rank, shape.extent, NULL);
}

/* Fixed in length: variable-length strings live in a heap that has no checksum. */
static hid_t text_type(size_t bytes) {
  const hid_t type = H5Tcopy(H5T_C_S1);
  H5Tset_size(type, bytes);
  H5Tset_cset(type, H5T_CSET_UTF8);
  return type;
}

rc_status rc_h5_create_dataset(hid_t parent, rc_dataset dataset, hid_t creation, hid_t *made) {
  RC_H5 hid_t space = space_of(dataset.shape), access = H5Pcreate(H5P_DATASET_ACCESS);
  H5Pset_obj_track_times(creation, false);
  H5Pset_chunk_cache(access, 0, 0, 1); /* so that a full disk shows in H5Dwrite */
  *made = H5Dcreate2(parent, dataset.name, dataset.type, space, H5P_DEFAULT, creation, access);
  RC_REQUIRE(*made >= 0, RC_FAILED, "cannot write '%s': %s", dataset.name, strerror(errno));
  RC_TRY(rc_h5_set_text(*made, "description", dataset.description));
  return rc_h5_set_text(*made, "units", dataset.units);
}

enum { CHUNK_BYTES = 1 << 20, HEADER_BYTES = 60000 };

static void set_checked_chunks(hid_t creation, rc_dataset dataset) {
  rc_shape chunk = dataset.shape;
  for (int axis = 0; axis < chunk.rank; axis++) {
    const size_t chunks = (rc_shape_size(chunk) * H5Tget_size(dataset.type) - 1) / CHUNK_BYTES + 1;
    chunk.extent[axis] = (chunk.extent[axis] - 1) / chunks + 1;
    if (chunk.extent[axis] > 1) break;
  }
  H5Pset_chunk(creation, chunk.rank, chunk.extent);
  H5Pset_fletcher32(creation);
}

rc_status rc_h5_write(hid_t parent, rc_dataset dataset, const void *values) {
  RC_H5 hid_t creation = H5Pcreate(H5P_DATASET_CREATE), made = 0;
  const bool empty = rc_shape_size(dataset.shape) == 0;
  if (dataset.shape.rank == 0) /* it can have no chunks, but its header has a checksum */
    H5Pset_layout(creation, H5D_COMPACT);
  else if (!empty)
    set_checked_chunks(creation, dataset);
  RC_TRY(rc_h5_create_dataset(parent, dataset, creation, &made));
  RC_REQUIRE(empty || H5Dwrite(made, dataset.type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0,
             RC_FAILED, "cannot write '%s': %s", dataset.name, strerror(errno));
  return RC_OK;
}

rc_status rc_h5_write_rows(hid_t parent, rc_dataset dataset, rc_rows_filler *fill, void *context) {
  if (rc_shape_size(dataset.shape) == 0) return rc_h5_write(parent, dataset, NULL);
  RC_H5 hid_t creation = H5Pcreate(H5P_DATASET_CREATE), made = 0, space = space_of(dataset.shape);
  set_checked_chunks(creation, dataset);
  RC_TRY(rc_h5_create_dataset(parent, dataset, creation, &made));
  const hsize_t rows = dataset.shape.extent[0], columns = dataset.shape.extent[1];
  hsize_t chunk[2];
  H5Pget_chunk(creation, 2, chunk);
  RC_AUTO char *values = NULL;
  RC_ALLOCATE(values, chunk[0] * columns * H5Tget_size(dataset.type));
  for (hsize_t first = 0; first < rows; first += chunk[0]) {
    const rc_shape band = RC_SHAPE(RC_MIN(chunk[0], rows - first), columns);
    RC_H5 hid_t memory = space_of(band);
    fill(context, (int)first, (int)band.extent[0], (int)columns, values);
    H5Sselect_hyperslab(space, H5S_SELECT_SET, (hsize_t[]){first, 0}, NULL, band.extent, NULL);
    RC_REQUIRE(H5Dwrite(made, dataset.type, memory, space, H5P_DEFAULT, values) >= 0, RC_FAILED,
               "cannot write '%s': %s", dataset.name, strerror(errno));
  }
  return RC_OK;
}

rc_status rc_h5_write_text(hid_t parent, const char *name, const char *description,
                           const char *text) {
  RC_H5 hid_t type = text_type(strlen(text) + 1);
  const rc_shape shape = strlen(text) < HEADER_BYTES ? RC_SCALAR : RC_SHAPE(1);
  return rc_h5_write(parent, (rc_dataset){name, type, shape, "text", description}, text);
}

static rc_status open_dataset(hid_t parent, const char *name, hid_t *dataset, rc_shape *shape) {
  *dataset = H5Dopen2(parent, name, H5P_DEFAULT);
  RC_REQUIRE(*dataset >= 0, RC_BAD_INPUT, "the dataset '%s' is missing or damaged", name);
  RC_H5 hid_t space = H5Dget_space(*dataset);
  *shape = (rc_shape){.rank = H5Sget_simple_extent_ndims(space)};
  RC_REQUIRE(shape->rank >= 0 && shape->rank <= RC_COUNT(shape->extent) &&
                 H5Sget_simple_extent_type(space) != H5S_NULL,
             RC_BAD_INPUT, "the dataset '%s' has no usable shape", name);
  H5Sget_simple_extent_dims(space, shape->extent, NULL);
  return RC_OK;
}

rc_status rc_h5_shape(hid_t parent, const char *name, rc_shape *shape) {
  RC_H5 hid_t dataset = 0;
  return open_dataset(parent, name, &dataset, shape);
}

rc_status rc_h5_read_slab(hid_t parent, rc_slab slab, void *values) {
  RC_H5 hid_t dataset = 0;
  rc_shape stored;
  RC_TRY(open_dataset(parent, slab.name, &dataset, &stored));
  bool inside = stored.rank == slab.count.rank;
  for (int axis = 0; inside && axis < stored.rank; axis++)
    inside = slab.start[axis] <= stored.extent[axis] &&
             slab.count.extent[axis] <= stored.extent[axis] - slab.start[axis];
  RC_REQUIRE(inside, RC_BAD_INPUT,
             "the shape of the dataset '%s' does not fit the rest of the file", slab.name);
  if (rc_shape_size(slab.count) == 0) return RC_OK;
  RC_H5 hid_t selection = H5Dget_space(dataset), memory = space_of(slab.count);
  if (stored.rank > 0)
    H5Sselect_hyperslab(selection, H5S_SELECT_SET, slab.start, NULL, slab.count.extent, NULL);
  char path[1000] = "/";
  H5Iget_name(dataset, path, sizeof path);
  RC_REQUIRE(rc_h5_parts_are_sound(dataset, path, slab.start[0], slab.count.extent[0]),
             RC_BAD_INPUT, "the dataset '%s' is damaged: it does not match its checksum", path);
  RC_REQUIRE(H5Dread(dataset, slab.type, memory, selection, H5P_DEFAULT, values) >= 0, RC_BAD_INPUT,
             "the dataset '%s' is damaged or of the wrong type", path);
  return RC_OK;
}

rc_status rc_h5_read(hid_t parent, const char *name, hid_t type, rc_shape shape, void *values) {
  rc_shape stored;
  RC_TRY(rc_h5_shape(parent, name, &stored));
  RC_REQUIRE(stored.rank == shape.rank &&
                 !memcmp(stored.extent, shape.extent, shape.rank * sizeof(hsize_t)),
             RC_BAD_INPUT, "the shape of the dataset '%s' does not fit the rest of the file", name);
  return rc_h5_read_slab(parent, (rc_slab){name, type, {0}, shape}, values);
}

/* A damaged extent must not take the machine's memory. */
static const size_t LARGEST_LOAD = (size_t)8 << 30;

rc_status rc_h5_load(hid_t parent, const char *name, hid_t type, int rank, rc_shape *shape,
                     void *values) {
  RC_TRY(rc_h5_shape(parent, name, shape));
  RC_REQUIRE(shape->rank == rank, RC_BAD_INPUT, "the dataset '%s' has %d dimensions, not %d", name,
             shape->rank, rank);
  RC_REQUIRE(rc_shape_size(*shape) <= LARGEST_LOAD / H5Tget_size(type), RC_BAD_INPUT,
             "the dataset '%s' is larger than the limit of 8 GiB", name);
  char *loaded;
  RC_ALLOCATE(loaded, rc_shape_size(*shape) * H5Tget_size(type));
  memcpy(values, &loaded, sizeof loaded);
  return rc_h5_read(parent, name, type, *shape, loaded);
}

bool rc_h5_has(hid_t object, const char *name) {
  return H5Aexists(object, name) != 0;
}

static rc_status set_attribute(hid_t object, const char *name, hid_t type, const void *value) {
  RC_H5 hid_t space = H5Screate(H5S_SCALAR);
  RC_H5 hid_t attribute = H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
  RC_REQUIRE(attribute >= 0 && H5Awrite(attribute, type, value) >= 0, RC_FAILED,
             "cannot write the attribute '%s'", name);
  return RC_OK;
}

rc_status rc_h5_set_real(hid_t object, const char *name, double value) {
  return set_attribute(object, name, H5T_NATIVE_DOUBLE, &value);
}

rc_status rc_h5_set_integer(hid_t object, const char *name, int64_t value) {
  return set_attribute(object, name, H5T_NATIVE_INT64, &value);
}

rc_status rc_h5_set_text(hid_t object, const char *name, const char *text) {
  RC_H5 hid_t type = text_type(strlen(text) + 1);
  return set_attribute(object, name, type, text);
}

static rc_status open_attribute(hid_t object, const char *name, hid_t *attribute) {
  *attribute = H5Aopen(object, name, H5P_DEFAULT);
  RC_REQUIRE(*attribute >= 0, RC_BAD_INPUT, "the attribute '%s' is missing or damaged", name);
  RC_H5 hid_t space = H5Aget_space(*attribute);
  RC_REQUIRE(H5Sget_simple_extent_npoints(space) == 1, RC_BAD_INPUT,
             "the attribute '%s' is not a single value", name);
  return RC_OK;
}

static rc_status get_number(hid_t object, const char *name, hid_t type, void *value) {
  RC_H5 hid_t attribute = 0;
  RC_TRY(open_attribute(object, name, &attribute));
  RC_REQUIRE(H5Aread(attribute, type, value) >= 0, RC_BAD_INPUT,
             "the attribute '%s' is not a number", name);
  return RC_OK;
}

rc_status rc_h5_get_real(hid_t object, const char *name, double *value) {
  return get_number(object, name, H5T_NATIVE_DOUBLE, value);
}

rc_status rc_h5_get_integer(hid_t object, const char *name, int64_t *value) {
  return get_number(object, name, H5T_NATIVE_INT64, value);
}

static herr_t read_value(hid_t source, hid_t type, void *value) {
  return H5Iget_type(source) == H5I_ATTR
             ? H5Aread(source, type, value)
             : H5Dread(source, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, value);
}

/* `source` is an attribute or a dataset of one string, of fixed or variable length. */
static rc_status read_text(hid_t source, hid_t type, const char *name, char **text) {
  RC_REQUIRE(H5Tget_class(type) == H5T_STRING && H5Tget_size(type) < (size_t)1 << 26, RC_BAD_INPUT,
             "'%s' is not text", name);
  if (H5Tis_variable_str(type) > 0) {
    RC_REQUIRE(read_value(source, type, text) >= 0 && *text, RC_BAD_INPUT, "'%s' is damaged", name);
    return RC_OK;
  }
  RC_ALLOCATE(*text, H5Tget_size(type) + 1);
  RC_REQUIRE(read_value(source, type, *text) >= 0, RC_BAD_INPUT, "'%s' is damaged", name);
  return RC_OK;
}

rc_status rc_h5_get_text(hid_t object, const char *name, char **text) {
  RC_H5 hid_t attribute = 0;
  RC_TRY(open_attribute(object, name, &attribute));
  RC_H5 hid_t type = H5Aget_type(attribute);
  return read_text(attribute, type, name, text);
}

rc_status rc_h5_copy_text(hid_t object, const char *name, char *text, size_t size) {
  RC_AUTO char *whole = NULL;
  RC_TRY(rc_h5_get_text(object, name, &whole));
  snprintf(text, size, "%s", whole);
  return RC_OK;
}

rc_status rc_h5_read_text(hid_t parent, const char *name, char **text) {
  RC_H5 hid_t dataset = 0;
  rc_shape shape;
  RC_TRY(open_dataset(parent, name, &dataset, &shape));
  RC_REQUIRE(rc_shape_size(shape) == 1, RC_BAD_INPUT, "'%s' is not one text", name);
  RC_H5 hid_t type = H5Dget_type(dataset);
  return read_text(dataset, type, name, text);
}
