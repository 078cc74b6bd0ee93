#include "result/matrices_file.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "table/matrix_read.h"

static rc_status write_matrix(hid_t group, const char *path, const rc_own_matrix *own) {
  const rc_links *links = &own->links;
  const rc_shape shape = RC_SHAPE(rc_links_count(&own->links));
  RC_AUTO uint16_t *targets = NULL;
  RC_ALLOCATE(targets, rc_links_count(&own->links));
  for (int i = 0; i < links->rows; i++)
    for (size_t k = links->start[i]; k < links->start[i + 1]; k++) targets[k] = (uint16_t)i;
  RC_TRY(rc_h5_set_text(group, "file", path));
  RC_TRY(rc_h5_set_text(group, "note", own->note));
  RC_TRY(rc_h5_set_integer(group, "nodes", links->rows));
  RC_TRY(rc_h5_set_real(group, "radius", own->radius));
  if (own->names) RC_TRY(rc_h5_write_text(group, "names", "Of the nodes, one a line", own->names));
  RC_TRY(rc_h5_write(
      group, (rc_dataset){"from", H5T_NATIVE_UINT16, shape, "node", "Each link's source, from 0"},
      links->columns));
  RC_TRY(rc_h5_write(
      group, (rc_dataset){"to", H5T_NATIVE_UINT16, shape, "node", "Each link's target, from 0"},
      targets));
  return rc_h5_write(group,
                     (rc_dataset){"weight", H5T_NATIVE_DOUBLE, shape, "as in the file",
                                  "A[to, from] is the gain times this"},
                     links->weights);
}

rc_status rc_matrices_write(hid_t file, const rc_study *study) {
  const rc_study_matrix *matrices;
  for (int i = 0; i < rc_study_matrices(study, &matrices); i++) {
    char name[32];
    snprintf(name, sizeof name, "matrices/%d", i);
    RC_H5 hid_t group = 0;
    RC_TRY(rc_h5_create_group(file, name, &group));
    RC_TRY(write_matrix(group, matrices[i].path, matrices[i].own));
  }
  return RC_OK;
}

static rc_status read_stored(hid_t group, rc_own_matrix *own) {
  RC_AUTO double *weights = NULL;
  RC_AUTO int *ends = NULL;
  RC_AUTO rc_link *list = NULL;
  rc_shape shape;
  int64_t nodes;
  RC_TRY(rc_h5_get_integer(group, "nodes", &nodes));
  RC_TRY(rc_h5_get_real(group, "radius", &own->radius));
  RC_TRY(rc_h5_copy_text(group, "note", own->note, sizeof own->note));
  if (rc_h5_exists(group, "names")) RC_TRY(rc_h5_read_text(group, "names", &own->names));
  RC_TRY(rc_h5_load(group, "weight", H5T_NATIVE_DOUBLE, 1, &shape, &weights));
  const size_t count = shape.extent[0];
  RC_ALLOCATE(ends, 2 * count);
  RC_ALLOCATE(list, count);
  RC_TRY(rc_h5_read(group, "from", H5T_NATIVE_INT, shape, ends));
  RC_TRY(rc_h5_read(group, "to", H5T_NATIVE_INT, shape, ends + count));
  for (size_t k = 0; k < count; k++)
    list[k] = (rc_link){ends[k], ends[count + k], weights[k], k + 1};
  return rc_own_matrix_build((int)RC_MAX(0, RC_MIN(nodes, INT_MAX)), list, count, own);
}

static rc_status load_stored(void *file, const char *path, const bool *symmetric,
                             rc_own_matrix *own) {
  (void)symmetric;
  for (int i = 0;; i++) {
    char name[32];
    snprintf(name, sizeof name, "matrices/%d", i);
    RC_REQUIRE(rc_h5_exists(*(hid_t *)file, name), RC_BAD_INPUT, "it holds no copy of %s", path);
    RC_H5 hid_t group = 0;
    RC_AUTO char *origin = NULL;
    RC_TRY(rc_h5_open_object(*(hid_t *)file, name, &group));
    RC_TRY(rc_h5_get_text(group, "file", &origin));
    if (!strcmp(origin, path)) return read_stored(group, own);
  }
}

rc_status rc_matrices_restore(hid_t file, rc_study *study) {
  return rc_study_load_matrices(study, load_stored, &file);
}

static void complete_note(rc_own_matrix *own) {
  const rc_links *links = &own->links;
  bool is_source[RC_MAX_NODES] = {0};
  int unlinked = 0;
  for (size_t k = 0; k < rc_links_count(&own->links); k++) is_source[links->columns[k]] = true;
  for (int i = 0; i < links->rows; i++)
    unlinked += !is_source[i] && links->start[i] == links->start[i + 1];
  rc_append(own->note, sizeof own->note, ": ", "%d nodes", links->rows);
  if (unlinked) rc_append(own->note, sizeof own->note, " ", "(%d without links)", unlinked);
  rc_append(own->note, sizeof own->note, ", ", "%zu non-zero entries, %s, spectral radius %.7g",
            rc_links_count(&own->links), own->symmetric ? "symmetric" : "directed", own->radius);
}

static rc_status load_named(void *earlier, const char *path, const bool *symmetric,
                            rc_own_matrix *own) {
  RC_H5 hid_t file = 0, group = 0;
  const char *inside = strstr(path, ":/matrices/");
  if (inside) {
    char result[PATH_MAX];
    snprintf(result, sizeof result, "%.*s", (int)(inside - path), path);
    RC_TRY(rc_h5_open(result, &file));
    RC_TRY_IN(rc_h5_open_object(file, inside + 1, &group), result);
    if (rc_h5_has(group, "radius")) return read_stored(group, own);
  }
  if (access(path, F_OK) != 0 && !strstr(path, ":/") && rc_h5_is_hdf5(earlier) &&
      rc_h5_open(earlier, &file) == RC_OK && load_stored(&file, path, symmetric, own) == RC_OK)
    return RC_OK;
  RC_TRY(rc_matrix_read(path, symmetric, own));
  complete_note(own);
  return RC_OK;
}

rc_status rc_matrices_read(rc_study *study, const char *earlier) {
  return rc_study_load_matrices(study, load_named, (void *)earlier);
}
