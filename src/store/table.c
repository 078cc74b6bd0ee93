/* Tells text tables from HDF5 datasets, and reads the datasets. */
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "rc/h5.h"
#include "store/table_parts.h"

static rc_status keep_columns(const char *columns, rc_table *table) {
  RC_SCOPED(rc_selection_release) rc_selection chosen = {0};
  RC_TRY(rc_selection_parse(columns, NULL, table->columns, &chosen));
  double *kept;
  RC_ALLOCATE(kept, table->rows * chosen.count);
  for (size_t row = 0; row < table->rows; row++)
    for (int i = 0; i < chosen.count; i++)
      kept[row * chosen.count + i] = table->values[row * table->columns + chosen.columns[i]];
  free(table->values);
  table->values = kept;
  table->columns = chosen.count;
  return RC_OK;
}

static rc_status read_dataset(hid_t file, const char *name, const char *columns, rc_table *table) {
  rc_shape shape;
  RC_TRY(rc_h5_shape(file, name, &shape));
  RC_REQUIRE(shape.rank == 1 || shape.rank == 2, RC_BAD_INPUT,
             "a table has one or two dimensions, not %d", shape.rank);
  const hsize_t rows = shape.extent[0], width = shape.rank == 2 ? shape.extent[1] : 1;
  RC_REQUIRE(rows && width, RC_BAD_INPUT, "the dataset is empty");
  RC_REQUIRE(width <= RC_MAX_COLUMNS && rows <= RC_MAX_TABLE_VALUES / width, RC_BAD_INPUT,
             "a table may have at most %d columns and %zu numbers", RC_MAX_COLUMNS,
             RC_MAX_TABLE_VALUES);
  *table = (rc_table){.rows = rows, .columns = (int)width};
  RC_ALLOCATE(table->values, rows * width);
  RC_TRY(rc_h5_read(file, name, H5T_NATIVE_DOUBLE, shape, table->values));
  if (columns) RC_TRY(keep_columns(columns, table));
  for (size_t i = 0; i < table->rows * table->columns; i++)
    RC_REQUIRE(isfinite(table->values[i]), RC_BAD_INPUT,
               "row %zu, counted from 1, has '%g', a missing or infinite value",
               i / table->columns + 1, table->values[i]);
  return RC_OK;
}

static bool is_regular_file(const char *path) {
  struct stat about;
  return !stat(path, &about) && S_ISREG(about.st_mode);
}

static rc_status read_any(const char *path, const char *columns, rc_table *table) {
  if (is_regular_file(path)) {
    RC_REQUIRE(!rc_h5_is_hdf5(path), RC_BAD_INPUT,
               "%s is an HDF5 file; name its dataset, as in %s:/data", path, path);
    return rc_table_read_text(path, columns, table);
  }
  /* Names of files and of datasets may hold colons too. */
  for (const char *colon = strchr(path, ':'); colon; colon = strchr(colon + 1, ':')) {
    char file_path[PATH_MAX];
    snprintf(file_path, sizeof file_path, "%.*s", (int)(colon - path), path);
    if (!is_regular_file(file_path)) continue;
    RC_H5 hid_t file = H5I_INVALID_HID;
    RC_TRY(rc_h5_open(file_path, &file));
    RC_TRY_IN(read_dataset(file, colon + 1, columns, table), path);
    return RC_OK;
  }
  return rc_table_read_text(path, columns, table); /* a pipe, or a message about the path */
}

rc_status rc_table_read(const char *path, const char *columns, rc_table *table) {
  *table = (rc_table){0};
  const rc_status status = read_any(path, columns && *columns ? columns : NULL, table);
  if (status != RC_OK) rc_table_release(table);
  return status;
}
