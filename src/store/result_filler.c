/* Writes that are read back: on a full disk, MPI-IO has been seen to lose data without a word. */
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "store/result_write.h"

static size_t bytes_of(rc_slab slab) {
  return rc_shape_size(slab.count) * H5Tget_size(slab.type);
}

rc_status rc_filler_write(rc_filler *filler, const char *group, rc_slab slab, const void *values) {
  if (filler->count == filler->capacity) {
    filler->capacity = 2 * filler->capacity + 64;
    RC_RESIZE(filler->written, filler->capacity);
  }
  char *name;
  group += strspn(group, "/"); /* or messages would name '//networks' */
  RC_REQUIRE(asprintf(&name, "%s/%s", group, slab.name) >= 0, RC_FAILED, "out of memory");
  slab.name = name;
  filler->written[filler->count++] =
      (struct rc_written){slab, (uint32_t)crc32_z(0, values, bytes_of(slab))};
  return rc_h5_write_slab(filler->file, slab, values);
}

rc_status rc_filler_verify(const rc_filler *filler, const char *path) {
  size_t largest = 0;
  for (size_t i = 0; i < filler->count; i++)
    largest = RC_MAX(largest, bytes_of(filler->written[i].slab));
  RC_AUTO unsigned char *values = NULL;
  RC_H5 hid_t file = 0;
  RC_ALLOCATE(values, largest);
  RC_REQUIRE(rc_h5_open(path, &file) == RC_OK, RC_FAILED, "%s; is the disk full?",
             rc_error_message());
  for (const struct rc_written *each = filler->written; each < filler->written + filler->count;
       each++)
    RC_REQUIRE(rc_h5_read_slab(file, each->slab, values) == RC_OK &&
                   crc32_z(0, values, bytes_of(each->slab)) == each->checksum,
               RC_FAILED, "'%s' does not read back as it was written; is the disk full?",
               each->slab.name);
  return RC_OK;
}

void rc_filler_release(rc_filler *filler) {
  for (size_t i = 0; i < filler->count; i++) free((char *)filler->written[i].slab.name);
  free(filler->written);
  *filler = (rc_filler){0};
}

rc_result_path rc_harvest_recall_path(const rc_harvest *harvest, int recall) {
  rc_result_path path;
  snprintf(path.text, sizeof path.text, "%.24s/%.480s",
           rc_result_point_path(harvest->plan->study, harvest->point).text,
           rc_result_recall_path(&harvest->experiment.settings, recall).text);
  return path;
}
