/* HDF5 calls that return a status with a message, and check shapes and checksums as they read. */
#pragma once

#include <hdf5.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/memory.h"

/* An identifier that closes itself. A file being written needs rc_h5_close, which reports errors.
 */
void rc_h5_release(hid_t *id);
#define RC_H5 RC_SCOPED(rc_h5_release)

typedef struct {
  int rank; /* 0 for a scalar */
  hsize_t extent[4];
} rc_shape;

#define RC_SHAPE(...)                                                                              \
  ((rc_shape){(int)(sizeof((hsize_t[]){__VA_ARGS__}) / sizeof(hsize_t)), {__VA_ARGS__}})
#define RC_SCALAR ((rc_shape){0})

size_t rc_shape_size(rc_shape shape);

bool rc_h5_is_hdf5(const char *path);
rc_status rc_h5_open(const char *path, hid_t *file);
rc_status rc_h5_create(const char *path, hid_t *file);
rc_status rc_h5_reopen(const char *path, hid_t *file); /* to write more */
rc_status rc_h5_close(hid_t *file);

/* What is damaged exists, so that reading it fails. Likewise for rc_h5_has. */
bool rc_h5_exists(hid_t parent, const char *path);
/* Opens a group or a dataset. */
rc_status rc_h5_open_object(hid_t parent, const char *path, hid_t *object);
/* Groups remember the order in which their members were made; missing parents are made too. */
rc_status rc_h5_create_group(hid_t parent, const char *path, hid_t *group);
rc_status rc_h5_open_or_create_group(hid_t parent, const char *path, hid_t *group);
rc_status rc_h5_member_count(hid_t group, int *count);
/* The caller frees `name`. */
rc_status rc_h5_member_name(hid_t group, int index, char **name);

typedef struct {
  const char *name;
  hid_t type; /* H5T_NATIVE_* */
  rc_shape shape;
  const char *units, *description;
} rc_dataset;

rc_status rc_h5_write(hid_t parent, rc_dataset dataset, const void *values);
/* The same for a matrix that need not be held whole: `fill` makes some of its rows at a time, in
 * order. */
typedef void rc_rows_filler(void *context, int first, int rows, int columns, void *values);
rc_status rc_h5_write_rows(hid_t parent, rc_dataset dataset, rc_rows_filler *fill, void *context);
rc_status rc_h5_write_text(hid_t parent, const char *name, const char *description,
                           const char *text);

rc_status rc_h5_shape(hid_t parent, const char *name, rc_shape *shape);
/* Refuses a dataset of any other shape. */
rc_status rc_h5_read(hid_t parent, const char *name, hid_t type, rc_shape shape, void *values);
/* Allocates and reads a dataset of this rank, whatever its extents. `values` is a pointer's
 * address. */
rc_status rc_h5_load(hid_t parent, const char *name, hid_t type, int rank, rc_shape *shape,
                     void *values);
/* The caller frees `text`. */
rc_status rc_h5_read_text(hid_t parent, const char *name, char **text);

/* A box within an existing dataset. */
typedef struct {
  const char *name;
  hid_t type;
  hsize_t start[4];
  rc_shape count;
} rc_slab;

rc_status rc_h5_read_slab(hid_t parent, rc_slab slab, void *values);

/* Scalar attributes. */
bool rc_h5_has(hid_t object, const char *name);
rc_status rc_h5_set_real(hid_t object, const char *name, double value);
rc_status rc_h5_set_integer(hid_t object, const char *name, int64_t value);
rc_status rc_h5_set_text(hid_t object, const char *name, const char *text);
rc_status rc_h5_get_real(hid_t object, const char *name, double *value);
rc_status rc_h5_get_integer(hid_t object, const char *name, int64_t *value);
/* The caller frees `text`. */
rc_status rc_h5_get_text(hid_t object, const char *name, char **text);
/* As much of it as fits. */
rc_status rc_h5_copy_text(hid_t object, const char *name, char *text, size_t size);
