/* HDF5 files and groups. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "hdf5/h5.h"

void rc_h5_release(hid_t *id) {
  if (*id > 0) H5Idec_ref(*id);
  *id = 0;
}

/* Files are only ever replaced by renaming, so locks guard nothing; many cluster file systems
 * refuse them. The 1.10 format is the oldest with checksums on the index of chunks. */
static hid_t access_properties(void) {
  const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
  H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_LATEST);
  H5Pset_file_locking(access, false, true);
  return access;
}

/* A pipe is not opened, since what was written to it would be lost. */
bool rc_h5_is_hdf5(const char *path) {
  struct stat about;
  return stat(path, &about) == 0 && S_ISREG(about.st_mode) && H5Fis_hdf5(path) > 0;
}

rc_status rc_h5_open(const char *path, hid_t *file) {
  RC_REQUIRE(access(path, R_OK) == 0, RC_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
  RC_REQUIRE(rc_h5_is_hdf5(path), RC_BAD_INPUT, "%s is not an HDF5 file", path);
  RC_H5 hid_t properties = access_properties();
  *file = H5Fopen(path, H5F_ACC_RDONLY, properties);
  RC_REQUIRE(*file >= 0, RC_BAD_INPUT, "%s is damaged or cut short", path);
  return RC_OK;
}

static hid_t ordered_and_timeless(hid_t kind) {
  const hid_t creation = H5Pcreate(kind);
  H5Pset_link_creation_order(creation, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED);
  H5Pset_obj_track_times(creation, false);
  /* Within the header: outside it, HDF5 keeps a long attribute without a checksum. */
  H5Pset_attr_phase_change(creation, 1000, 900);
  H5Pset_link_phase_change(creation, 32, 24);
  return creation;
}

rc_status rc_h5_create(const char *path, hid_t *file) {
  RC_H5 hid_t creation = ordered_and_timeless(H5P_FILE_CREATE);
  RC_H5 hid_t properties = access_properties();
  *file = H5Fcreate(path, H5F_ACC_TRUNC, creation, properties);
  RC_REQUIRE(*file >= 0, RC_FAILED, "cannot create %s: %s", path, strerror(errno));
  return RC_OK;
}

rc_status rc_h5_reopen(const char *path, hid_t *file) {
  RC_H5 hid_t properties = access_properties();
  *file = H5Fopen(path, H5F_ACC_RDWR, properties);
  RC_REQUIRE(*file >= 0, RC_FAILED, "cannot write %s: %s", path, strerror(errno));
  return RC_OK;
}

rc_status rc_h5_close(hid_t *file) {
  /* Flushing first reports a failure even if an object that is still open delays the close. */
  const bool closed = H5Fflush(*file, H5F_SCOPE_LOCAL) >= 0 && H5Fclose(*file) >= 0;
  *file = 0;
  RC_REQUIRE(closed, RC_FAILED, "cannot write the HDF5 file: %s", strerror(errno));
  return RC_OK;
}

bool rc_h5_exists(hid_t parent, const char *path) {
  /* HDF5 answers a missing group above as it does damage: with an error. */
  char above[1024];
  for (const char *slash = path; *slash && (slash = strchr(slash + 1, '/'));) {
    snprintf(above, sizeof above, "%.*s", (int)(slash - path), path);
    if (H5Lexists(parent, above, H5P_DEFAULT) == 0) return false;
  }
  return H5Lexists(parent, path, H5P_DEFAULT) != 0;
}

rc_status rc_h5_open_object(hid_t parent, const char *path, hid_t *object) {
  *object = H5Oopen(parent, path, H5P_DEFAULT);
  RC_REQUIRE(*object >= 0, RC_BAD_INPUT, "'%s' is missing or damaged", path);
  return RC_OK;
}

rc_status rc_h5_create_group(hid_t parent, const char *path, hid_t *group) {
  /* HDF5 can make the groups above, but stamps them with the time. */
  const char *slash = strrchr(path, '/');
  const size_t length = slash ? slash - path : 0;
  RC_AUTO char *above = NULL;
  RC_ALLOCATE(above, length + 1);
  memcpy(above, path, length);
  RC_H5 hid_t made_above = 0;
  if (*above && !rc_h5_exists(parent, above))
    RC_TRY(rc_h5_create_group(parent, above, &made_above));
  RC_H5 hid_t creation = ordered_and_timeless(H5P_GROUP_CREATE);
  RC_H5 hid_t link = H5Pcreate(H5P_LINK_CREATE);
  H5Pset_char_encoding(link, H5T_CSET_UTF8);
  *group = H5Gcreate2(parent, path, link, creation, H5P_DEFAULT);
  RC_REQUIRE(*group >= 0, RC_FAILED, "cannot create the group '%s'", path);
  return RC_OK;
}

rc_status rc_h5_open_or_create_group(hid_t parent, const char *path, hid_t *group) {
  return (rc_h5_exists(parent, path) ? rc_h5_open_object : rc_h5_create_group)(parent, path, group);
}

rc_status rc_h5_member_count(hid_t group, int *count) {
  H5G_info_t info;
  RC_REQUIRE(H5Gget_info(group, &info) >= 0 && info.nlinks <= INT32_MAX, RC_BAD_INPUT,
             "a group is damaged");
  *count = (int)info.nlinks;
  return RC_OK;
}

rc_status rc_h5_member_name(hid_t group, int index, char **name) {
  RC_H5 hid_t creation = H5Gget_create_plist(group);
  unsigned ordered = 0;
  H5Pget_link_creation_order(creation, &ordered);
  const H5_index_t order = ordered ? H5_INDEX_CRT_ORDER : H5_INDEX_NAME;
  const ssize_t length =
      H5Lget_name_by_idx(group, ".", order, H5_ITER_INC, index, NULL, 0, H5P_DEFAULT);
  RC_REQUIRE(length >= 0, RC_BAD_INPUT, "a group is damaged");
  RC_ALLOCATE(*name, length + 1);
  H5Lget_name_by_idx(group, ".", order, H5_ITER_INC, index, *name, length + 1, H5P_DEFAULT);
  return RC_OK;
}
