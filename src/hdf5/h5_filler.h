/* Writes at offsets into a closed HDF5 file, and keeps receipts with which to check them later. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/status.h"

typedef struct {
  uint64_t offset, bytes, crc;
} rc_receipt;

typedef struct {
  int descriptor; /* 0 until it is opened */
  rc_receipt *receipts;
  size_t count, room;
} rc_filler;

/* `flags` are O_WRONLY or O_RDONLY. */
rc_status rc_filler_open(rc_filler *filler, const char *path, int flags);
void rc_filler_release(rc_filler *filler);

/* Adds one receipt. `name` is for the message. */
rc_status rc_filler_write(rc_filler *filler, const char *name, uint64_t offset, const void *values,
                          size_t bytes);
rc_status rc_filler_check(const rc_filler *filler, rc_receipt receipt, bool *holds);
