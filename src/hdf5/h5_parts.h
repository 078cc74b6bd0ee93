/* Datasets that many ranks fill at once, each its own parts, by their offsets in the closed file.
 * HDF5's checksums need chunks, which one process would have to write in advance. So these datasets
 * are contiguous, and the table `checksums` in their group holds the CRC-32 of each part. */
#pragma once

#include "hdf5/h5.h"
#include "hdf5/h5_filler.h"

enum { RC_MOST_RESERVED = 8 };

/* Where the reserved datasets of one group lie in the file. Plain data. */
typedef struct {
  int count;
  uint64_t table;
  struct {
    char name[16];
    uint64_t offset, row_bytes;
  } datasets[RC_MOST_RESERVED];
} rc_reserved;

/* Makes one dataset that has no checksums, and leaves its bytes unwritten. */
rc_status rc_h5_reserve_plain(hid_t group, rc_dataset dataset, uint64_t *offset);
/* Makes `count` datasets, each of which will be written in `parts` runs of rows. */
rc_status rc_h5_reserve(hid_t group, int count, const rc_dataset *datasets, int parts,
                        rc_reserved *reserved);

typedef struct {
  uint64_t first, end, crc; /* of rows, and of their bytes */
} rc_checksum;

/* One part of each of a group's reserved datasets, as it is being written. */
typedef struct {
  rc_filler *filler;
  int number;
  const rc_reserved *reserved;
  rc_checksum sums[RC_MOST_RESERVED]; /* `first` is `number`, unless the writer changes it */
  uint64_t bytes[RC_MOST_RESERVED];
} rc_part;

rc_part rc_part_begin(rc_filler *filler, const rc_reserved *reserved, int number);
rc_status rc_part_append(rc_part *part, int dataset, const void *values, size_t bytes);
rc_status rc_part_finish(rc_part *part);

/* False if a part that holds any of these rows is damaged. Other datasets have no parts. */
bool rc_h5_parts_are_sound(hid_t dataset, const char *path, hsize_t first_row, hsize_t rows);

/* For h5_data.c and h5_parts.c: the dataset with its attributes, laid out as `creation` says. */
rc_status rc_h5_create_dataset(hid_t parent, rc_dataset dataset, hid_t creation, hid_t *made);
