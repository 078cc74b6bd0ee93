/* Tells the kinds of table apart, and reads those that are arrays. */
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "hdf5/h5.h"
#include "table/table_parts.h"

static rc_status make_room(int rank, const hsize_t *extents, rc_table *table) {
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
  RC_TRY(make_room(shape.rank, shape.extent, table));
  return rc_h5_read(file, name, H5T_NATIVE_DOUBLE, shape, table->values);
}

static const char *value_of(const char *header, const char *key) {
  const char *found = strstr(header, key);
  return found ? found + strlen(key) + strspn(found + strlen(key), ": ") : "";
}

/* HDF5 converts between all these types. Negative for any other. */
static hid_t type_of(char order, char kind, size_t size) {
  const bool is_real = kind == 'f';
  if (is_real ? size != 2 && size != 4 && size != 8 : !strchr("iub", kind) || size < 1 || size > 8)
    return H5I_INVALID_HID;
  const hid_t type = H5Tcopy(is_real       ? size == 8 ? H5T_IEEE_F64LE : H5T_IEEE_F32LE
                             : kind == 'i' ? H5T_STD_I64LE
                                           : H5T_STD_U64LE);
  if (is_real && size == 2) {
    H5Tset_fields(type, 15, 10, 5, 0, 10);
    H5Tset_ebias(type, 15);
  }
  H5Tset_size(type, size);
  H5Tset_order(type, order == '>' ? H5T_ORDER_BE : H5T_ORDER_LE);
  return type;
}

/* A .npy file is a header in Python's notation, and then the array's bytes. */
static rc_status read_numpy(const char *bytes, size_t size, rc_table *table) {
  const size_t start = size > 12 && bytes[6] == 1 ? 10 : 12;
  const char *end = size > start ? memchr(bytes + start, '\n', size - start) : NULL;
  char header[1024] = "";
  if (end) snprintf(header, sizeof header, "%.*s", (int)(end++ - bytes - start), bytes + start);
  const char *shape = value_of(header, "'shape'");
  RC_REQUIRE(end && *shape == '(', RC_BAD_INPUT, "the NumPy file's header is damaged");
  const char *code = value_of(header, "'descr'");
  const size_t item = *code == '\'' && strlen(code) > 3 ? strtoul(code + 3, NULL, 10) : 0;
  RC_H5 hid_t type = item ? type_of(code[1], code[2], item) : H5I_INVALID_HID;
  RC_REQUIRE(type >= 0, RC_BAD_INPUT,
             "the array does not hold plain real numbers; save it after .astype(float)");
  hsize_t extents[32];
  int rank = 0;
  for (char *next; rank < RC_COUNT(extents); rank++, shape = next) {
    shape += strspn(shape, "(L, ");
    extents[rank] = strtoull(shape, &next, 10);
    if (next == shape) break;
  }
  for (int i = rank; i-- && rank > 2;) /* such as (n, 1, 2) */
    if (extents[i] == 1) memmove(extents + i, extents + i + 1, (--rank - i) * sizeof *extents);
  RC_TRY(make_room(rank, extents, table));
  const size_t rows = table->rows, columns = table->columns, count = rows * columns;
  const size_t held = size - (end - bytes); /* np.save can add a second array to a file */
  RC_REQUIRE(count * item == held, RC_BAD_INPUT, "the NumPy file %s",
             count * item > held ? "is cut short" : "holds more than one array");
  const bool by_columns = *value_of(header, "'fortran_order'") == 'T';
  for (size_t i = 0; i < count; i++)
    memcpy((char *)table->values + i * item,
           end + (by_columns ? i % columns * rows + i / columns : i) * item, item);
  RC_REQUIRE(H5Tconvert(type, H5T_NATIVE_DOUBLE, count, table->values, NULL, H5P_DEFAULT) >= 0,
             RC_FAILED, "the array's numbers cannot be converted");
  return RC_OK;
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
    RC_TRY_IN(read_numpy(bytes, size, table), path);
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
