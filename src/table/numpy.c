/* NumPy's .npy files. */
#include "table/table_parts.h"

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
rc_status rc_table_parse_numpy(const char *bytes, size_t size, rc_table *table) {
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
  RC_TRY(rc_table_make_room(rank, extents, table));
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
