#include "result/measurements_file.h"

#include <string.h>

/* Replicas' histograms are dense only in the file, and pass through memory in slabs. */
static int slab_rows(const rc_histograms *histograms) {
  return RC_MIN(histograms->replicas, RC_MAX(1, (1 << 18) / histograms->sizes));
}

/* `context` is a copy of the histograms, from which the entries are taken. */
static void fill_slab(void *context, int first, int rows, int sizes, void *values) {
  rc_histograms *left = context;
  int32_t *slab = memset(values, 0, sizeof *slab * rows * sizes);
  for (; left->count && left->entries->replica < first + rows; left->entries++, left->count--)
    slab[(size_t)(left->entries->replica - first) * sizes + left->entries->size] =
        left->entries->count;
}

rc_status rc_histograms_read(hid_t task, rc_condition condition, int row,
                             rc_histograms *histograms) {
  const rc_name name = rc_measurement_beside(condition, row, "replica_histograms");
  rc_shape shape, pooled;
  RC_TRY(rc_h5_shape(task, name.text, &shape));
  RC_TRY(rc_h5_shape(task, rc_measurement_path(RC_TRAINED, row).text, &pooled));
  RC_REQUIRE(shape.rank == 2 && shape.extent[0] < 1 << 28 && shape.extent[1] - 1 < 1 << 28 &&
                 shape.extent[1] == pooled.extent[0],
             RC_BAD_INPUT, "the shape of the dataset '%s' does not fit the rest of the file",
             name.text);
  *histograms = (rc_histograms){(int)shape.extent[0], .sizes = (int)shape.extent[1]};
  RC_AUTO int32_t *slab = NULL;
  RC_ALLOCATE(slab, slab_rows(histograms) * shape.extent[1]);
  for (int first = 0; first < histograms->replicas; first += slab_rows(histograms)) {
    const int rows = RC_MIN(slab_rows(histograms), histograms->replicas - first);
    RC_TRY(rc_h5_read_slab(
        task, (rc_slab){name.text, H5T_NATIVE_INT32, {first}, RC_SHAPE(rows, shape.extent[1])},
        slab));
    RC_TRY(rc_histograms_add_rows(histograms, first, rows, slab));
  }
  return RC_OK;
}

static rc_status write_beside_histogram(hid_t task, rc_condition condition, int row,
                                        const rc_columns *columns) {
  const rc_column *pooled = &columns->of[condition][row];
  RC_TRY(
      rc_h5_write(task,
                  (rc_dataset){rc_measurement_beside(condition, row, "p").text, H5T_NATIVE_DOUBLE,
                               RC_SHAPE(pooled->length), "1", "p(s): the histogram over its sum"},
                  pooled->p));
  rc_histograms left = columns->histograms[row][condition];
  return rc_h5_write_rows(
      task,
      (rc_dataset){rc_measurement_beside(condition, row, "replica_histograms").text,
                   H5T_NATIVE_INT32, RC_SHAPE(pooled->members, pooled->length),
                   rc_measurements[row].units, "The histogram of each replica"},
      fill_slab, &left);
}

static rc_shape shape_of(int row, int members, int length) {
  if (!rc_has_rows(row)) return RC_SHAPE(length);
  return rc_measurements[row].vector ? RC_SHAPE(members, length) : RC_SHAPE(members);
}

static rc_status write_column(hid_t task, rc_condition condition, int row,
                              const rc_columns *columns) {
  const rc_measurement *about = &rc_measurements[row];
  const rc_column *column = &columns->of[condition][row];
  if (column->length == 0 || about->combination == RC_POOLED ||
      (about->combination == RC_MEAN && column->members == 0))
    return RC_OK;
  RC_H5 hid_t group = 0;
  rc_name above = rc_measurement_beside(condition, row, "");
  if (*above.text) *strrchr(above.text, '/') = 0;
  if (*above.text) RC_TRY(rc_h5_open_or_create_group(task, above.text, &group));
  const bool is_histogram = about->combination == RC_HISTOGRAM;
  const hid_t type = is_histogram   ? H5T_NATIVE_INT64
                     : about->whole ? H5T_NATIVE_INT32
                                    : H5T_NATIVE_DOUBLE;
  const rc_shape shape = shape_of(row, column->members, column->length);
  RC_AUTO double *values = NULL;
  RC_ALLOCATE(values, rc_shape_size(shape));
  memcpy(values, column->values, rc_shape_size(shape) * sizeof *values);
  H5Tconvert(H5T_NATIVE_DOUBLE, type, rc_shape_size(shape), values, NULL, H5P_DEFAULT);
  RC_TRY(rc_h5_write(task,
                     (rc_dataset){rc_measurement_path(condition, row).text, type, shape,
                                  about->units, about->description},
                     values));
  if (is_histogram) RC_TRY(write_beside_histogram(task, condition, row, columns));
  return about->mean && condition == RC_TRAINED
             ? rc_h5_set_real(task, about->mean, rc_columns_mean(columns, row, 0))
             : RC_OK;
}

rc_status rc_measurements_write(hid_t task, const rc_columns *columns) {
  for (int row = 0; row < rc_measurement_count; row++)
    for (rc_condition condition = 0; condition < RC_CONDITIONS; condition++)
      RC_TRY(write_column(task, condition, row, columns));
  return RC_OK;
}

rc_status rc_means_write(hid_t task, const rc_columns *columns, const int32_t *accepted) {
  for (int row = 0; row < rc_measurement_count; row++) {
    const rc_column *column = &columns->of[RC_TRAINED][row];
    if (!rc_measurements[row].interval || column->length == 0) continue;
    RC_AUTO double *table = NULL;
    RC_ALLOCATE(table, 3 * (size_t)column->length);
    for (size_t i = 0; i < (size_t)column->length; i++) {
      const rc_estimate mean = rc_column_estimate(column, (int)i, accepted);
      memcpy(table + 3 * i, (double[]){mean.value, mean.low, mean.high}, 3 * sizeof *table);
    }
    RC_TRY(rc_h5_write(task,
                       (rc_dataset){rc_measurement_mean(row).text, H5T_NATIVE_DOUBLE,
                                    RC_SHAPE(column->length, 3), rc_measurements[row].units,
                                    "Over the replicas. Columns: value, ci_low, ci_high"},
                       table));
  }
  return RC_OK;
}

bool rc_looks_like_ours(hid_t object) {
  if (H5Iget_type(object) == H5I_GROUP) {
    RC_H5 hid_t creation = H5Gget_create_plist(object);
    unsigned ordered = 0;
    H5Pget_link_creation_order(creation, &ordered);
    return ordered;
  }
  RC_H5 hid_t units = H5Aopen(object, "units", H5P_DEFAULT), type = H5Aget_type(units);
  return rc_h5_has(object, "description") && type >= 0 && H5Tis_variable_str(type) == 0;
}

/* A user may have taken the name of a measurement that is off. What is damaged fails when read. */
static bool has_measurement(hid_t task, const char *path) {
  if (!rc_h5_exists(task, path)) return false;
  RC_H5 hid_t object = H5Oopen(task, path, H5P_DEFAULT);
  return object < 0 || rc_looks_like_ours(object);
}

rc_status rc_measurements_read(hid_t task, int attempts, int replicas, rc_columns *columns) {
  for (int row = 0; row < rc_measurement_count; row++)
    for (rc_condition condition = 0; condition < RC_CONDITIONS; condition++) {
      const rc_measurement *about = &rc_measurements[row];
      const rc_name path = rc_measurement_path(condition, row);
      const bool in_every_result =
          condition == RC_TRAINED && (row <= RC_D0 || row == RC_CLUSTER_SIZES);
      if (!in_every_result && !has_measurement(task, path.text)) continue;
      const int members = about->combination == RC_EACH_ATTEMPT ? attempts : replicas;
      rc_column *column = &columns->of[condition][row];
      rc_shape shape = shape_of(row, 0, 0);
      RC_TRY(rc_h5_load(task, path.text, H5T_NATIVE_DOUBLE, shape.rank, &shape, &column->values));
      RC_REQUIRE(!rc_has_rows(row) || shape.extent[0] == (hsize_t)members, RC_BAD_INPUT,
                 "the shape of the dataset '%s' does not fit the rest of the file", path.text);
      column->length = rc_has_rows(row) && !about->vector ? 1 : (int)shape.extent[shape.rank - 1];
      column->members = column->length ? members : 0;
      if (about->combination != RC_HISTOGRAM) continue;
      RC_ALLOCATE(column->p, column->length);
      RC_TRY(rc_h5_read(task, rc_measurement_beside(condition, row, "p").text, H5T_NATIVE_DOUBLE,
                        shape, column->p));
    }
  return RC_OK;
}

static bool leads_to(const char *path, rc_name name) {
  return !strncmp(path, name.text, strlen(path)) && strchr("/", name.text[strlen(path)]);
}

bool rc_measurements_own(const char *path) {
  for (int row = 0; row < rc_measurement_count; row++)
    for (rc_condition condition = 0; condition < RC_CONDITIONS; condition++) {
      if (condition != RC_TRAINED && !rc_measurements[row].controlled) continue;
      if (leads_to(path, rc_measurement_path(condition, row)) ||
          (rc_measurements[row].interval && leads_to(path, rc_measurement_mean(row))) ||
          (rc_measurements[row].combination == RC_HISTOGRAM &&
           (leads_to(path, rc_measurement_beside(condition, row, "p")) ||
            leads_to(path, rc_measurement_beside(condition, row, "replica_histograms")))))
        return true;
    }
  return false;
}
