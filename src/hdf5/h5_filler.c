#include "hdf5/h5_filler.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "base/memory.h"

rc_status rc_filler_open(rc_filler *filler, const char *path, int flags) {
  filler->descriptor = open(path, flags | O_CLOEXEC);
  RC_REQUIRE(filler->descriptor >= 0, RC_FAILED, "cannot open %s: %s", path, strerror(errno));
  /* NFS writes a cached page back whole, over what another host has put in it; and a check must
   * see what the server holds. */
  posix_fadvise(filler->descriptor, 0, 0, POSIX_FADV_DONTNEED);
  return RC_OK;
}

void rc_filler_release(rc_filler *filler) {
  if (filler->descriptor > 0) close(filler->descriptor);
  free(filler->receipts);
  *filler = (rc_filler){0};
}

rc_status rc_filler_write(rc_filler *filler, const char *name, uint64_t offset, const void *values,
                          size_t bytes) {
  for (size_t done = 0; done < bytes;) {
    const ssize_t written = TEMP_FAILURE_RETRY(pwrite(
        filler->descriptor, (const char *)values + done, bytes - done, (off_t)(offset + done)));
    RC_REQUIRE(written > 0, RC_FAILED, "cannot write '%s': %s", name, strerror(errno));
    done += written;
  }
  /* The disk works while the next piece is made, so the sync that follows has less to wait for. */
  if (bytes >= 1 << 18)
    sync_file_range(filler->descriptor, (off_t)offset, (off_t)bytes, SYNC_FILE_RANGE_WRITE);
  if (filler->count == filler->room)
    RC_RESIZE(filler->receipts, filler->room = 2 * filler->room + 64);
  filler->receipts[filler->count++] = (rc_receipt){offset, bytes, crc32_z(0, values, bytes)};
  return RC_OK;
}

rc_status rc_filler_check(const rc_filler *filler, rc_receipt receipt, bool *holds) {
  const size_t room = RC_MIN(receipt.bytes, 8 << 20);
  RC_AUTO unsigned char *block = NULL;
  RC_ALLOCATE(block, room);
  uint64_t done = 0, crc = 0;
  for (ssize_t got = 1; got > 0 && done < receipt.bytes; done += got) {
    got = TEMP_FAILURE_RETRY(pread(filler->descriptor, block, RC_MIN(receipt.bytes - done, room),
                                   (off_t)(receipt.offset + done)));
    RC_REQUIRE(got >= 0, RC_FAILED, "cannot read the result back: %s", strerror(errno));
    crc = crc32_z(crc, block, got);
  }
  *holds = done == receipt.bytes && crc == receipt.crc;
  return RC_OK;
}
