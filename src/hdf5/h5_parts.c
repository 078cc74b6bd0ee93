#include "hdf5/h5_parts.h"

#include <string.h>
#include <zlib.h>

static rc_status reserve(hid_t group, rc_dataset dataset, hid_t *made, uint64_t *offset) {
  RC_H5 hid_t creation = H5Pcreate(H5P_DATASET_CREATE);
  H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY);
  H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER);
  RC_TRY(rc_h5_create_dataset(group, dataset, creation, made));
  *offset = H5Dget_offset(*made);
  return RC_OK;
}

rc_status rc_h5_reserve_plain(hid_t group, rc_dataset dataset, uint64_t *offset) {
  RC_H5 hid_t made = 0;
  return reserve(group, dataset, &made, offset);
}

static size_t row_bytes(rc_shape shape, hid_t type) {
  shape.extent[0] = 1;
  return rc_shape_size(shape) * H5Tget_size(type);
}

rc_status rc_h5_reserve(hid_t group, int count, const rc_dataset *datasets, int parts,
                        rc_reserved *reserved) {
  reserved->count = count;
  for (int i = 0; i < count; i++) {
    RC_H5 hid_t made = 0;
    RC_TRY(reserve(group, datasets[i], &made, &reserved->datasets[i].offset));
    RC_TRY(rc_h5_set_integer(made, "checksum_column", i));
    reserved->datasets[i].row_bytes = row_bytes(datasets[i].shape, datasets[i].type);
    snprintf(reserved->datasets[i].name, sizeof reserved->datasets[i].name, "%s", datasets[i].name);
  }
  return rc_h5_reserve_plain(
      group,
      (rc_dataset){"checksums", H5T_NATIVE_UINT64, RC_SHAPE(parts, count, 3), "1",
                   "For each part and checksum_column: the first row, the end, and the CRC-32"},
      &reserved->table);
}

rc_part rc_part_begin(rc_filler *filler, const rc_reserved *reserved, int number) {
  rc_part part = {.filler = filler, .number = number, .reserved = reserved};
  for (int i = 0; i < reserved->count; i++) part.sums[i].first = number;
  return part;
}

rc_status rc_part_append(rc_part *part, int dataset, const void *values, size_t bytes) {
  const __auto_type into = &part->reserved->datasets[dataset];
  rc_checksum *sum = &part->sums[dataset];
  const uint64_t offset = into->offset + sum->first * into->row_bytes + part->bytes[dataset];
  rc_filler *filler = part->filler;
  RC_TRY(rc_filler_write(filler, into->name, offset, values, bytes));
  sum->crc = crc32_combine(sum->crc, filler->receipts[filler->count - 1].crc, (z_off_t)bytes);
  part->bytes[dataset] += bytes;
  return RC_OK;
}

rc_status rc_part_finish(rc_part *part) {
  const rc_reserved *reserved = part->reserved;
  for (int i = 0; i < reserved->count; i++)
    part->sums[i].end = part->sums[i].first + part->bytes[i] / reserved->datasets[i].row_bytes;
  const size_t bytes = reserved->count * sizeof *part->sums;
  return rc_filler_write(part->filler, "checksums", reserved->table + part->number * bytes,
                         part->sums, bytes);
}

static bool read_box(hid_t dataset, hid_t type, const hsize_t *start, rc_shape count,
                     void *values) {
  RC_H5 hid_t selection = H5Dget_space(dataset),
              memory = H5Screate_simple(count.rank, count.extent, NULL);
  return H5Sget_simple_extent_ndims(selection) == count.rank &&
         H5Sselect_hyperslab(selection, H5S_SELECT_SET, start, NULL, count.extent, NULL) >= 0 &&
         H5Dread(dataset, type, memory, selection, H5P_DEFAULT, values) >= 0;
}

/* By bisection. A damaged table leads to a part that does not hold the row. */
static bool find_part(hid_t table, hsize_t parts, hsize_t column, hsize_t row, rc_checksum *part) {
  for (hsize_t low = 0, high = parts, middle = RC_MIN(row, parts - 1); low < high;
       middle = (low + high) / 2) {
    if (!read_box(table, H5T_NATIVE_UINT64, (hsize_t[]){middle, column, 0}, RC_SHAPE(1, 1, 3),
                  part))
      return false;
    if (row >= part->end)
      low = middle + 1;
    else if (row < part->first)
      high = middle;
    else
      return true;
  }
  return false;
}

static bool is_sound(hid_t dataset, rc_shape shape, rc_checksum part) {
  RC_H5 hid_t type = H5Dget_type(dataset);
  if (part.end > shape.extent[0]) return false;
  shape.extent[0] = part.end - part.first;
  RC_AUTO unsigned char *bytes = rc_allocate(rc_shape_size(shape), H5Tget_size(type));
  return bytes && read_box(dataset, type, (hsize_t[4]){part.first}, shape, bytes) &&
         crc32_z(0, bytes, rc_shape_size(shape) * H5Tget_size(type)) == part.crc;
}

bool rc_h5_parts_are_sound(hid_t dataset, const char *path, hsize_t first_row, hsize_t rows) {
  if (!rc_h5_has(dataset, "checksum_column")) return true;
  char name[1024];
  snprintf(name, sizeof name, "%.*s/checksums", (int)(strrchr(path, '/') - path), path);
  if (!rc_h5_exists(dataset, name)) return true; /* someone copied the dataset on its own */
  RC_H5 hid_t table = 0;
  rc_shape shape, entries;
  int64_t column;
  if (rc_h5_get_integer(dataset, "checksum_column", &column) != RC_OK ||
      rc_h5_shape(dataset, ".", &shape) != RC_OK || rc_h5_shape(dataset, name, &entries) != RC_OK ||
      rc_h5_open_object(dataset, name, &table) != RC_OK)
    return false;
  rc_checksum part;
  for (hsize_t row = first_row; row < first_row + rows; row = part.end)
    if (!find_part(table, entries.extent[0], column, row, &part) || !is_sound(dataset, shape, part))
      return false;
  return true;
}
