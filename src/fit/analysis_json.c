#include "fit/analysis_json.h"

#include <math.h>

#include "fit/analysis_fields.h"

static json_t *record_json(const rc_figure *fields, const void *record);

json_t *rc_real_json(double value) {
  return isfinite(value) ? json_real(value) : json_null();
}

static json_t *whole_json(double value) {
  return fabs(value) < 0x1p63 ? json_integer((json_int_t)value) : rc_real_json(value);
}

json_t *rc_values_json(const double *values, int count, bool whole) {
  json_t *array = json_array();
  for (int i = 0; i < count; i++)
    json_array_append_new(array, whole ? whole_json(values[i]) : rc_real_json(values[i]));
  return array;
}

/* A row of several values is given without its padding. */
static json_t *array_json(const double *values, int rows, int columns) {
  json_t *array = json_array();
  for (int row = 0; row < rows; row++, values += columns) {
    int used = 0;
    while (used < columns && !isnan(values[used])) used++;
    json_array_append_new(array, columns == 1 ? rc_real_json(*values)
                                              : rc_values_json(values, used, false));
  }
  return array;
}

static json_t *field_json(const rc_figure *field, const void *record) {
  const void *member = (const char *)record + field->offset;
  const double *number = member;
  switch (field->kind) {
  case RC_FIGURE_REAL:
    return rc_real_json(*number);
  case RC_FIGURE_WHOLE:
    return whole_json(*number);
  case RC_FIGURE_INT:
    return json_integer(*(const int *)member);
  case RC_FIGURE_TEXT:
    return json_string(member);
  case RC_FIGURE_CONCLUSION:
    return json_string(rc_conclusion_names[*(const rc_conclusion *)member]);
  case RC_FIGURE_GROUP:
    return record_json(field->members, member);
  case RC_FIGURE_ARRAY:
    break;
  }
  return array_json(number, ((const rc_size_scaling *)record)->points,
                    field->size / sizeof(double));
}

static json_t *record_json(const rc_figure *fields, const void *record) {
  json_t *object = json_object();
  for (const rc_figure *field = fields; field->name; field++)
    if (rc_figure_exists(field, record))
      json_object_set_new(object, field->name, field_json(field, record));
  return object;
}

json_t *rc_analysis_json(const rc_analysis *analysis) {
  return record_json(rc_analysis_fields, analysis);
}

static bool read_record(const rc_figure *fields, const json_t *object, void *record);

static bool read_field(const rc_figure *field, const json_t *json, void *member) {
  const double number = json_is_number(json) ? json_number_value(json) : NAN;
  const char *text = json_string_value(json);
  switch (field->kind) {
  case RC_FIGURE_REAL:
  case RC_FIGURE_WHOLE:
    *(double *)member = isnan(number) && field->kind == RC_FIGURE_WHOLE ? INFINITY : number;
    return json_is_number(json) || json_is_null(json);
  case RC_FIGURE_INT:
    if (!(fabs(number) <= INT32_MAX)) return false;
    *(int *)member = (int)number;
    return true;
  case RC_FIGURE_TEXT:
    return text && (size_t)snprintf(member, field->size, "%s", text) < field->size;
  case RC_FIGURE_CONCLUSION:
    return text && rc_conclusion_named(text, member);
  case RC_FIGURE_GROUP:
    return read_record(field->members, json, member);
  case RC_FIGURE_ARRAY:
    break;
  }
  return false;
}

static bool read_record(const rc_figure *fields, const json_t *object, void *record) {
  for (const rc_figure *field = fields; field->name; field++) {
    const json_t *json = json_object_get(object, field->name);
    if (field->flag) *((bool *)record + field->flag) = json;
    if (rc_figure_exists(field, record) && !read_field(field, json, (char *)record + field->offset))
      return false;
  }
  return true;
}

rc_status rc_analysis_from_json(const json_t *json, rc_analysis *analysis) {
  *analysis = (rc_analysis){0};
  RC_REQUIRE(read_record(rc_analysis_fields, json, analysis), RC_BAD_INPUT,
             "the stored fit lacks a figure");
  return RC_OK;
}

json_t *rc_comparison_json(const rc_comparison *comparison) {
  return record_json(rc_comparison_fields, comparison);
}

json_t *rc_bootstrap_json(const rc_estimate *estimate) {
  return record_json(rc_estimate_fields, estimate);
}

json_t *rc_scaling_json(const rc_size_scaling *scaling) {
  return record_json(rc_scaling_fields, scaling);
}

rc_status rc_json_text(json_t *json, char **text) {
  *text = json_dumps(json, JSON_INDENT(2));
  json_decref(json);
  RC_REQUIRE(*text, RC_FAILED, "out of memory");
  return RC_OK;
}

rc_status rc_json_print(json_t *json) {
  const int failed = json_dumpf(json, stdout, JSON_INDENT(2));
  json_decref(json);
  RC_REQUIRE(!failed && putchar('\n') != EOF, RC_FAILED, "cannot write the output");
  return RC_OK;
}
