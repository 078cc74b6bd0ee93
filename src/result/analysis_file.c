#include "result/analysis_file.h"

#include <math.h>
#include <string.h>

#include "fit/analysis_fields.h"

static rc_status write_group(hid_t parent, const char *name, const rc_figure *fields,
                             const void *record);
static rc_status read_group(hid_t parent, const char *name, const rc_figure *fields, void *record);

static rc_shape array_shape(const rc_figure *field, const rc_size_scaling *scaling) {
  const hsize_t rows = scaling->points, columns = field->size / sizeof(double);
  return columns == 1 ? RC_SHAPE(rows) : RC_SHAPE(rows, columns);
}

static rc_status write_field(hid_t group, const rc_figure *field, const void *record) {
  const void *member = (const char *)record + field->offset;
  switch (field->kind) {
  case RC_FIGURE_REAL:
  case RC_FIGURE_WHOLE: {
    const double value = *(const double *)member;
    return field->kind == RC_FIGURE_WHOLE && fabs(value) < 0x1p63
               ? rc_h5_set_integer(group, field->name, (int64_t)value)
               : rc_h5_set_real(group, field->name, value);
  }
  case RC_FIGURE_INT:
    return rc_h5_set_integer(group, field->name, *(const int *)member);
  case RC_FIGURE_TEXT:
    return rc_h5_set_text(group, field->name, member);
  case RC_FIGURE_CONCLUSION:
    return rc_h5_set_text(group, field->name, rc_conclusion_names[*(const rc_conclusion *)member]);
  case RC_FIGURE_GROUP:
    return write_group(group, field->name, field->members, member);
  case RC_FIGURE_ARRAY:
    break;
  }
  return rc_h5_write(group,
                     (rc_dataset){field->name, H5T_NATIVE_DOUBLE, array_shape(field, record),
                                  field->units, field->description},
                     member);
}

static rc_status write_group(hid_t parent, const char *name, const rc_figure *fields,
                             const void *record) {
  RC_H5 hid_t group = 0;
  RC_TRY(rc_h5_create_group(parent, name, &group));
  for (const rc_figure *field = fields; field->name; field++)
    if (rc_figure_exists(field, record)) RC_TRY(write_field(group, field, record));
  return RC_OK;
}

static rc_status read_int(hid_t group, const char *name, int *member) {
  int64_t value;
  RC_TRY(rc_h5_get_integer(group, name, &value));
  RC_REQUIRE(value >= 0 && value <= INT32_MAX, RC_BAD_INPUT, "the attribute '%s' is damaged", name);
  *member = (int)value;
  return RC_OK;
}

static rc_status read_conclusion(hid_t group, const char *name, rc_conclusion *conclusion) {
  RC_AUTO char *text = NULL;
  RC_TRY(rc_h5_get_text(group, name, &text));
  RC_REQUIRE(rc_conclusion_named(text, conclusion), RC_BAD_INPUT, "the attribute '%s' is damaged",
             name);
  return RC_OK;
}

static rc_status read_field(hid_t group, const rc_figure *field, void *record) {
  void *member = (char *)record + field->offset;
  switch (field->kind) {
  case RC_FIGURE_REAL:
  case RC_FIGURE_WHOLE:
    return rc_h5_get_real(group, field->name, member);
  case RC_FIGURE_INT:
    return read_int(group, field->name, member);
  case RC_FIGURE_TEXT:
    return rc_h5_copy_text(group, field->name, member, field->size);
  case RC_FIGURE_CONCLUSION:
    return read_conclusion(group, field->name, member);
  case RC_FIGURE_GROUP:
    return read_group(group, field->name, field->members, member);
  case RC_FIGURE_ARRAY:
    break;
  }
  const rc_shape shape = array_shape(field, record);
  RC_REQUIRE(shape.extent[0] <= RC_SCALING_POINTS, RC_BAD_INPUT,
             "the attribute 'points' is damaged");
  return rc_h5_read(group, field->name, H5T_NATIVE_DOUBLE, shape, member);
}

static rc_status read_group(hid_t parent, const char *name, const rc_figure *fields, void *record) {
  RC_H5 hid_t group = 0;
  RC_TRY(rc_h5_open_object(parent, name, &group));
  for (const rc_figure *field = fields; field->name; field++) {
    if (field->flag) *(bool *)((char *)record + field->flag) = rc_h5_exists(group, field->name);
    if (rc_figure_exists(field, record)) RC_TRY_IN(read_field(group, field, record), name);
  }
  return RC_OK;
}

rc_status rc_analysis_write(hid_t task_group, const rc_analysis *analysis) {
  return write_group(task_group, "fit", rc_analysis_fields, analysis);
}

rc_status rc_analysis_read(hid_t task_group, rc_analysis *analysis) {
  memset(analysis, 0, sizeof *analysis);
  return read_group(task_group, "fit", rc_analysis_fields, analysis);
}

rc_status rc_scaling_write(hid_t file, const char *task, const rc_size_scaling *scaling) {
  RC_H5 hid_t parent = 0;
  RC_TRY(rc_h5_open_or_create_group(file, "scaling", &parent));
  return write_group(parent, task, rc_scaling_fields, scaling);
}

rc_status rc_scaling_read(hid_t file, const char *task, rc_size_scaling *scaling) {
  RC_H5 hid_t parent = 0;
  RC_TRY(rc_h5_open_object(file, "scaling", &parent));
  memset(scaling, 0, sizeof *scaling);
  return read_group(parent, task, rc_scaling_fields, scaling);
}
