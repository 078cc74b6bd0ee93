/* Tells the kinds of table apart, and reads those that are arrays. */
#include <limits.h>
#include <sys/stat.h>

#include "table/table_parts.h"

rc_status rc_table_make_room(int rank, const hsize_t *extents, rc_table *table) {
  RC_REQUIRE(rank == 1 || rank == 2, RC_BAD_INPUT, "a table has one or two dimensions, not %d",
             rank);
  const size_t rows = extents[0], columns = rank == 2 ? extents[1] : 1;
  RC_REQUIRE(rows && columns, RC_BAD_INPUT, "the array is empty");
  RC_REQUIRE(columns <= RC_MAX_COLUMNS && rows <= RC_MAX_TABLE_VALUES / columns, RC_BAD_INPUT,
             "a table may have at most %d columns and %zu numbers", RC_MAX_COLUMNS,
             RC_MAX_TABLE_VALUES);
  *table = (rc_table){.rows = rows, .columns = (int)columns};
  RC_ALLOCATE(table->values, rows * columns);
  return RC_OK;
}

static rc_status read_dataset(hid_t file, const char *name, rc_table *table) {
  rc_shape shape;
  RC_TRY(rc_h5_shape(file, name, &shape));
  RC_TRY(rc_table_make_room(shape.rank, shape.extent, table));
  return rc_h5_read(file, name, H5T_NATIVE_DOUBLE, shape, table->values);
}

static rc_status finish_array(const char *path, rc_table_request request, rc_table *table) {
  if (request.columns) {
    RC_AUTO int *chosen = NULL;
    RC_AUTO double *all = table->values;
    const int width = table->columns;
    table->values = NULL;
    RC_ALLOCATE(chosen, width);
    RC_TRY_IN(rc_choose_columns(request.columns, NULL, width, chosen, &table->columns), path);
    RC_ALLOCATE(table->values, table->rows * table->columns);
    for (size_t row = 0; row < table->rows; row++)
      for (int i = 0; i < table->columns; i++)
        table->values[row * table->columns + i] = all[row * width + chosen[i]];
  }
  if (request.plain_gaps) return RC_OK;
  return rc_table_refuse_gaps(path, table, request.first_row, request.last_row, NAN);
}

static const char *describe_binary(const char *path, const char *bytes) {
  static const char excel[] = "an Excel or other spreadsheet file; save the sheet as CSV";
  static const char matlab[] = "a MATLAB file; export the variable with writematrix(x, 'x.csv')";
  if (strcasestr(path, ".npz")) return "a NumPy archive; save one array with numpy.save";
  if (!strncmp(bytes, "MATLAB", 6) || strcasestr(path, ".mat")) return matlab;
  if (!strncmp(bytes, "\xD0\xCF\x11\xE0", 4)) return excel;
  if (strncmp(bytes, "PK\3\4", 4) != 0) return "binary or UTF-16; save it as plain UTF-8 text";
  return strcasestr(path, ".zip") ? "a zip archive; unpack it" : excel;
}

static rc_status read_file(const char *path, rc_table_request request, rc_table *table) {
  RC_AUTO char *bytes = NULL;
  size_t size;
  RC_TRY(rc_bytes_read(path, RC_MAX_TABLE_BYTES, &bytes, &size));
  if (!strncmp(bytes, "\x93NUMPY", 6)) {
    RC_TRY_IN(rc_table_parse_numpy(bytes, size, table), path);
    return finish_array(path, request, table);
  }
  RC_REQUIRE(strlen(bytes) == size, RC_BAD_INPUT, "%s is %s", path, describe_binary(path, bytes));
  rc_text_clean(bytes);
  return rc_table_parse_text(path, bytes, request, table);
}

static rc_status read_any(const char *path, rc_table_request request, rc_table *table) {
  RC_REQUIRE(!rc_h5_is_hdf5(path), RC_BAD_INPUT, "%s is %s file; name its dataset, as in %s:/data",
             path, strcasestr(path, ".mat") ? "a MATLAB 7.3 (HDF5)" : "an HDF5", path);
  /* Names of files and of datasets may hold colons too. */
  struct stat about;
  for (const char *at = path; stat(path, &about) && (at = strchr(at, ':')); at++) {
    char file_path[PATH_MAX];
    snprintf(file_path, sizeof file_path, "%.*s", (int)(at - path), path);
    if (stat(file_path, &about) || !S_ISREG(about.st_mode)) continue;
    RC_H5 hid_t file = H5I_INVALID_HID;
    RC_TRY(rc_h5_open(file_path, &file));
    RC_TRY_IN(read_dataset(file, at + 1, table), path);
    return finish_array(path, request, table);
  }
  return read_file(path, request, table);
}

rc_status rc_table_load(const char *path, rc_table_request request, rc_table *table) {
  *table = (rc_table){0};
  if (request.columns && !*request.columns) request.columns = NULL;
  if (request.keep_gaps) request.first_row = INT32_MAX;
  const rc_status status = read_any(path, request, table);
  if (status != RC_OK) rc_table_release(table);
  return status;
}

void rc_table_print_note(const char *path, const rc_table *table) {
  if (*table->note) fprintf(stderr, "%s: %s.\n", path, table->note);
}

rc_status rc_table_read(const char *path, const char *columns, rc_table *table) {
  RC_TRY(rc_table_load(path, (rc_table_request){.columns = columns}, table));
  rc_table_print_note(path, table);
  return RC_OK;
}
